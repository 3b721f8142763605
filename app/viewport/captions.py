"""The actions at the playhead, shown over the picture."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.session import Session
from app.timeline.painting import caption, paint_span
from locate_core.project.records import Item

_ROW, _MOST = 30, 6


class Captions(QWidget):
    def __init__(self, session: Session, picture: QWidget) -> None:
        super().__init__(picture)
        self._session = session
        self.items: list[Item] = []
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(12, 12, 240, _ROW * _MOST)
        session.playback.moved.connect(self._refresh)
        session.spans.changed.connect(self._refresh)
        session.spans.classes_changed.connect(self.update)

    def _refresh(self) -> None:
        playback = self._session.playback
        now_s = (playback.frame + 0.5) / playback.fps
        items = [item for item in self._session.spans.items if item.start_s <= now_s < item.end_s][
            :_MOST
        ]
        if items != self.items:
            self.items = items
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        classes = self._session.spans.classes
        with QPainter(self) as painter:
            for row, item in enumerate(self.items):
                action = classes[item.class_id]
                width = min(
                    self.width() - 2,
                    painter.fontMetrics().horizontalAdvance(caption(item, action)) + 14,
                )
                paint_span(painter, QRectF(1, 1 + row * _ROW, width, _ROW - 6), item, action)
