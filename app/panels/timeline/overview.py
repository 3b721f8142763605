"""A strip that shows the whole take, and which part of it the timeline has in view."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.panels.timeline.view import GUTTER_PX, TimelineView
from app.state.session import Session
from app.widgets.theme import DEEP, MUTED, RAISED
from locate_core.project.records import Label


class Overview(QWidget):
    def __init__(self, session: Session, view: TimelineView) -> None:
        super().__init__()
        self._session, self._view = session, view
        self.setFixedHeight(20)
        self.setToolTip("The whole take. Drag to move the view.")
        view.box.sigXRangeChanged.connect(self._repaint)
        session.annotations.changed.connect(self._repaint)

    def _repaint(self) -> None:
        self.update()

    def _scale(self) -> float:
        return self._view.box.width() / self._session.playback.duration_s

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(DEEP))
            if not self._session.media:
                return
            start, end = np.array(self._view.visible_s) * self._scale()
            painter.setPen(QColor(MUTED))
            painter.setBrush(QColor(RAISED))
            painter.drawRect(QRectF(GUTTER_PX + start, 2, max(end - start, 2), self.height() - 6))
            layout = self._view.lanes.layout
            pixels = (layout.times * self._scale()).round().astype(int).tolist()
            marks = {
                (*ends, isinstance(item, Label)): item
                for ends, item in zip(pixels, layout.items, strict=True)
            }
            for (left, right, solid), item in marks.items():
                colour = QColor(self._session.annotations.class_of(item).colour)
                colour.setAlpha(255 if solid else 120)
                painter.fillRect(
                    GUTTER_PX + left,
                    5 if solid else 11,
                    max(right - left - 1, 1),
                    4 if solid else 3,
                    colour,
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._view.pan(
            (event.position().x() - GUTTER_PX) / self._scale() - sum(self._view.visible_s) / 2
        )
