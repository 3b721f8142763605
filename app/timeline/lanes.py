"""The pyqtgraph item that paints both lanes."""

from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from app.session import Session
from app.theme import ACCENT, LINE, MUTED, PANEL
from app.timeline.layout import Layout
from app.timeline.painting import paint_span
from locate_core.arrays import Ints
from locate_core.project.records import Item

_THIN_PX = 4


@dataclass
class Preview:
    """What a drag would do if it ended now."""

    times: dict[Item, tuple[float, float]] = field(default_factory=dict)
    box: QRectF | None = None  # a new span, or a selection


class Lanes(pg.GraphicsObject):
    """One item for all spans: thousands of items would make zooming crawl."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.layout, self.preview = Layout([], [], 100), Preview()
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
        self._paint_background(painter)
        if self._session.take:
            exposed, margin_s = option.exposedRect, 2 / self._to_pixels.m11()
            self._paint_spans(
                painter, self.layout.within(exposed.left() - margin_s, exposed.right() + margin_s)
            )
            self._paint_hints(painter)
        if self.preview.box:
            painter.setPen(QColor(ACCENT))
            painter.setBrush(_tint(50))
            painter.drawRect(self._to_pixels.mapRect(self.preview.box))

    def _box(self, start_s: float, end_s: float, top: float, bottom: float) -> QRectF:
        """In pixels. Cut to the view, so a long span's name stays in sight."""
        box = self._to_pixels.mapRect(QRectF(start_s, top, end_s - start_s, bottom - top))
        box.setLeft(max(box.left(), self._view.left() - 3))
        box.setRight(max(min(box.right(), self._view.right() + 3), box.left()))
        return box

    def _paint_background(self, painter: QPainter) -> None:
        playback, lanes, mark_s = self._session.playback, self.layout, self._session.spans.mark_s
        painter.fillRect(self._box(-1e9, 1e9, lanes.labels.top, lanes.labels.bottom), QColor(PANEL))
        for y in (lanes.labels.top, lanes.labels.bottom):
            painter.fillRect(self._box(-1e9, 1e9, y, y + 1), QColor(LINE))
        if playback.loop:
            loop = playback.loop.start / playback.fps, playback.loop.stop / playback.fps
            painter.fillRect(self._box(*loop, 0, lanes.proposals.bottom), _tint(22))
        if mark_s is not None:
            marked = self._box(
                min(mark_s, playback.time_s),
                max(mark_s, playback.time_s),
                lanes.labels.top,
                lanes.labels.bottom,
            )
            painter.fillRect(marked.adjusted(-1, 0, 1, 0), _tint(90))

    def _paint_spans(self, painter: QPainter, indices: Ints) -> None:
        spans, layout = self._session.spans, self.layout
        selected, moved = set(spans.selection), self.preview.times
        widths = np.diff(layout.times[indices])[:, 0] * self._to_pixels.m11()
        # Of the slivers that fall on one pixel of one row, only one can be seen.
        slivers = indices[widths < _THIN_PX]
        places = (layout.times[slivers, 0] * self._to_pixels.m11()).round() + 1j * layout.tops[
            slivers
        ]
        shown = {
            *indices[widths >= _THIN_PX].tolist(),
            *slivers[np.unique(places, return_index=True)[1]].tolist(),
        }
        shown.update(
            index for index, item in enumerate(layout.items if moved else ()) if item in moved
        )
        for index in sorted(shown):
            item, top = layout.items[index], layout.tops[index]
            box = self._box(
                *moved.get(item, (item.start_s, item.end_s)),
                top,
                top + max(layout.row_height - 3, 1),
            )
            action = spans.classes[item.class_id]
            if box.width() < _THIN_PX:
                painter.fillRect(
                    box.adjusted(0, 0, 1, 0), QColor("white" if item in selected else action.colour)
                )
            else:
                paint_span(
                    painter, box.adjusted(0.5, 0, -0.5, 0), item, action, selected=item in selected
                )

    def _paint_hints(self, painter: QPainter) -> None:
        session, spans = self._session, self._session.spans
        if session.clip and session.proposing.expects(session.clip.id):
            proposals = "LocATe is watching this take…"
        elif spans.hidden_count:
            proposals = (
                f"No proposals left. Lower the confidence to see {spans.hidden_count} weaker ones."
            )
        elif session.clip and session.clip.model:
            proposals = "No proposals left."
        else:
            proposals = "Press Propose to have LocATe suggest spans."
        labels = "Tab plays a proposal and Enter accepts it. Or drag here, or press I then O, to add a label."
        painter.setPen(QColor(MUTED))
        for lane, items, hint in (
            (self.layout.labels, spans.labels, labels),
            (self.layout.proposals, spans.proposals, proposals),
        ):
            if not items:
                painter.drawText(
                    self._box(-1e9, 1e9, lane.top, lane.bottom), Qt.AlignmentFlag.AlignCenter, hint
                )


def _tint(alpha: int) -> QColor:
    colour = QColor(ACCENT)
    colour.setAlpha(alpha)
    return colour
