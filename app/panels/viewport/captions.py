"""The actions at the playhead, shown over the picture."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.panels.timeline.painting import caption, paint_span
from app.state.session import Session
from locate_core.project.records import Item, Scene

_ROW, _MOST = 30, 6


class Captions(QWidget):
    def __init__(self, session: Session, picture: QWidget) -> None:
        super().__init__(picture)
        self._session = session
        self.items: list[Item] = []
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(12, 12, 240, _ROW * _MOST)
        session.playback.moved.connect(self._refresh)
        session.annotations.changed.connect(self._list)
        session.selection.changed.connect(self._follow_subject)
        session.annotations.classes_changed.connect(self.update)
        self._list()

    def _follow_subject(self) -> None:
        if self._session.selection.subject is not self._subject:
            self._list()

    def _list(self) -> None:
        """List the current subject's spans and the scene's. An actor's labels are on their box."""
        annotations, current = self._session.annotations, self._session.selection.subject
        self._subject = current
        shown = {
            s.id for s in annotations.subjects.values() if s == current or isinstance(s, Scene)
        }
        unboxed = shown - {actor.id for actor in annotations.actors}
        self._all = table = annotations.table
        subject_ids, labelled = table.keys["subject_id"], table.keys["is_label"] == 1
        self._wanted = np.isin(subject_ids, [*unboxed]) | (
            ~labelled & np.isin(subject_ids, [*shown])
        )
        self._refresh()

    def _refresh(self) -> None:
        playback = self._session.playback
        now_s = (playback.time_s + playback.frame_end_s) / 2
        items = self._all.items[self._wanted & self._all.touching(now_s, now_s)][:_MOST].tolist()
        if items != self.items:
            self.items = items
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for row, item in enumerate(self.items):
                action = self._session.annotations.class_of(item)
                width = min(
                    self.width() - 2,
                    painter.fontMetrics().horizontalAdvance(caption(item, action)) + 14,
                )
                paint_span(painter, QRectF(1, 1 + row * _ROW, width, _ROW - 6), item, action)
