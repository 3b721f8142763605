"""A strip that shows the whole take, and which part of it the timeline has in view."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.panels.timeline.painting import strip_of
from app.panels.timeline.view import TimelineView
from app.state.session import Session
from app.widgets.theme import DEEP, MUTED, RAISED


class Overview(QWidget):
    def __init__(self, session: Session, view: TimelineView) -> None:
        super().__init__()
        self._session, self._view = session, view
        self._drawn_for: object = None
        self._strips: list[tuple[QImage, int, float]] = []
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
            painter.drawRect(
                QRectF(self._view.gutter_px + start, 2, max(end - start, 2), self.height() - 6)
            )
            for image, top, opacity in self._pictures():
                painter.setOpacity(opacity)
                painter.drawImage(QRectF(self._view.gutter_px, top, image.width(), 4), image)

    def _pictures(self) -> list[tuple[QImage, int, float]]:
        """The labels' strip and the proposals', each with its place and opacity."""
        annotations, width = self._session.annotations, int(self._view.box.width())
        table = annotations.table
        if self._drawn_for != (table, width):
            labelled = table.keys["is_label"] == 1
            self._drawn_for, self._strips = (
                (table, width),
                [
                    (strip_of(spans, spans.times * self._scale(), width, annotations), top, opacity)
                    for spans, top, opacity in (
                        (table[labelled], 5, 1),
                        (table[~labelled], 11, 0.5),
                    )
                    if spans
                ],
            )
        return self._strips

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._view.pan(
            (event.position().x() - self._view.gutter_px) / self._scale()
            - sum(self._view.visible_s) / 2
        )
