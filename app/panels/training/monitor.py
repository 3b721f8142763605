"""The page that follows a run."""

from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from app.jobs.command import Command, command_line
from app.widgets.basic import button, clock_text, column, copy_button, having, row, text_label
from app.widgets.theme import ACCENT, DEEP, MUTED, WARNING
from locate_core.training.runs import Progress, Run


class Monitor(QWidget):
    finished = Signal(object)  # the Run, whether or not it succeeded
    dismissed = Signal()
    progressed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.points: list[Progress] = []
        self._arguments: list[str] = []
        self.command = Command(self)
        self.command.ended.connect(self._ended)
        self._poll = QTimer(self, interval=500)
        self._poll.timeout.connect(self._refresh)

        self.state, self.fault = text_label(), text_label(style="warning")
        self.bar = QProgressBar(textVisible=False)
        self.log = having(
            QPlainTextEdit(), readOnly=True, focusPolicy=Qt.FocusPolicy.NoFocus, maximumHeight=64
        )
        plots = pg.GraphicsLayoutWidget()
        plots.setBackground(DEEP)
        plots.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plots.setMinimumHeight(130)
        self.loss = _plot(plots, 0, "Loss").plot(pen=pg.mkPen(WARNING))
        self.map = _plot(plots, 1, "mAP").plot(
            pen=pg.mkPen(ACCENT), symbolSize=5, symbolBrush=ACCENT
        )
        self.stop = button("Stop and keep the best", self._stop)
        self.cancel = button("Cancel", self._cancel)
        copy = copy_button("", lambda: command_line(self._arguments))
        layout = column(
            self,
            self.state,
            self.bar,
            self.fault,
            plots,
            self.log,
            row(copy, None, self.stop, self.cancel),
            margin=8,
        )
        layout.setStretchFactor(plots, 1)

    def begin(self, arguments: list[str]) -> None:
        self._arguments, self._stopping = arguments, False
        self.run = Run(Path(arguments[arguments.index("--out") + 1]))
        self._earlier = self.points = self.run.progress()
        self.fault.hide()
        self.cancel.setText("Cancel")
        self.command.start(arguments)
        self._poll.start()
        self._refresh()

    def shut_down(self) -> None:
        self._poll.stop()
        self.command.kill()

    def _refresh(self) -> None:
        assert self.run
        points = self.run.progress()
        if points != self.points and self.command.running:
            self.command.still_alive()
        self.points, begun = points, points != self._earlier
        self.loss.setData([100 * p.done for p in points], [p.loss for p in points])
        scored = [point for point in points if point.map is not None]
        self.map.setData([100 * p.done for p in scored], [p.map for p in scored], symbol="o")
        self.bar.setMaximum(1000 if begun or not self.command.running else 0)
        self.bar.setValue(round(1000 * points[-1].done) if points else 0)
        self.stop.setEnabled(begun and self.command.running and not self._stopping)

        text = f"{command_line(self._arguments)}\n{self.command.log}".strip()
        if text != self.log.toPlainText():
            self.log.setPlainText(text)
            self.log.verticalScrollBar().setValue(self.log.verticalScrollBar().maximum())
        if self._stopping:
            state = "Stopping, and keeping the best…"
        elif begun:
            left_s = points[-1].seconds * (1 / max(points[-1].done, 1e-6) - 1)
            state = f"Training: {clock_text(left_s, 0)} left"
            state += f", mAP {scored[-1].map:.1f}" if scored else ""
        else:
            state = "Getting the data ready…"
        self.state.setText(state)
        self.progressed.emit(state if self.command.running else "")

    def _stop(self) -> None:
        assert self.run
        self._stopping = True
        self.run.ask_to_stop()
        self._refresh()

    def _cancel(self) -> None:
        if self.command.running:
            self.shut_down()
            self.progressed.emit("")
            self.finished.emit(self.run)
        self.dismissed.emit()

    def _ended(self, fault: str) -> None:
        self._poll.stop()
        self._refresh()
        self.finished.emit(self.run)
        if not fault:
            self.dismissed.emit()
            return
        self.state.setText("Training failed.")
        self.fault.setText(fault)
        self.fault.show()
        self.cancel.setText("Back")


def _plot(plots: pg.GraphicsLayoutWidget, place: int, title: str) -> pg.PlotItem:
    plot = plots.addPlot(place, 0, enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.hideAxis("bottom")
    plot.setXRange(0, 100)
    axis = plot.getAxis("left")
    axis.setLabel(title, color=MUTED)
    axis.enableAutoSIPrefix(False)
    axis.setStyle(maxTickLevel=0)
    axis.setWidth(48)
    axis.setTextPen(MUTED)
    return plot
