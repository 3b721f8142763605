"""What the project holds about the open clip: its subjects, and their labels and proposals."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from PySide6.QtCore import QObject, Signal

from app.state.confidence import Confidence
from app.state.span_table import EMPTY, SpanTable
from locate_core.arrays import Floats
from locate_core.project.project import Project
from locate_core.project.records import (
    MAIN,
    UNNAMED,
    ActionClass,
    Actor,
    Attribute,
    Item,
    Label,
    Proposal,
    Scene,
    Subject,
    Tier,
    Tracked,
    Tube,
)

_TEXT_COLOUR = "#c9d1e0"
by_time = attrgetter("start_s", "end_s", "id")


class Annotations(QObject):
    """Proposals and tubes that fall short of the `confidence` are left out of every list."""

    changed = Signal()
    classes_changed = Signal()  # or the tiers, or the attributes
    unseen_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.classes: dict[int, ActionClass] = {}  # by id, in the order of the digit keys
        self.subjects: dict[int, Subject] = {}  # by id, in the order of the timeline's lanes
        self.tiers: dict[int, Tier] = {MAIN.id: MAIN}
        self.attributes: list[Attribute] = []
        self.keys: dict[str, ActionClass] = {}
        self.labels: list[Label] = []
        self.label_table = self.table = EMPTY  # the labels; and those, then the proposals
        self.proposals: list[Proposal] = []
        self.confidence = Confidence()
        self.unseen: Sequence[str] = ()  # the classes that nothing can propose yet
        self.motion_changes_s: dict[int, Floats] = {}  # by subject id, for edges to snap to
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
        """Text stands as a class of that name."""
        if isinstance(span, Label) and span.text is not None:
            return ActionClass(UNNAMED.id, " ".join(span.text[:200].split()), _TEXT_COLOUR)
        return self.classes.get(span.class_id, UNNAMED)

    def tier_names(self) -> list[str]:
        """Those of the tiers that hold classes."""
        return [tier.name for tier in self.tiers.values() if tier.kind == "classes"]

    def attributes_of(self, spans: Sequence[Item]) -> list[Attribute]:
        class_ids = {span.class_id for span in spans}
        return [a for a in self.attributes if any(map(a.applies_to, class_ids))]

    @property
    def named_subjects(self) -> list[Subject]:
        return [subject for subject in self.subjects.values() if not isinstance(subject, Tube)]

    def actors_of(self, subject_id: int) -> list[str]:
        """Who else a subject's labels say does them."""
        keys = self.label_table.keys
        own = np.flatnonzero((keys["subject_id"] == subject_id) & (keys["actor"] != hash("")))
        firsts = own[np.unique(keys["actor"][own], return_index=True)[1]]
        return sorted(label.actor for label in self.label_table.items[firsts])

    def hidden_count(self, subject_id: int) -> int:
        """How many of a subject's proposals the confidence hides."""
        own = (p for p in self._all_proposals if p.subject_id == subject_id)
        return sum(not self.confidence.shows(proposal) for proposal in own)

    def read(self, project: Project, clip_id: int | None, labels: SpanTable | None = None) -> None:
        """`labels` spares reading those."""
        with project.database.reading():
            self._all_subjects = project.subjects(clip_id) if clip_id else []
            if labels is None:
                labels = SpanTable.of(project.labels(clip_id)) if clip_id else EMPTY
            self._all_proposals = project.proposals(clip_id) if clip_id else []
            classes, tiers, attributes = project.classes(), project.tiers(), project.attributes()
        before = [*self.classes.values()], [*self.tiers.values()], self.attributes
        self.classes = {action.id: action for action in classes}
        self.tiers, self.attributes = {tier.id: tier for tier in tiers}, attributes
        self.keys = _keys(classes)
        self._set_labels(labels)
        if before != (classes, tiers, attributes):
            self.classes_changed.emit()

    def read_stretch(self, project: Project, clip_id: int, during_s: tuple[float, float]) -> None:
        """Read only the spans that touch `during_s`, so that editing a long clip stays quick."""
        labels, proposals = project.labels(clip_id, during_s), project.proposals(clip_id, during_s)
        named = {label.class_id for label in labels} | {proposal.class_id for proposal in proposals}
        if named - {*self.classes, UNNAMED.id} or {a.tier_id for a in labels} - {*self.tiers}:
            self.read(project, clip_id)  # Another window has added a class or a tier.
            return
        self._all_subjects = project.subjects(clip_id)
        kept = [
            p for p in self._all_proposals if p.end_s <= during_s[0] or p.start_s >= during_s[1]
        ]
        self._all_proposals = sorted(kept + proposals, key=by_time)
        self._set_labels(self.label_table.patched(during_s, labels))

    def _set_labels(self, table: SpanTable) -> None:
        self.label_table, self.labels = table, table.items.tolist()
        self.set_confidence(self.confidence)

    def set_confidence(self, confidence: Confidence) -> None:
        self.confidence = confidence
        self.subjects = {subject.id: subject for subject in self._shown_subjects()}
        self.proposals = [
            p for p in self._all_proposals if p.subject_id in self.subjects and confidence.shows(p)
        ]
        self.table = SpanTable.joined([self.label_table, SpanTable.of(self.proposals)])
        self.changed.emit()

    def set_unseen(self, names: Sequence[str]) -> None:
        self.unseen = names
        self.unseen_changed.emit()

    def _shown_subjects(self) -> list[Subject]:
        """Until a video has an actor, its best tube is shown however weak it is."""
        best = next((s for s in self._all_subjects if isinstance(s, Tracked)), None)
        shown = [
            s
            for s in self._all_subjects
            if not isinstance(s, Tube) or s is best or self.confidence.shows_tube(s)
        ]
        return sorted(shown, key=lambda subject: isinstance(subject, Scene))


def _keys(classes: Sequence[ActionClass]) -> dict[str, ActionClass]:
    """The first nine classes have their digits, unless they or the digits are given otherwise."""
    digits = {str(n): action for n, action in enumerate(classes[:9], 1) if not action.key}
    return digits | {action.key: action for action in classes if action.key}
