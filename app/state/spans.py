"""The open clip's labels and proposals, and which of them are selected."""

from collections.abc import Iterable, Set
from operator import attrgetter
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from locate_core.project.project import Project
from locate_core.project.records import ActionClass, Item, Label, Moment, Proposal

_Item = TypeVar("_Item", Label, Proposal)
order = attrgetter("start_s", "end_s", "id")


class Spans(QObject):
    changed = Signal()
    classes_changed = Signal()
    selection_changed = Signal()
    trimmed = Signal(object)  # the Moment, once its ends are settled

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.classes: dict[int, ActionClass] = {}  # in the order of the digit keys
        self.labels: list[Label] = []
        self.proposals: list[Proposal] = []  # those that reach the threshold
        self.selection: list[Item] = []
        self.threshold = 0.0
        self.mark_s: float | None = None  # where a span that is being marked starts
        self.moment: Moment | None = None  # a search hit that is being played and trimmed
        self._open: list[Proposal] = []

    @property
    def items(self) -> list[Item]:
        return [*self.labels, *self.proposals]

    @property
    def hidden_count(self) -> int:
        return len(self._open) - len(self.proposals)

    def reread(self, project: Project, clip_id: int, during_s: tuple[float, float]) -> None:
        """After an edit there, which leaves the rest of a long clip as it was."""

        def patched(old: list[_Item], new: list[_Item]) -> list[_Item]:
            kept = [
                item for item in old if item.end_s <= during_s[0] or item.start_s >= during_s[1]
            ]
            return sorted(kept + new, key=order)

        self.labels = patched(self.labels, project.labels(clip_id, during_s))
        self._open = patched(self._open, project.proposals(clip_id, during_s))
        self.set_threshold(self.threshold)

    def read(self, project: Project, clip_id: int | None) -> None:
        self.labels = project.labels(clip_id) if clip_id else []
        self._open = project.proposals(clip_id) if clip_id else []
        self.mark_s = self.mark_s if clip_id else None
        self.moment = self.moment if clip_id else None
        classes = project.classes()
        differ = classes != list(self.classes.values())
        self.classes = {action.id: action for action in classes}
        self.set_threshold(self.threshold)
        if differ:
            self.classes_changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self.proposals = [proposal for proposal in self._open if proposal.score >= threshold]
        chosen = {(type(item), item.id) for item in self.selection}
        ids = {item_id for _, item_id in chosen}
        self.selection = [i for i in self.items if i.id in ids and (type(i), i.id) in chosen]
        self.changed.emit()
        self.selection_changed.emit()

    def set_mark(self, time_s: float | None) -> None:
        self.mark_s = time_s
        self.selection_changed.emit()

    def set_moment(self, moment: Moment | None) -> None:
        self.moment = moment
        self.selection_changed.emit()

    def select(self, items: Iterable[Item]) -> None:
        self.selection = list(dict.fromkeys(items))
        self.selection_changed.emit()

    def select_labels(self, ids: Set[int]) -> None:
        self.select(label for label in self.labels if label.id in ids)

    def extent_s(self) -> tuple[float, float] | None:
        """From the first selected start to the last selected end, or else the moment's."""
        if not self.selection:
            return (self.moment.start_s, self.moment.end_s) if self.moment else None
        return min(item.start_s for item in self.selection), max(
            item.end_s for item in self.selection
        )
