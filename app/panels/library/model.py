"""The clips as a Qt list, filtered and sorted."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from app.state.session import Session
from app.widgets.basic import clock_text, tooltip
from locate_core.motion.library import Kind
from locate_core.project import library_edits
from locate_core.project.library_edits import FAVOURITE
from locate_core.project.project import Project
from locate_core.project.records import Clip, State
from locate_core.project.store.edit import Edit
from locate_core.text import counted

Index: TypeAlias = QModelIndex | QPersistentModelIndex


class ClipList(QAbstractListModel):
    touched = Signal()  # `dataChanged` would have the view lay every row out again

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.clips: dict[int, Clip] = {}
        self.ids: list[int] = []  # of the rows, in order
        self.copies: dict[int, int] = {}  # for each take that has a copy, one of them
        self.worth: dict[int, float] = {}  # how much each would teach the model
        self.tags = library_edits.tags(session.project)
        self.filters: dict[str, Callable[[Clip], object]] = {
            "All": lambda clip: True,
            "To do": lambda clip: not clip.done,
            **{state.capitalize(): partial(_is_in, state) for state in State},
            "Favourites": lambda clip: FAVOURITE in self.tags.get(clip.id, ()),
            "Videos": lambda clip: clip.kind == Kind.VIDEO,
            "With trouble": lambda clip: clip.error or clip.changed or clip.doubts,
            "Duplicates": lambda clip: clip.id in self.copies,
        }
        self.orders: dict[str, Callable[[Clip], Any]] = {
            "As added": lambda clip: clip.id,
            "By name": lambda clip: clip.key.casefold(),
            "By length": lambda clip: clip.duration_s or 0,
            "By state": lambda clip: list(State).index(clip.state),
            "Most to teach": lambda clip: (clip.done, -self.worth.get(clip.id, 0)),
        }
        self._text, self._filter, self._order = "", "All", "As added"
        self._changed_meanwhile: set[int] = set()
        session.library_changed.connect(self._refresh)
        session.edited.connect(self._retag)
        self._refresh(None)

    def arrange(self, text: str, which: str, order: str) -> None:
        """`text` is looked for in names, notes and tags."""
        self.beginResetModel()
        self._text, self._filter, self._order = text.strip().casefold(), which, order
        passing = filter(self.filters[which], self.clips.values())
        found = [clip for clip in passing if self._text in self._words(clip).casefold()]
        self.ids = [clip.id for clip in sorted(found, key=self.orders[order])]
        self.endResetModel()

    def _words(self, clip: Clip) -> str:
        return "\n".join([clip.key, clip.note, *self.tags.get(clip.id, ())])

    def _retag(self, edit: Edit) -> None:
        if "tags" in edit.tables():
            self.tags = library_edits.tags(self._session.project)
            self.touched.emit()

    def set_copies(self, groups: list[list[int]]) -> None:
        self.copies = {clip_id: group[clip_id == group[0]] for group in groups for clip_id in group}
        self.touched.emit()

    def _refresh(self, clip_ids: set[int] | None) -> None:
        """Rows stay where they are while one works, even if they would no longer pass the filter."""
        if clip_ids is None:
            self._changed_meanwhile.clear()
            self._session.jobs.run_in_thread(Project.clips, self._list)
            return
        self._changed_meanwhile |= clip_ids
        self._reread(clip_ids)
        self.touched.emit()

    def _list(self, clips: list[Clip]) -> None:
        same = [clip.id for clip in clips] == list(self.clips)
        self.clips = {clip.id: clip for clip in clips}
        self.tags = library_edits.tags(self._session.project)
        self._reread(self._changed_meanwhile)
        if same:
            self.touched.emit()
        else:
            self.arrange(self._text, self._filter, self._order)

    def _reread(self, clip_ids: set[int]) -> None:
        found = map(self._session.project.clip, clip_ids & self.clips.keys())
        self.clips |= {clip.id: clip for clip in found if clip}

    def clip(self, row: int) -> Clip:
        return self.clips[self.ids[row]]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        clip = self.clip(index.row())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip("\n".join([str(clip.path), self.summary(clip), *clip.doubts]))
        return clip.key if role == Qt.ItemDataRole.DisplayRole else None

    def summary(self, clip: Clip) -> str:
        if clip.error or clip.duration_s is None:
            return clip.error or ("video" if clip.kind == Kind.VIDEO else "not read yet")
        twin = self.clips.get(self.copies.get(clip.id, 0))
        parts = [
            "changed since labelled" if clip.changed else "",
            clock_text(clip.duration_s, 1),
            "video" if clip.kind == Kind.VIDEO else "",
            f"{clip.people} people" if clip.people > 1 else "",
            counted(clip.label_count, "label") if clip.label_count else "",
            " ".join("★" if t == FAVOURITE else f"#{t}" for t in self.tags.get(clip.id, ())),
            f"same as {twin.key}" if twin else "",
            " ".join(clip.note[:200].split()),
        ]
        return " · ".join(filter(None, parts))


def _is_in(state: State, clip: Clip) -> bool:
    return clip.state == state
