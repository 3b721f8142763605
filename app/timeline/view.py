"""The zoomable timeline: ruler, motion energy, lanes and playhead."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication

from app.jobs.takes import ENERGY_FPS
from app.session import Session
from app.theme import ACCENT, DEEP, LINE, MUTED
from app.timeline.lanes import Lanes, Preview
from app.timeline.layout import ENERGY_HEIGHT, Layout
from app.widgets import clock_text

GUTTER_PX = 78
_FEWEST_FRAMES = 10
_TICKS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14400)


class Ruler(pg.AxisItem):
    def tickValues(
        self, minVal: float, maxVal: float, size: float
    ) -> list[tuple[float, list[float]]]:
        step = next(
            (tick for tick in _TICKS_S if tick * size >= 70 * (maxVal - minVal)), _TICKS_S[-1]
        )
        return [
            (
                step,
                [n * step for n in range(math.ceil(minVal / step), math.floor(maxVal / step) + 1)],
            )
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [
            clock_text(value, 0 if spacing >= 1 else 1 if spacing >= 0.1 else 2) for value in values
        ]


class TimelineView(pg.PlotWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(background=DEEP, enableMenu=False, axisItems={"top": Ruler("top")})
        self._session = session
        self.box: pg.ViewBox = self.getViewBox()
        self.box.invertY()
        self.box.disableAutoRange()
        self._dress_axes()

        self.lanes = Lanes(session)
        self._energy = pg.PlotDataItem(
            pen=pg.mkPen("#5b7ea8"), fillLevel=ENERGY_HEIGHT, brush="#24344a"
        )
        self._playhead = pg.InfiniteLine(pen=pg.mkPen(ACCENT, width=2))
        for item in (self._energy, self.lanes, self._playhead):
            self.addItem(item, ignoreBounds=True)
        self._energy.setDownsampling(auto=True, method="peak")
        self._energy.setClipToView(True)
        # Cached, so that the playhead passes over them without their being drawn again.
        for item in (self._energy.curve, self.getAxis("top")):
            item.setCacheMode(item.CacheMode.DeviceCoordinateCache)

        self.box.sigResized.connect(self._arrange)
        session.clip_changed.connect(self._show_clip)
        session.spans.changed.connect(self._arrange)
        session.playback.moved.connect(self._follow_playhead)
        for signal in (
            session.spans.selection_changed,
            session.playback.changed,
            session.proposing.progressed,
        ):
            signal.connect(self._repaint)

    def _dress_axes(self) -> None:
        plot = self.getPlotItem()
        plot.hideButtons()
        plot.hideAxis("bottom")
        plot.showAxis("top")
        plot.layout.setContentsMargins(0, 0, 10, 0)
        for name in ("top", "left"):
            plot.getAxis(name).setPen(LINE)
            plot.getAxis(name).setTextPen(MUTED)
        plot.getAxis("left").setWidth(GUTTER_PX)
        plot.getAxis("left").setStyle(tickLength=0, tickTextOffset=8)
        plot.getAxis("top").setHeight(24)

    @property
    def visible_s(self) -> tuple[float, float]:
        start_s, end_s = self.box.viewRange()[0]
        return start_s, end_s

    @property
    def pixel_s(self) -> float:
        return (self.visible_s[1] - self.visible_s[0]) / max(self.box.width(), 1)

    def point_at(self, position: QPointF) -> QPointF:
        """From the widget's pixels to (seconds, pixels down)."""
        return self.box.mapSceneToView(self.mapToScene(position.toPoint()))

    def position_of(self, time_s: float, y: float) -> QPoint:
        return self.mapFromScene(self.box.mapViewToScene(QPointF(time_s, y)))

    def show_range(self, start_s: float, end_s: float) -> None:
        self.box.setXRange(start_s, end_s, padding=0)

    def fit(self) -> None:
        self.show_range(0, self._session.playback.duration_s)

    def zoom(self, factor: float, around_s: float | None = None) -> None:
        playback, (start_s, end_s) = self._session.playback, self.visible_s
        around_s = playback.time_s if around_s is None else around_s
        factor = min(factor, (end_s - start_s) * playback.fps / _FEWEST_FRAMES)
        self.show_range(
            around_s + (start_s - around_s) / factor, around_s + (end_s - around_s) / factor
        )

    def pan(self, shift_s: float) -> None:
        self.box.translateBy(x=shift_s)

    def preview(self, preview: Preview) -> None:
        self.lanes.preview = preview
        self.lanes.update()

    def _repaint(self) -> None:
        self.lanes.update()

    def _show_clip(self) -> None:
        take = self._session.take
        self._playhead.setVisible(take is not None)
        self._energy.setVisible(take is not None)
        if take:
            share = np.minimum(take.energy / max(np.percentile(take.energy, 99), 0.5), 1)
            self._energy.setData(
                (np.arange(len(share)) + 0.5) / ENERGY_FPS,
                ENERGY_HEIGHT - share * (ENERGY_HEIGHT - 4),
            )
            self.box.setLimits(xMin=0, xMax=take.motion.duration_s)
            self.fit()
            self._follow_playhead()

    def _arrange(self) -> None:
        spans, height = self._session.spans, self.box.height()
        layout = self.lanes.layout = Layout(spans.labels, spans.proposals, height)
        self.box.setYRange(0, height, padding=0)
        names = [
            (ENERGY_HEIGHT / 2, "Motion"),
            (layout.labels.top + 20, "Labels"),
            (layout.proposals.top + 20, "Proposals"),
        ]
        self.getAxis("left").setTicks([names])
        self.lanes.update()

    def _follow_playhead(self) -> None:
        time_s, (start_s, end_s) = self._session.playback.time_s, self.visible_s
        self._playhead.setValue(time_s)
        if self._session.spans.mark_s is not None:
            self.lanes.update()
        if (
            not start_s <= time_s <= end_s
            and not QApplication.mouseButtons() & Qt.MouseButton.LeftButton
        ):
            self.pan(time_s - start_s - 0.1 * (end_s - start_s))
