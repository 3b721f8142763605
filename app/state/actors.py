"""The open video's actors and proposed tubes, and which of them are selected."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from locate_core.labels.vocabulary import colour_for
from locate_core.project.project import Project
from locate_core.project.records import Actor, Tracked, Tube


class Actors(QObject):
    changed = Signal()
    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.actors: list[Actor] = []
        # Those that reach the threshold, best first; at least one to begin with.
        self.tubes: list[Tube] = []
        self.selection: list[Tracked] = []
        self.threshold = 0.25
        self._open: list[Tube] = []

    @property
    def items(self) -> list[Tracked]:
        return [*self.actors, *self.tubes]

    @property
    def current(self) -> Tracked | None:
        return self.selection[-1] if self.selection else None

    def read(self, project: Project, clip_id: int | None) -> None:
        self.actors = project.actors(clip_id) if clip_id else []
        self._open = project.tubes(clip_id) if clip_id else []
        self.set_threshold(self.threshold)

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        sure = [tube for tube in self._open if tube.track.score >= threshold]
        self.tubes = sure if self.actors else sure or self._open[:1]
        now = {(type(item), item.id): item for item in self.items}
        self.selection = [
            now[key] for item in self.selection if (key := (type(item), item.id)) in now
        ]
        self.changed.emit()
        self.selection_changed.emit()

    def select(self, items: Iterable[Tracked]) -> None:
        self.selection = list(items)
        self.selection_changed.emit()

    def pick(self, item: Tracked, *, adding: bool) -> None:
        others = [other for other in self.selection if other != item] if adding else []
        self.select(others if adding and item in self.selection else [*others, item])

    def title(self, item: Tracked) -> str:
        return item.name

    def colour(self, item: Tracked) -> str:
        return "#e2e5eb" if isinstance(item, Tube) else colour_for(2 + item.id % 12)
