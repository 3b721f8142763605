"""The pyqtgraph item that paints the lanes."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from app.panels.timeline.layout import TOP_BAND, Lane, Layout
from app.panels.timeline.painting import (
    paint_diamond,
    paint_point,
    paint_span,
    strip_of,
    track_colour,
)
from app.state.session import Session
from app.widgets.theme import ACCENT, LINE, MUTED, PANEL, WARNING, tint
from locate_core.arrays import Ints
from locate_core.project.records import Actor, Item

_THIN_PX = 4
_MOST_WHOLE, _MOST_POINTS = 600, 400  # With more in sight, the small ones are painted plainly.
_ALWAYS = (-1e9, 1e9)


@dataclass
class Preview:
    """What a drag would do if it ended now."""

    times: dict[Item, tuple[float, float]] = field(default_factory=dict)
    box: QRectF | None = None  # a new span, or a selection


class Lanes(pg.GraphicsObject):
    """One item for all spans: thousands of items would make zooming crawl."""

    def __init__(self, session: Session, hint: Callable[[Lane], str]) -> None:
        super().__init__()
        self._session, self._hint = session, hint
        self.layout, self.preview = Layout([], 100), Preview()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        self._to_pixels = painter.transform()
        self._view = self._to_pixels.mapRect(self.boundingRect())
        painter.resetTransform()
        exposed, margin_s = option.exposedRect, 5 / self._to_pixels.m11()
        times = exposed.left() - margin_s, exposed.right() + margin_s
        for lane in self.layout.lanes:
            if lane.bottom >= exposed.top() and lane.top <= exposed.bottom():
                self._paint_lane(painter, lane, *times)
        if self._session.media:
            self._paint_marks(painter)
            self._paint_spans(painter, self.layout.within(*times, exposed.top(), exposed.bottom()))
        if self.preview.box:
            painter.setPen(QColor(ACCENT))
            painter.setBrush(tint(ACCENT, 50))
            painter.drawRect(self._to_pixels.mapRect(self.preview.box))

    def _box(self, start_s: float, end_s: float, top: float, bottom: float) -> QRectF:
        """A rectangle in pixels, cut to the view so that a long span's name stays in sight."""
        box = self._to_pixels.mapRect(QRectF(start_s, top, end_s - start_s, bottom - top))
        box.setLeft(max(box.left(), self._view.left() - 3))
        box.setRight(max(min(box.right(), self._view.right() + 3), box.left()))
        return box

    def _paint_lane(self, painter: QPainter, lane: Lane, start_s: float, end_s: float) -> None:
        whole = self._box(*_ALWAYS, lane.top, lane.bottom)
        selection, lanes = self._session.selection, self.layout.lanes
        several = (lanes[0].subject, lanes[0].actor) != (lanes[-1].subject, lanes[-1].actor)
        if lane.takes_labels:
            painter.fillRect(whole, QColor(PANEL))
        if lane.tracked in selection.tracks:
            painter.fillRect(whole, tint(ACCENT, 45))
        elif several and (lane.subject, lane.actor) == (selection.subject, selection.actor):
            painter.fillRect(whole, tint(ACCENT, 18))
        painter.fillRect(self._box(*_ALWAYS, lane.top, lane.top + 1), QColor(LINE))
        running = [
            state
            for state in selection.running
            if lane.takes_labels
            and (state.subject_id, state.actor) == (lane.subject.id, lane.actor)
            and state.action.tier_id == lane.tier.id
        ]
        for state in running:
            now_s = self._session.playback.frame_end_s
            box = self._box(state.start_s, now_s, lane.top + 4, lane.bottom - 4)
            painter.fillRect(box, tint(state.action.colour, 130))
        if lane.tracked:
            self._paint_track(painter, lane, start_s, end_s)
        elif self._session.media and not (lane.table or running):
            painter.setPen(QColor(MUTED))
            painter.drawText(whole, Qt.AlignmentFlag.AlignCenter, self._hint(lane))

    def _paint_track(self, painter: QPainter, lane: Lane, start_s: float, end_s: float) -> None:
        """A bar where the actor is seen, with a diamond at each keyframe."""
        assert lane.tracked
        clock, track = self._session.playback.clock, lane.tracked.track
        colour, owned = track_colour(lane.tracked), isinstance(lane.tracked, Actor)
        y = lane.bottom - 6 if owned else (lane.top + lane.bottom) / 2
        for first, stop in track.runs(clock.frames):
            bar = self._box(clock.time_s(first), clock.time_s(stop), y - 2 + owned, y + 2 - owned)
            painter.fillRect(bar, tint(colour, 255 if owned else 110))
        first, last = clock.edge(start_s), clock.edge(end_s)
        for key in track.keyframes if owned else ():
            if first <= key.frame <= last and key.box:
                place = self._to_pixels.map(QPointF(clock.time_s(key.frame), y))
                paint_diamond(painter, place, colour, solid=key.manual)

    def _paint_marks(self, painter: QPainter) -> None:
        """Bridged frames, the loop, the span being marked, and a moment that was found."""
        session, playback, bottom = self._session, self._session.playback, self.layout.height
        for first, stop in session.performer.motion.gaps if session.performer else ():
            box = self._box(playback.clock.time_s(first), playback.clock.time_s(stop), 0, TOP_BAND)
            painter.fillRect(box.adjusted(0, 0, 2, 0), tint(WARNING, 150))
        if playback.loop_s:
            painter.fillRect(self._box(*playback.loop_s, 0, bottom), tint(ACCENT, 22))
        if (mark_s := session.selection.mark_s) is not None:
            box = self._box(
                min(mark_s, playback.time_s), max(mark_s, playback.time_s), TOP_BAND, bottom
            )
            painter.fillRect(box.adjusted(-1, 0, 1, 0), tint(ACCENT, 70))
        if moment := session.selection.moment:
            box = self._box(moment.start_s, moment.end_s, 3, TOP_BAND - 3)
            painter.fillRect(box, tint(ACCENT, 70))
            for x in (box.left(), box.right() - 4):
                painter.fillRect(QRectF(x, box.top(), 4, box.height()), QColor(ACCENT))

    def _paint_spans(self, painter: QPainter, indices: Ints) -> None:
        session, layout, scale = self._session, self.layout, self._to_pixels.m11()
        selected, moved = set(session.selection.spans), self.preview.times
        widths = np.diff(layout.times[indices])[:, 0] * scale
        special = layout.table.among([*selected, *moved])[indices]
        sparse = np.count_nonzero(widths == 0) <= _MOST_POINTS
        whole = (widths >= _THIN_PX) | (sparse & (widths == 0))
        if np.count_nonzero(whole) > _MOST_WHOLE:
            whole &= widths >= 8 * _THIN_PX
        if np.count_nonzero(special) <= _MOST_WHOLE:
            whole |= special
        self._paint_slivers(painter, indices[~whole])
        dragged = np.flatnonzero(layout.table.among([*moved])) if moved else indices[:0]
        for index in np.union1d(indices[whole], dragged).tolist():
            item, top = layout.items[index], layout.tops[index]
            start_s, end_s = moved.get(item, (item.start_s, item.end_s))
            box = self._box(start_s, end_s, top, top + layout.row_height - 3)
            action = session.annotations.class_of(item)
            if start_s == end_s:
                paint_point(painter, box, action, selected=item in selected)
            elif box.width() < _THIN_PX:
                colour = QColor("white" if item in selected else action.colour)
                painter.fillRect(box.adjusted(0, 0, 1, 0), colour)
            else:
                box.adjust(0.5, 0, -0.5, 0)
                paint_span(painter, box, item, action, selected=item in selected)

    def _paint_slivers(self, painter: QPainter, indices: Ints) -> None:
        """Spans too small to read, as one picture for each row."""
        layout, left = self.layout, self._view.left()
        for top in np.unique(layout.tops[indices]):
            own = layout.table[indices[layout.tops[indices] == top]]
            pixels = own.times * self._to_pixels.m11() + self._to_pixels.dx() - left
            image = strip_of(own, pixels, int(self._view.width()), self._session.annotations)
            box = self._box(*_ALWAYS, top, top + layout.row_height - 3)
            painter.drawImage(QRectF(left, box.top(), image.width(), box.height()), image)
