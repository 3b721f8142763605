"""The clips as a Qt list, and how a row is drawn."""

from typing import Any, TypeAlias

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from app.session import Session
from app.theme import MUTED, TEXT, WARNING, icon
from app.widgets import clock_text, tooltip
from locate_core.project.records import Clip
from locate_core.text import counted

Index: TypeAlias = QModelIndex | QPersistentModelIndex


class ClipList(QAbstractListModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.clips: dict[int, Clip] = {}
        self.ids: list[int] = []  # of the rows that pass the filter
        self._filter = ""
        session.library_changed.connect(self._refresh)
        self._refresh(None)

    def set_filter(self, text: str) -> None:
        self.beginResetModel()
        self._filter = text.strip().casefold()
        self.ids = [clip.id for clip in self.clips.values() if self._filter in clip.key.casefold()]
        self.endResetModel()

    def _refresh(self, clip_ids: set[int] | None) -> None:
        project = self._session.project
        if clip_ids is None:
            self.clips = {clip.id: clip for clip in project.clips()}
            self.set_filter(self._filter)
        elif self.ids:
            self.clips |= {clip.id: clip for clip in map(project.clip, clip_ids) if clip}
            self.dataChanged.emit(self.index(0), self.index(len(self.ids) - 1))

    def clip(self, row: int) -> Clip:
        return self.clips[self.ids[row]]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        clip = self.clip(index.row())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{clip.path}\n{summary(clip)}")
        return clip.key if role == Qt.ItemDataRole.DisplayRole else None


def summary(clip: Clip) -> str:
    if clip.error or clip.duration_s is None:
        return clip.error or "not read yet"
    labels = f" · {counted(clip.label_count, 'label')}" if clip.label_count else ""
    return clock_text(clip.duration_s, 1) + labels


class ClipRow(QStyledItemDelegate):
    def __init__(self, clips: ClipList, parent: QWidget) -> None:
        super().__init__(parent)
        self._clips = clips
        self._faulty, self._done = icon("alert-circle", WARNING), icon("check-circle", "#44bb99")
        self._begun, self._new = icon("circle-slice-4", MUTED), icon("circle-outline", "#555d6c")

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        clip, box, metrics = self._clips.clip(index.row()), option.rect, option.fontMetrics
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, option.palette.highlight())
        state = (
            self._faulty
            if clip.error
            else self._done
            if clip.done
            else self._begun
            if clip.label_count
            else self._new
        )
        state.paint(painter, box.left() + 8, box.center().y() - 8, 16, 16)
        room, align, elide = box.adjusted(32, 5, -6, -5), Qt.AlignmentFlag, Qt.TextElideMode
        painter.setPen(QColor(TEXT))
        painter.drawText(
            room, align.AlignTop, metrics.elidedText(clip.key, elide.ElideMiddle, room.width())
        )
        painter.setPen(QColor(WARNING if clip.error else MUTED))
        painter.drawText(
            room,
            align.AlignBottom,
            metrics.elidedText(summary(clip), elide.ElideRight, room.width()),
        )
