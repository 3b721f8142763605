"""Learning from a project's labels, and bringing its proposals up to date. No media is read."""

import hashlib
import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from locate_core.labels.span import UNNAMED, WEAKEST_PROPOSAL
from locate_core.learning import store
from locate_core.learning.detector import Detector
from locate_core.learning.examples import Observation
from locate_core.learning.features import Cast
from locate_core.learning.learner import Learner
from locate_core.learning.project_examples import read_examples
from locate_core.locate.card import SHIPPED, identity
from locate_core.locate.text_model import text_model
from locate_core.project.project import Project
from locate_core.project.records import ProposalSet, Source
from locate_core.search.store import entries, serials
from locate_core.workflows.feedback import SILENT, Feedback
from locate_core.workflows.wanted import Wanted

_UNLABELLED = 40  # subjects that may show the learner what is usual
_STORED_AT_ONCE = 200


@dataclass(frozen=True)
class Update:
    """New proposals for some subjects, made on one thread to be stored on another."""

    clip_ids: Collection[int]
    proposals: Sequence[ProposalSet]
    derivations: dict[int, store.Derivation]

    def store(self, project: Project, kept: Collection[int] = ()) -> None:
        """The proposals whose ids are `kept` stay as they are."""
        with project.database.transaction():
            project.store_proposals(*(replace(each, kept=kept) for each in self.proposals))
            store.store_derivations(project, self.derivations)


