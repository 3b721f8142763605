"""What the project holds about the open clip: its subjects, and their labels and proposals."""

from operator import attrgetter
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from app.state.confidence import Confidence
from locate_core.project.project import Project
from locate_core.project.records import (
    UNNAMED,
    ActionClass,
    Actor,
    Item,
    Label,
    Proposal,
    Scene,
    Subject,
    Tracked,
    Tube,
)

_Item = TypeVar("_Item", Label, Proposal)
by_time = attrgetter("start_s", "end_s", "id")


class Annotations(QObject):
    """Proposals and tubes that fall short of the `confidence` are left out of every list."""

    changed = Signal()
    classes_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.classes: dict[int, ActionClass] = {}  # by id, in the order of the digit keys
        self.subjects: dict[int, Subject] = {}  # by id, in the order of the timeline's lanes
        self.labels: list[Label] = []
        self.proposals: list[Proposal] = []
        self.confidence = Confidence()
        self._all_subjects: list[Subject] = []
        self._all_proposals: list[Proposal] = []

    @property
    def spans(self) -> list[Item]:
        return [*self.labels, *self.proposals]

    @property
    def actors(self) -> list[Actor]:
        return [subject for subject in self.subjects.values() if isinstance(subject, Actor)]

    @property
    def tubes(self) -> list[Tube]:
        return [subject for subject in self.subjects.values() if isinstance(subject, Tube)]

    @property
    def tracked(self) -> list[Tracked]:
        return [*self.actors, *self.tubes]

    def class_of(self, span: Item) -> ActionClass:
        return UNNAMED if span.class_id == UNNAMED.id else self.classes[span.class_id]

    def hidden_count(self, subject_id: int) -> int:
        """How many of a subject's proposals the confidence hides."""
        own = (p for p in self._all_proposals if p.subject_id == subject_id)
        return sum(not self.confidence.shows(proposal) for proposal in own)

    def read(self, project: Project, clip_id: int | None) -> None:
        with project.database.reading():
            self._all_subjects = project.subjects(clip_id) if clip_id else []
            self.labels = project.labels(clip_id) if clip_id else []
            self._all_proposals = project.proposals(clip_id) if clip_id else []
            classes = project.classes()
        differ = classes != list(self.classes.values())
        self.classes = {action.id: action for action in classes}
        self.set_confidence(self.confidence)
        if differ:
            self.classes_changed.emit()

    def read_stretch(self, project: Project, clip_id: int, during_s: tuple[float, float]) -> None:
        """Read only the spans that overlap `during_s`, so that editing a long clip stays quick."""

        def patched(old: list[_Item], new: list[_Item]) -> list[_Item]:
            kept = [s for s in old if s.end_s <= during_s[0] or s.start_s >= during_s[1]]
            ids = {span.id for span in new}
            kept = [span for span in kept if span.id not in ids]
            return sorted(kept + new, key=by_time)

        labels, proposals = project.labels(clip_id, during_s), project.proposals(clip_id, during_s)
        named = {label.class_id for label in labels} | {proposal.class_id for proposal in proposals}
        if named - {*self.classes, UNNAMED.id}:
            self.read(project, clip_id)  # Another window has added a class.
            return
        self._all_subjects = project.subjects(clip_id)
        self.labels = patched(self.labels, labels)
        self._all_proposals = patched(self._all_proposals, proposals)
        self.set_confidence(self.confidence)

    def set_confidence(self, confidence: Confidence) -> None:
        self.confidence = confidence
        self.subjects = {subject.id: subject for subject in self._shown_subjects()}
        self.proposals = [
            p for p in self._all_proposals if p.subject_id in self.subjects and confidence.shows(p)
        ]
        self.changed.emit()

    def _shown_subjects(self) -> list[Subject]:
        """Until a video has an actor, its best tube is shown however weak it is."""
        best = next((s for s in self._all_subjects if isinstance(s, Tracked)), None)
        shown = [
            s
            for s in self._all_subjects
            if not isinstance(s, Tube) or s is best or self.confidence.shows_tube(s)
        ]
        return sorted(shown, key=lambda subject: isinstance(subject, Scene))
