"""The zoomable timeline: ruler, motion energy, lanes and playhead."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication, QScrollBar

from app.controllers.proposals import ProposalScheduler
from app.panels.timeline.hints import hint_for
from app.panels.timeline.lanes import Lanes, Preview
from app.panels.timeline.layout import TOP_BAND, Lane, Layout, lanes_of
from app.panels.timeline.ruler import Ruler
from app.state.media import ENERGY_FPS, Performer
from app.state.session import Session
from app.widgets.basic import having
from app.widgets.theme import ACCENT, DEEP, LINE, MUTED
from locate_core.video import Video

_GUTTERS_PX = (84, 170)  # least and most, for the lanes' titles
_FEWEST_FRAMES = 10


class TimelineView(pg.PlotWidget):
    def __init__(self, session: Session, scheduler: ProposalScheduler) -> None:
        super().__init__(background=DEEP, enableMenu=False, axisItems={"top": Ruler("top")})
        self._session = session
        self.box: pg.ViewBox = self.getViewBox()
        self.box.invertY()
        self.box.disableAutoRange()
        self.gutter_px, self._height = _GUTTERS_PX[0], 0.0
        self._chosen_actors: list[str] = []
        self._style_axes()

        self._plotted: Performer | None = None
        self._scrolled_to: object = None  # the selection that was last scrolled into view
        self.lanes = Lanes(session, partial(hint_for, session, scheduler))
        self.scroll = having(QScrollBar(), singleStep=24)
        self.scroll.valueChanged.connect(self._scroll)
        self._energy = pg.PlotDataItem(
            pen=pg.mkPen("#5b7ea8"), fillLevel=TOP_BAND, brush="#24344aaa"
        )
        self._playhead = pg.InfiniteLine(pen=pg.mkPen(ACCENT, width=2))
        for item in (self._energy, self.lanes, self._playhead):
            self.addItem(item, ignoreBounds=True)
        self._energy.setDownsampling(auto=True, method="peak")
        self._energy.setClipToView(True)
        # Cached, so that the playhead passes over them without their being drawn again.
        for item in (self._energy.curve, self.getAxis("top")):
            item.setCacheMode(item.CacheMode.DeviceCoordinateCache)

        self.box.sigResized.connect(self._resized)
        session.clip_changed.connect(self._show_clip)
        session.annotations.changed.connect(self._arrange)
        # Queued, so that the lanes have been laid out again if an edit caused it.
        session.selection.changed.connect(self._show_subject, Qt.ConnectionType.QueuedConnection)
        session.playback.moved.connect(self._follow_playhead)
        for signal in (
            session.playback.changed,
            scheduler.progressed,
        ):
            signal.connect(self._repaint)

    def _style_axes(self) -> None:
        plot = self.getPlotItem()
        plot.hideButtons()
        plot.hideAxis("bottom")
        plot.showAxis("top")
        plot.layout.setContentsMargins(0, 0, 10, 0)
        for name in ("top", "left"):
            plot.getAxis(name).setPen(LINE)
            plot.getAxis(name).setTextPen(MUTED)
        plot.getAxis("left").setWidth(self.gutter_px)
        plot.getAxis("left").setStyle(tickLength=0, tickTextOffset=8)
        plot.getAxis("top").setHeight(24)

    @property
    def video(self) -> Video | None:
        return self._session.video

    @property
    def visible_s(self) -> tuple[float, float]:
        start_s, end_s = self.box.viewRange()[0]
        return start_s, end_s

    @property
    def pixel_s(self) -> float:
        return (self.visible_s[1] - self.visible_s[0]) / max(self.box.width(), 1)

    def point_at(self, position: QPointF) -> QPointF:
        """From the widget's pixels to (seconds, pixels down). The ruler is above every lane."""
        point = self.box.mapSceneToView(self.mapToScene(position.toPoint()))
        return QPointF(point.x(), 0) if point.y() < self.scroll.value() else point

    def position_of(self, time_s: float, y: float) -> QPoint:
        return self.mapFromScene(self.box.mapViewToScene(QPointF(time_s, y)))

    def show_range(self, start_s: float, end_s: float) -> None:
        self.box.setXRange(start_s, end_s, padding=0)

    def fit(self) -> None:
        self.show_range(0, self._session.playback.duration_s)

    def zoom(self, factor: float, around_s: float | None = None) -> None:
        playback, (start_s, end_s) = self._session.playback, self.visible_s
        around_s = playback.time_s if around_s is None else around_s
        factor = min(factor, (end_s - start_s) * playback.clock.fps / _FEWEST_FRAMES)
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
        self._playhead.setVisible(self._session.media is not None)
        self.scroll.setValue(0)
        if self._session.media:
            self.box.setLimits(xMin=0, xMax=self._session.playback.duration_s)
            self.fit()
            self._follow_playhead()

    def _resized(self) -> None:
        if self.box.height() != self._height:
            self._arrange()

    def _arrange(self) -> None:
        height = self._height = self.box.height()
        session, metrics = self._session, self.fontMetrics()
        self._chosen_actors = session.selection.chosen_actors
        layout = self.lanes.layout = Layout(
            lanes_of(session.annotations, session.selection), height
        )
        widest = max((metrics.horizontalAdvance(lane.title) for lane in layout.lanes), default=0)
        self.gutter_px = min(max(widest + 16, _GUTTERS_PX[0]), _GUTTERS_PX[1])
        self.getAxis("left").setWidth(self.gutter_px)
        self.scroll.setRange(0, max(0, int(layout.height - height)))
        self.scroll.setPageStep(int(height))
        self.scroll.setVisible(self.scroll.maximum() > 0)
        self._scroll()
        room = self.gutter_px - 12
        names = [
            (
                min(lane.top + 20, (lane.top + lane.bottom) / 2),
                metrics.elidedText(lane.title, Qt.TextElideMode.ElideRight, room),
            )
            for lane in layout.lanes
        ]
        band = [(TOP_BAND / 2, "Motion")] if self._session.take else []
        self.getAxis("left").setTicks([band + names])
        self.lanes.update()

    def _scroll(self) -> None:
        self.box.setYRange(self.scroll.value(), self.scroll.value() + self.box.height(), padding=0)

    def _show_subject(self) -> None:
        """Plot the current subject's motion, and scroll what is selected into view."""
        self._plot_energy(self._session.performer)
        selection = self._session.selection
        if selection.chosen_actors != self._chosen_actors:
            self._arrange()
        place = (
            selection.actor,
            selection.subject and selection.subject.id,
            [item.id for item in selection.items[-1:]],
        )
        # Never under a mouse button, which would then be on another lane.
        if place != self._scrolled_to and not QApplication.mouseButtons():
            self._scroll_to(
                [
                    lane
                    for lane in self.lanes.layout.lanes
                    if (lane.subject, lane.actor) == (selection.subject, selection.actor)
                ]
            )
        self._scrolled_to = place
        self.lanes.update()

    def _scroll_to(self, lanes: list[Lane]) -> None:
        """Bring a subject's lanes into view or, if they do not fit, the selected span."""
        layout, height = self.lanes.layout, self.box.height()
        if not lanes or not self.scroll.maximum():
            return
        top, bottom = 0 if lanes[0] is layout.lanes[0] else lanes[0].top, lanes[-1].bottom
        spans = self._session.selection.spans
        if bottom - top > height and len(tops := layout.tops[layout.table.among(spans[-1:])]):
            top = tops[0]
            bottom = top + layout.row_height
        self.scroll.setValue(int(min(max(self.scroll.value(), bottom - height), top)))

    def _plot_energy(self, performer: Performer | None) -> None:
        self._energy.setVisible(performer is not None)
        if performer and performer is not self._plotted:
            share = np.minimum(performer.energy / np.percentile(performer.energy, 99).clip(0.5), 1)
            times = (np.arange(len(share)) + 0.5) / ENERGY_FPS
            self._energy.setData(times, TOP_BAND - share * (TOP_BAND - 4))
        self._plotted = performer

    def _follow_playhead(self) -> None:
        time_s, (start_s, end_s) = self._session.playback.time_s, self.visible_s
        self._playhead.setValue(time_s)
        if self._session.selection.mark_s is not None or self._session.selection.running:
            self.lanes.update()
        dragging = QApplication.mouseButtons() & Qt.MouseButton.LeftButton
        if not start_s <= time_s <= end_s and not dragging:
            self.pan(time_s - start_s - 0.1 * (end_s - start_s))
