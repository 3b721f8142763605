"""What the keys act on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from app.state.annotations import Annotations
from app.state.playback import Playback
from locate_core.project.records import (
    MAIN,
    ActionClass,
    Item,
    Label,
    Moment,
    Scene,
    Subject,
    Tracked,
)

Selectable: TypeAlias = Item | Tracked
_Selectable = TypeVar("_Selectable", bound=Selectable)


@dataclass(frozen=True)
class RunningState:
    """In live coding, a label that has started and not yet stopped."""

    subject_id: int
    actor: str
    action: ActionClass
    start_s: float
    attributes: Mapping[str, str] = field(default_factory=dict)


class Selection(QObject):
    """Some spans or some tracks, and never both, so that a key has one meaning.

    One subject is always current, and new labels are theirs. Selecting a span or a track makes
    its subject current, and it stays so when the selection is gone.
    """

    changed = Signal()
    moment_trimmed = Signal(object)  # the Moment, once its ends are settled

    def __init__(self, annotations: Annotations, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._annotations, self._playback = annotations, playback
        self.spans: list[Item] = []
        self.tracks: list[Tracked] = []
        self.subject: Subject | None = None  # None only while no clip is shown
        self.actor = ""  # who new labels say does them, if not just the subject
        self.chosen_actors: list[str] = []  # whom the user has coded as, in any clip
        self.tier_id = MAIN.id  # of the lane that was clicked last
        self.running: list[RunningState] = []
        self.mark_s: float | None = None  # where I was pressed
        self.moment: Moment | None = None  # a search hit that is being played and trimmed
        annotations.changed.connect(self._refresh)

    @property
    def items(self) -> Sequence[Selectable]:
        return self.spans or self.tracks

    @property
    def labels(self) -> list[Label]:
        return [span for span in self.spans if isinstance(span, Label)]

    @property
    def tracked_subject(self) -> Tracked | None:
        """The current subject, if they have boxes."""
        return self.subject if isinstance(self.subject, Tracked) else None

    def select(self, items: Iterable[Selectable]) -> None:
        """Select `items`. The last decides the current subject, and whether spans or tracks are kept."""
        items = list(dict.fromkeys(items))
        self.spans = [item for item in items if isinstance(item, Item)]
        self.tracks = [item for item in items if isinstance(item, Tracked)]
        if items and isinstance(last := items[-1], Item):
            self.tracks, self.subject = [], self._annotations.subjects.get(last.subject_id)
            if isinstance(last, Label):
                self.actor, self.tier_id = last.actor, last.tier_id
        elif items:
            self.spans, self.subject, self.actor = [], self.tracks[-1], ""
        self.changed.emit()

    def toggle(self, item: Selectable) -> None:
        others = [other for other in self.items if other != item]
        self.select(others if item in self.items else [*others, item])

    def select_subject(self, subject: Subject, actor: str = "") -> None:
        """Make it current. An actor or a tube is selected too."""
        self.subject, self.actor = subject, actor
        self.select([subject] if isinstance(subject, Tracked) else [])

    def set_current(self, subject: Subject, actor: str) -> None:
        self.subject, self.actor = subject, actor
        self.changed.emit()

    def choose_actor(self, name: str) -> None:
        """The subject of that name becomes current, or else someone of that name in the scene."""
        subjects = self._annotations.named_subjects
        if named := [subject for subject in subjects if subject.name.casefold() == name.casefold()]:
            self.select_subject(named[0])
        else:
            self.chosen_actors = list(dict.fromkeys([*self.chosen_actors, name]))
            self.select_subject(next(s for s in subjects if s.id == s.clip_id), name)

    def actors_of(self, subject: Subject) -> list[str]:
        """Those who have lanes under a subject: whom its labels name, and whom the user codes as."""
        names = {each.name.casefold() for each in self._annotations.named_subjects}
        chosen = self.chosen_actors if subject.id == subject.clip_id else []
        free = (name for name in chosen if name.casefold() not in names)
        return sorted({*self._annotations.actors_of(subject.id), *free})

    def coded_under(self, subject: Subject) -> list[str]:
        """`actors_of`, after the subject itself unless it has named actors and no labels."""
        actors, keys = self.actors_of(subject), self._annotations.label_table.keys
        own = ((keys["subject_id"] == subject.id) & (keys["actor"] == hash(""))).any()
        return ["", *actors] if own or not actors or isinstance(subject, Tracked) else actors

    def set_running(self, states: list[RunningState]) -> None:
        self.running = states
        self.changed.emit()

    def clear(self) -> None:
        """Select nothing. In a video, the scene becomes current."""
        scenes = (s for s in self._annotations.subjects.values() if isinstance(s, Scene))
        self.subject = next(scenes, self.subject)
        self.select([])

    def reset(self) -> None:
        self.subject = self.mark_s = self.moment = None
        self.actor = ""
        self.select([])

    def set_mark(self, time_s: float | None) -> None:
        self.mark_s = time_s
        self.changed.emit()

    def set_moment(self, moment: Moment | None) -> None:
        self.moment = moment
        self.changed.emit()

    def select_labels(self, ids: Iterable[int]) -> None:
        table = self._annotations.label_table
        self.select(table.items[np.isin(table.keys["id"], list(ids))])

    def extent_s(self) -> tuple[float, float] | None:
        """From the first selected start to the last selected end, or else the moment's ends."""
        clock = self._playback.clock
        ends = [(span.start_s, span.end_s) for span in self.spans] or [
            (clock.time_s(first), clock.time_s(stop))
            for item in self.tracks
            for first, stop in item.track.runs(clock.frames)
        ]
        if not ends:
            return (self.moment.start_s, self.moment.end_s) if self.moment else None
        return min(start_s for start_s, _ in ends), max(end_s for _, end_s in ends)

    def _refresh(self) -> None:
        """Swap each record for its new version, and drop those that are gone."""
        annotations, subjects = self._annotations, self._annotations.subjects
        self.spans = _still_there(
            self.spans, [*annotations.table.items[annotations.table.among(self.spans)]]
        )
        self.tracks = _still_there(self.tracks, annotations.tracked)
        first = next((s for s in subjects.values() if s.id == s.clip_id), None)
        self.subject = subjects.get(self.subject.id, first) if self.subject else first
        self.changed.emit()


def _still_there(old: list[_Selectable], now: Sequence[_Selectable]) -> list[_Selectable]:
    ids = {item.id for item in old}
    by_key = {(type(item), item.id): item for item in now if item.id in ids}
    return [by_key[key] for item in old if (key := (type(item), item.id)) in by_key]
