"""The library panel."""

from collections.abc import Mapping

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from app.library.model import ClipList, ClipRow
from app.session import Session
from app.widgets import TypingGuard, column, text_label, toolbar
from locate_core.project import clip_edits
from locate_core.project.records import Clip


class Library(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.clips = ClipList(session)
        self.filter = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        TypingGuard(self.filter)
        self.filter.textChanged.connect(self.clips.set_filter)
        self.list = QListView()
        self.list.setUniformItemSizes(True)
        self.list.setModel(self.clips)
        self.list.setItemDelegate(ClipRow(self.clips, self))
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(
            [actions[name] for name in ("done", "propose", "frame_rate", "up_axis", "remove_clips")]
        )
        self.list.pressed.connect(self._pressed)
        self.count = text_label(style="hint")
        self.count.setMargin(6)
        bar = toolbar([actions["open_files"], actions["open_folder"]])
        bar.addWidget(self.filter)
        column(self, bar, self.list, self.count)

        session.clip_changed.connect(self._highlight)
        self.clips.modelReset.connect(self._highlight)
        self.clips.modelReset.connect(self._show_count)
        self.clips.dataChanged.connect(self._show_count)
        self._show_count()

    def selected(self) -> list[Clip]:
        rows = sorted(index.row() for index in self.list.selectionModel().selectedRows())
        return [self.clips.clip(row) for row in rows] or [
            clip for clip in [self._session.clip] if clip
        ]

    def step(self, direction: int) -> None:
        row = self._row()
        row = 0 if row is None else row + direction
        if 0 <= row < len(self.clips.ids):
            self._session.open_clip(self.clips.clip(row))

    def finish_clip(self) -> None:
        """Mark the clip done, and open the next that is not."""
        session = self._session
        if not session.clip or not session.edit(clip_edits.set_done, session.clip.id, True):
            return
        row = self._row() or 0
        clips = (
            self.clips.clips[clip_id] for clip_id in self.clips.ids[row:] + self.clips.ids[:row]
        )
        if following := next((clip for clip in clips if not clip.done and not clip.error), None):
            session.open_clip(following)
        else:
            session.noticed.emit("Every clip is done. Ctrl+E exports the labels")

    def remove_selected(self) -> None:
        clips, row = self.selected(), self._row() or 0
        if self._session.edit(clip_edits.remove, [clip.id for clip in clips]):
            self._session.noticed.emit(
                f"Removed {len(clips)} from the project, not from the disk. Ctrl+Z undoes it"
            )
            if not self._session.clip and self.clips.ids:
                self._session.open_clip(self.clips.clip(min(row, len(self.clips.ids) - 1)))

    def _row(self) -> int | None:
        clip, ids = self._session.clip, self.clips.ids
        return ids.index(clip.id) if clip and clip.id in ids else None

    def _pressed(self, index: QModelIndex) -> None:
        if len(self.selected()) == 1 and index.row() != self._row():
            self._session.open_clip(self.selected()[0])

    def _highlight(self) -> None:
        if (row := self._row()) is not None:
            flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.list.selectionModel().setCurrentIndex(self.clips.index(row), flag)

    def _show_count(self) -> None:
        clips = self.clips.clips.values()
        faulty = sum(clip.error is not None for clip in clips)
        text = (
            f"{sum(clip.done for clip in clips)} of {len(clips)} done"
            + f" · {faulty} unreadable" * bool(faulty)
        )
        if not self.clips.ids:
            text = (
                "No name matches the filter."
                if clips
                else "Drop files or folders on the window to add them."
            )
        self.count.setText(text)