class Snapshot:
    """A project's classes, labels and index as they were at one moment, and what they teach.

    It holds no connection, so that it can outlive one: its methods take the project again.
    """

    def __init__(
        self,
        project: Project,
        model: str | None = None,
        *,
        unnamed: bool = True,
        earlier: "Snapshot | None" = None,
    ) -> None:
        """What an `earlier` snapshot learnt is kept, if it still holds."""
        with project.database.reading():
            self._classes = Wanted.of_classes(project, model, unnamed=unnamed)
            self._class_ids = {action.name: action.id for action in project.classes()}
            self._encoder = text_model(self._classes.encoder)
            indexed = sorted(
                (*ids, serial) for serial, ids in serials(project, self._encoder).items()
            )
            self.clip_of = {subject_id: clip_id for clip_id, subject_id, _ in indexed}
            self._serials = {subject_id: serial for _, subject_id, serial in indexed}
            self._examples = read_examples(project, self.clip_of)
        self.people: dict[int, list[int]] = defaultdict(list)  # subject ids, by clip id
        for subject_id, clip_id in self.clip_of.items():
            self.people[clip_id].append(subject_id)
        self._model = identity(self._classes.model)
        self._cast = self._choose_cast()
        taught = {example.subject_id for example in self._examples}
        others = (clip_id for clip_id in self.people if clip_id not in taught)
        self._unlabelled = [*islice(others, _UNLABELLED)]
        self._wanted: Wanted | None = (
            earlier._wanted if earlier and earlier.version == self.version else None
        )

    def _choose_cast(self) -> Cast:
        """Until a take's second person has a label, labels are taken to describe the pair."""
        labelled = [example.subject_id for example in self._examples if example.labels]
        if all(len(self.people[self.clip_of[i]]) == 1 for i in labelled):
            return Cast.ALONE
        return Cast.EITHER if all(i == self.clip_of[i] for i in labelled) else Cast.WITH_PARTNER

    @cached_property
    def version(self) -> str:
        """It changes whenever proposals might."""
        classes, examples = self._classes, self._examples
        used = [*(e.subject_id for e in examples), *(self._unlabelled if examples else ())]
        facts = (
            (self._model, self._encoder.identity, classes.trained, classes.descriptions),
            [(e.labels, e.rejected, sorted(e.reviewed)) for e in examples],
            [self._serials[subject_id] for subject_id in used],
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def wanted(self, project: Project) -> Wanted:
        """The project's classes, with those that have labels learnt."""
        if not self._wanted:
            self._wanted = replace(self._classes, learner=self._learn(project))
        return self._wanted

    def _learn(self, project: Project) -> Learner | None:
        examples, classes, encoder = self._examples, self._classes, self._encoder
        if self._cast == Cast.EITHER:
            examples = [example for example in examples if example.subject_id in self.people]
        if not (names := {span.label for example in examples for span in example.labels}):
            return None
        texts = {n: encoder.class_text(n, classes.descriptions.get(n, "")) for n in sorted(names)}
        texts = {name: text for name, text in texts.items() if text}
        vectors = dict(zip(texts, encoder.vectors([*texts.values()]), strict=True))
        detector = Detector(
            examples, self._unlabelled, lambda i: self.observe(project, i), self._cast, vectors
        )
        trained = {name: classes.thresholds[name] for name in classes.trained.values()}
        return Learner(detector, trained, tuned=classes.model not in SHIPPED)

    def holds(self, project: Project, subject_id: int) -> bool:
        """Whether the subject was in the index, and has not been indexed again since."""
        return subject_id in self._serials and bool(entries(project, [self._serials[subject_id]]))

    def observe(self, project: Project, subject_id: int) -> Observation:
        people = self.people[self.clip_of[subject_id]]
        found = entries(project, [self._serials[person] for person in people]).values()
        spans = store.model_spans(project, self._model, subject_id)
        return self._classes.observe([e.encoding for e in found], people.index(subject_id), spans)

    def stale_clips(self, project: Project) -> list[int]:
        stored = store.versions(project)
        stale = (clip_id for i, clip_id in self.clip_of.items() if stored.get(i) != self._stamp(i))
        return [*dict.fromkeys(stale)]

    def _stamp(self, subject_id: int) -> str:
        return f"{self.version} {self._serials[subject_id]}"

    def update(
        self, project: Project, clip_ids: Iterable[int], seconds: float = math.inf
    ) -> Update:
        """For those clips, or for as many of the first as can be done in that time."""
        self.wanted(project)
        done, proposals, derivations, deadline = [], [], {}, time.monotonic() + seconds
        for clip_id in clip_ids:
            for subject_id in self.people[clip_id]:
                sets, derivations[subject_id] = self._propose(project, subject_id)
                proposals += sets
            done.append(clip_id)
            if time.monotonic() > deadline:
                break
        return Update(done, proposals, derivations)

    def _propose(
        self, project: Project, subject_id: int
    ) -> tuple[list[ProposalSet], store.Derivation]:
        """A class that the subject is reviewed for keeps the proposals that it has."""
        wanted, ids = self.wanted(project), self._class_ids
        before, reviewed = (
            store.derived_classes(project, subject_id),
            project.reviewed_classes(subject_id),
        )
        derived = {ids[name] for name, source in wanted.sources.items() if source != Source.MODEL}
        due = {name for name, class_id in ids.items() if class_id in (derived | before) - reviewed}
        if not reviewed:
            due.add(UNNAMED)
        spans = wanted.spans(self.observe(project, subject_id), WEAKEST_PROPOSAL) if due else []
        sets = []
        for source in Source:
            if names := [name for name in due if wanted.sources.get(name, Source.NAME) == source]:
                own = {subject_id: [span for span in spans if span.label in names]}
                sets.append(ProposalSet(self._model, own, source, names, wanted.thresholds))
        return sets, store.Derivation(
            self._stamp(subject_id), (derived - reviewed) | (before & reviewed)
        )


def wanted_by(project: Project, model: str | None = None, *, unnamed: bool = False) -> Wanted:
    """What the project would propose: its classes, its model, and what its labels so far teach."""
    with project.database.reading():
        return Snapshot(project, model, unnamed=unnamed).wanted(project)


def update_proposals(project: Project, feedback: Feedback = SILENT) -> None:
    """Bring every indexed take's proposals up to date with the project's classes and labels."""
    snapshot = Snapshot(project)
    stale = snapshot.stale_clips(project)
    for first in feedback.track(range(0, len(stale), _STORED_AT_ONCE), "Updating proposals"):
        with project.database.reading():  # Another program may be writing to the project.
            snapshot = Snapshot(project, earlier=snapshot)
            due = [i for i in stale[first : first + _STORED_AT_ONCE] if i in snapshot.people]
            update = snapshot.update(project, due)
        update.store(project)
