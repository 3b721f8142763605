"""Proposing for files, and writing the results. It changes no project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.formats.activitynet import write_results
from locate_core.labels.span import WEAKEST_PROPOSAL, Span
from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL, Card, read_card
from locate_core.locate.choice import check_allowed, chosen_model, search_model
from locate_core.locate.naming import (
    NAMED_THRESHOLD,
    UNNAMED_THRESHOLD,
    NamedClasses,
    unnamed_movements,
)
from locate_core.locate.overlaps import without_overlaps
from locate_core.locate.text_model import text_model
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import TakeFile
from locate_core.outputs import Outputs
from locate_core.project.project import Project
from locate_core.scan import Scan
from locate_core.workflows.analysis import AnalysedTake, Analyser
from locate_core.workflows.feedback import SILENT, Feedback


@dataclass(frozen=True)
class Wanted:
    """Which classes to propose, and with which models."""

    model: str
    encoder: str  # the shipped model that reads names
    trained: Mapping[str, str]  # the name to give each of the model's own classes that is wanted
    descriptions: Mapping[str, str] = field(default_factory=dict)  # of the others
    unnamed: bool = False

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
    def of_project(cls, project: Project, model: str | None, *, unnamed: bool = False) -> "Wanted":
        model = model or chosen_model(project)
        check_allowed(project, model)
        ids, classes = project.class_ids(), {action.id: action for action in project.classes()}
        trained = {
            name: classes[key].name if key else name
            for name in read_card(model).classes
            if (key := ids.get(name.casefold(), 0)) is not None
        }
        others = {c.name: c.description for c in classes.values() if c.name not in trained.values()}
        return cls(model, search_model(project).name, trained, others, unnamed)

    @cached_property
    def named(self) -> NamedClasses:
        return NamedClasses(text_model(self.encoder), self.descriptions)

    def analyser(self, device: str | None) -> Analyser:
        needs_encoder = self.unnamed or self.descriptions
        return Analyser.load(self.model, self.encoder if needs_encoder else None, device)

    def spans(self, take: AnalysedTake, card: Card, min_score: float | None) -> list[Span]:
        """The first person's, best first. Unnamed movements are anyone's in the take."""
        own = [span for span in take.spans[0] if span.label in self.trained]
        shown = [span for span in own if span.score >= card.threshold_of(span.label)]
        own = [replace(span, label=self.trained[span.label]) for span in own]
        merged = {n for n in self.trained.values() if [*self.trained.values()].count(n) > 1}
        if self.descriptions:
            least = NAMED_THRESHOLD if min_score is None else min_score
            by_name = self.named.propose(take.entries[0].encoding, least)
            own, shown = own + by_name, shown + [s for s in by_name if s.score >= NAMED_THRESHOLD]
        if self.unnamed:
            least = UNNAMED_THRESHOLD if min_score is None else max(min_score, WEAKEST_PROPOSAL)
            own += unnamed_movements([entry.encoding for entry in take.entries], shown, least)
        return without_overlaps(own, merged)


def predict(
    takes: Sequence[TakeFile],
    out: Path,
    options: ReadOptions,
    wanted: Wanted,
    *,
    min_score: float | None = None,
    device: str | None = None,
    overwrite: bool = False,
    feedback: Feedback = SILENT,
) -> dict[TakeFile, tuple[Scan, list[Span]]]:
    """Write the takes' proposals to `out`, as ActivityNet results. Unreadable takes carry errors.

    Under `torchrun` the processes share the takes, and only the first writes or returns any.
    """
    for name in wanted.named.unseen if wanted.descriptions else ():
        feedback.warn(f"The model cannot see {name!r}: it has learnt no word like it")
    if wanted.descriptions and not (wanted.trained or wanted.named.names or wanted.unnamed):
        raise InputError("the model can see none of these classes; name them by what the body does")
    with Outputs("predict", [take.path for take in takes], overwrite) as outputs:
        outputs.claim(out)

        from locate_core.compute import joined, rank, shared_out

        analyser = wanted.analyser(device)

        def propose(files: Sequence[tuple[Path, ReadOptions]]) -> list[tuple[Scan, list[Span]]]:
            return [
                (
                    take.scan,
                    wanted.spans(take, analyser.proposer.card, min_score) if take.spans else [],
                )
                for take in analyser.analyse(feedback.track(files, "Proposing"), min_score)
            ]

        with joined(analyser.proposer.device):
            found = shared_out([(take.path, take.reading(options)) for take in takes], propose)
            if rank():
                return {}
        by_take = dict(zip(takes, found, strict=True))
        if results := {
            take.key: spans for take, (scan, spans) in by_take.items() if not scan.error
        }:
            write_results(out, results, analyser.proposer.name)
    return by_take
