"""Which classes to propose, and where each one's proposals come from.

A class with labels is learnt from them. Any other is the trained model's, or is found by its name.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from locate_core.labels.span import UNNAMED, WEAKEST_PROPOSAL, Span
from locate_core.learning.examples import Observation
from locate_core.learning.learner import Learner
from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL, Card, read_card
from locate_core.locate.choice import check_allowed, chosen_model, search_model
from locate_core.locate.encoding import Encoding
from locate_core.locate.naming import (
    NAMED_THRESHOLD,
    UNNAMED_THRESHOLD,
    NamedClasses,
    unnamed_movements,
)
from locate_core.locate.overlaps import without_overlaps
from locate_core.locate.text_model import text_model
from locate_core.project.project import Project
from locate_core.project.records import Source
from locate_core.workflows.analysis import AnalysedTake, Analyser


@dataclass(frozen=True)
class Wanted:
    model: str
    encoder: str  # the shipped model that reads names
    trained: Mapping[str, str]  # the name to give each of the model's own classes that is wanted
    descriptions: Mapping[str, str] = field(default_factory=dict)  # of the others
    unnamed: bool = False
    learner: Learner | None = None

    @classmethod
    def of_names(cls, model: str, names: Sequence[str] = (), *, unnamed: bool = False) -> "Wanted":
        """With no names, the model's own. A model that is free for commerce gets an encoder that is."""
        card = read_card(model)
        given = {name.casefold(): name for name in names or card.classes}
        trained = {
            own: given.pop(own.casefold()) for own in card.classes if own.casefold() in given
        }
        encoder = DEFAULT_MODEL if card.non_commercial else OPEN_MODEL
        return cls(model, encoder, trained, dict.fromkeys(given.values(), ""), unnamed)

    @classmethod
    def of_classes(cls, project: Project, model: str | None, *, unnamed: bool = False) -> "Wanted":
        """A project's classes, with nothing learnt yet. Point events are not proposed."""
        model = model or chosen_model(project)
        check_allowed(project, model)
        ids = project.class_ids()
        classes = {action.id: action for action in project.classes() if not action.is_point}
        trained = {
            name: classes[key].name if key else name
            for name in read_card(model).classes
            if (key := ids.get(name.casefold(), 0)) == 0 or key in classes
        }
        others = {c.name: c.description for c in classes.values() if c.name not in trained.values()}
        return cls(model, search_model(project).name, trained, others, unnamed)

    @cached_property
    def card(self) -> Card:
        return read_card(self.model)

    @cached_property
    def named(self) -> NamedClasses:
        learnt = self.learner.classes if self.learner else ()
        lines = {name: line for name, line in self.descriptions.items() if name not in learnt}
        return NamedClasses(text_model(self.encoder), lines)

    @cached_property
    def sources(self) -> dict[str, Source]:
        return (
            dict.fromkeys([*self.trained.values(), UNNAMED], Source.MODEL)
            | dict.fromkeys(self.descriptions, Source.NAME)
            | dict.fromkeys(self.learner.classes if self.learner else (), Source.LABELS)
        )

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """The chance from which each class's proposals are shown by default."""
        return (
            {name: self.card.threshold_of(own) for own, name in self.trained.items()}
            | dict.fromkeys(self.descriptions, NAMED_THRESHOLD)
            | (self.learner.thresholds if self.learner else {})
            | {UNNAMED: UNNAMED_THRESHOLD}
        )

    def analyser(self, device: str | None) -> Analyser:
        needs_encoder = self.unnamed or self.descriptions or self.learner
        return Analyser.load(self.model, self.encoder if needs_encoder else None, device)

    def floor(self, min_score: float | None) -> float | None:
        """The least score to ask the trained model for: weak proposals may join learnt ones."""
        return (
            min(WEAKEST_PROPOSAL, 1 if min_score is None else min_score)
            if self.learner
            else min_score
        )

    def of_take(self, take: AnalysedTake, min_score: float | None) -> list[Span]:
        """The first person's `spans`. Unnamed movements are anyone's in the take."""
        subject = self.observe([entry.encoding for entry in take.entries], 0, take.spans[0])
        return self.spans(subject, min_score, None)

    def observe(
        self, people: Sequence[Encoding], person: int, spans: Sequence[Span] | None
    ) -> Observation:
        """One of a take's people, with the trained model's `spans` for them under the wanted names."""
        if spans is not None:
            spans = [
                replace(s, label=self.trained[s.label]) for s in spans if s.label in self.trained
            ]
        return Observation(
            [*people[person : person + 1], *people[:person], *people[person + 1 :]], spans, person
        )

    def spans(
        self, subject: Observation, min_score: float | None, movers: int | None = 1
    ) -> list[Span]:
        """Best first: those that are shown by default, or else all from `min_score` up.

        Unnamed movements are those of the first `movers` of the subject's people, or of all.
        """
        least = WEAKEST_PROPOSAL if min_score is None else min_score
        spans = [
            span for span in subject.proposed or () if self.sources[span.label] == Source.MODEL
        ]
        if self.learner:
            spans += self.learner.propose(subject, least)
        if self.descriptions:
            spans += self.named.propose(subject.encoding, least)
        if self.unnamed:
            spans += unnamed_movements(subject.people[:movers], self._shown(spans), least)
        names = [*self.trained.values()]
        spans = without_overlaps(spans, {name for name in names if names.count(name) > 1})
        return self._shown(spans) if min_score is None else [s for s in spans if s.score >= least]

    def _shown(self, spans: Sequence[Span]) -> list[Span]:
        return [span for span in spans if span.score >= self.thresholds[span.label]]
