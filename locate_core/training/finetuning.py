"""Starting from a trained model, and losing none of what it knew."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from locate_core.labels.span import Span
from locate_core.locate.card import Part
from locate_core.locate.model import LocATe
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import HALF, evaluate
from locate_core.training.job import TrainingJob

_SPANS_TO_TRUST = 20  # to replace what the old model knew of a class with no validation span


def starting_network(job: TrainingJob, start: Proposer) -> tuple[LocATe, int]:
    """A copy of the part of `start` with most of the data's classes, and how many features it knows."""

    def sources(part: Part) -> list[int | None]:
        rows = {_name_in(job, name): row for row, name in enumerate(part.classes)}
        return [rows.get(name) for name in job.data.classes]

    choices = [
        (sources(part), network)
        for part, network in zip(start.card.parts, start.networks, strict=True)
    ]
    rows, network = min(choices, key=lambda choice: choice[0].count(None))
    return network.with_classes(rows, job.recipe.model), len(network.mean)


def combined(job: TrainingJob, start: Proposer, tuned: Proposer) -> Proposer:
    """Each class goes to the tuned network, unless the old model has it and is no worse at it."""
    old_ap: dict[str, float] = {}
    new_ap: dict[str, float] = {}
    if job.data.validation:
        for ap, proposer in ((old_ap, start), (new_ap, tuned)):
            guesses = {key: renamed(job, spans) for key, spans in job.guesses(proposer).items()}
            ap |= {name: row[HALF] for name, row in evaluate(job.truth(), guesses).ap.items()}
    known = {_name_in(job, name) for name in start.card.classes}
    counts: Counter[str] = job.data.counts(job.data.training)

    def improved(name: str) -> bool:
        return new_ap[name] > old_ap[name] if name in new_ap else counts[name] >= _SPANS_TO_TRUST

    won = [name for name in job.data.classes if name not in known or improved(name)]
    kept = [name for name in start.card.classes if _name_in(job, name) not in won]
    pieces = _only(tuned, won) + _only(start, kept)
    parts = [part.renamed({n: _name_in(job, n) for n in part.classes}) for part, _ in pieces]
    thresholds = {_name_in(job, name): start.card.threshold_of(name) for name in kept}
    thresholds |= {name: tuned.card.threshold_of(name) for name in won}
    return Proposer(
        [network for _, network in pieces],
        tuned.card.model_copy(update={"parts": parts, "thresholds": thresholds}),
        tuned.device,
    )


def renamed(job: TrainingJob, spans: Sequence[Span]) -> list[Span]:
    """Another model's spans, under the data's names for their classes."""
    names = {name: _name_in(job, name) for name in {span.label for span in spans}}
    return [replace(span, label=names[span.label]) for span in spans]


def _name_in(job: TrainingJob, name: str) -> str:
    alike = (known for known in job.data.classes if known.casefold() == name.casefold())
    return next(alike, job.data.renamed.get(name.casefold(), name))


def _only(proposer: Proposer, classes: Collection[str]) -> list[tuple[Part, LocATe]]:
    pieces = []
    for part, network in zip(proposer.card.parts, proposer.networks, strict=True):
        if rows := [row for row, name in enumerate(part.classes) if name in classes]:
            model = part.model.model_copy(update={"cell_size": 0})
            fewer = {"classes": [part.classes[row] for row in rows], "model": model}
            pieces.append((part.model_copy(update=fewer), network.with_classes(rows, model).eval()))
    return pieces
