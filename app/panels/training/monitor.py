"""The page that follows a run."""

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from app.jobs.processes import ProcessRunner
from app.jobs.reporter import JobStatus
from app.panels.training.launch import Launch
from app.widgets.basic import button, clock_text, column, copy_button, having, row, text_label
from app.widgets.theme import ACCENT, DEEP, MUTED, WARNING
from locate_core.errors import InputError
from locate_core.training.runs import Progress, Run

SILENCE_MS = 300_000  # A trainer that gives no sign of life for this long is ended.
_LOG_LINES = 500


class Monitor(QWidget):
    finished = Signal(object)  # the Run, whether or not it succeeded
    dismissed = Signal()
    progressed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.points: list[Progress] = []
        self._earlier: list[Progress] = []  # those from before the run was resumed
        self._command_line, self._stopping = "", False
        self.job = ProcessRunner(self, niceness=0)  # A run has only so many minutes.
        self._silence = QTimer(self, singleShot=True)
        self._silence.timeout.connect(lambda: self._failed(InputError("it stopped responding")))
        self.job.progressed.connect(self._still_alive)
        self._poll = QTimer(self, interval=500)
        self._poll.timeout.connect(self._refresh)

        self.state, self.fault = text_label(), text_label(style="warning")
        self.bar = QProgressBar(textVisible=False)
        self.log = having(
            QPlainTextEdit(), readOnly=True, focusPolicy=Qt.FocusPolicy.NoFocus, maximumHeight=64
        )
        self.log.setMaximumBlockCount(_LOG_LINES)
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
        copy = copy_button("", lambda: self._command_line)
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

    @property
    def running(self) -> bool:
        return self.job.status is not None

    def begin(self, launch: Launch) -> None:
        self.run, self._command_line, self._stopping = launch.run, launch.command_line, False
        self._earlier = self.points = self.run.progress()
        self.fault.hide()
        self.cancel.setText("Cancel")
        self.log.setPlainText(self._command_line)
        self.job.run(JobStatus("Training"), launch.task, self._succeeded, self._failed, self._log)
        self._poll.start()
        self._refresh()

    def _log(self, line: str) -> None:
        self.log.appendPlainText(line)
        self._still_alive()

    def _still_alive(self) -> None:
        if self.running:
            self._silence.start(SILENCE_MS)

    def _refresh(self) -> None:
        assert self.run
        points = self.run.progress()
        if points != self.points:
            self._still_alive()
        self.points, begun = points, points != self._earlier
        self.loss.setData([100 * p.done for p in points], [p.loss for p in points])
        scored = [point for point in points if point.map is not None]
        self.map.setData([100 * p.done for p in scored], [p.map for p in scored], symbol="o")
        self.bar.setMaximum(1000 if begun or not self.running else 0)
        self.bar.setValue(round(1000 * points[-1].done) if points else 0)
        self.stop.setEnabled(begun and self.running and not self._stopping)

        if self._stopping:
            state = "Stopping, and keeping the best…"
        elif begun:
            left_s = points[-1].seconds * (1 / max(points[-1].done, 1e-6) - 1)
            state = f"Training: {clock_text(left_s, 0)} left"
            state += f", mAP {scored[-1].map:.1f}" if scored else ""
        else:
            state = "Getting the data ready…"
        self.state.setText(state)
        self.progressed.emit(state if self.running else "")

    def _stop(self) -> None:
        assert self.run
        self._stopping = True
        self.run.ask_to_stop()
        self._refresh()

    def _cancel(self) -> None:
        if self.running:
            self._end()
        self.dismissed.emit()

    def _end(self) -> None:
        self.job.release()
        self._poll.stop()
        self._silence.stop()
        self._refresh()
        self.finished.emit(self.run)

    def _succeeded(self, _result: None) -> None:
        self._end()
        self.dismissed.emit()

    def _failed(self, error: InputError) -> None:
        self._end()
        self.state.setText("Training failed.")
        self.fault.setText(str(error))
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
