"""How a clip's row is drawn."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from app.panels.library.model import ClipList, Index
from app.widgets.theme import MUTED, TEXT, WARNING, icon
from locate_core.project.records import State


class ClipRow(QStyledItemDelegate):
    def __init__(self, clips: ClipList, parent: QWidget) -> None:
        super().__init__(parent)
        self._clips = clips
        self._faulty = icon("alert-circle", WARNING)
        self._states = {
            State.NEW: icon("circle-outline", "#555d6c"),
            State.IN_REVIEW: icon("circle-slice-4", MUTED),
            State.DONE: icon("check-circle", "#44bb99"),
            State.FLAGGED: icon("flag", "#ee8866"),
        }

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        clip, box, metrics = self._clips.clip(index.row()), option.rect, option.fontMetrics
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, option.palette.highlight())
        troubled = clip.error or clip.changed
        state = self._faulty if troubled else self._states[clip.state]
        state.paint(painter, box.left() + 8, box.center().y() - 8, 16, 16)
        room, align, elide = box.adjusted(32, 5, -6, -5), Qt.AlignmentFlag, Qt.TextElideMode
        name = metrics.elidedText(clip.key, elide.ElideMiddle, room.width())
        summary = metrics.elidedText(self._clips.summary(clip), elide.ElideRight, room.width())
        painter.setPen(QColor(TEXT))
        painter.drawText(room, align.AlignTop, name)
        painter.setPen(QColor(WARNING if troubled or clip.doubts else MUTED))
        painter.drawText(room, align.AlignBottom, summary)
