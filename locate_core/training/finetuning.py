"""Starting from a trained model, and losing none of what it knew."""

from collections.abc import Collection, Sequence, Set
from dataclasses import replace

from locate_core.labels.span import UNNAMED, WEAKEST_PROPOSAL, Span
from locate_core.learning.blending import trust
from locate_core.learning.examples import Example
from locate_core.locate.card import Part
from locate_core.locate.model import LocATe
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import HALF, evaluate
from locate_core.training.job import TrainingJob, propose

_SPANS_TO_TELL, _CLEAR_LEAD = 10, 5.0  # validation spans, and points of AP, to replace an old class
_LEAST_TRUST = 0.4  # below it, the labels mean something else by a class than the old model does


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
    """The old model keeps its classes, but for those that are redefined or clearly improved."""
    known = {_name_in(job, name) for name in start.card.classes}
    taken = _redefined(job, start, known) | _improved(job, start, tuned)
    won = [name for name in job.data.classes if name not in known or name in taken]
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


def _redefined(job: TrainingJob, start: Proposer, known: Set[str]) -> set[str]:
    """The old model's classes whose labels its proposals for the training takes do not bear out."""
    labelled = job.data.counts(job.data.training).keys()
    if not (shared := labelled & known):
        return set()
    takes = [take for take in job.data.training if take.labelled]
    evidence = []
    for take, spans in zip(takes, propose(start, takes, WEAKEST_PROPOSAL), strict=True):
        reviewed = (take.reviewed or shared) if take.labelled_s else set()
        within = [span for span in spans if not reviewed or span.start_s < take.labelled_s]
        evidence.append((Example(0, take.spans, take.rejected, reviewed), renamed(job, within)))
    familiar = len(shared) / len(labelled)
    return {name for name in shared if trust(name, evidence, familiar) < _LEAST_TRUST}


def _improved(job: TrainingJob, start: Proposer, tuned: Proposer) -> set[str]:
    """The classes that the tuned network clearly finds better, on enough validation spans to tell."""
    counts = job.data.counts(job.data.validation)
    if not (judged := [name for name, count in counts.items() if count >= _SPANS_TO_TELL]):
        return set()
    old, new = (
        evaluate(job.truth(), {k: renamed(job, s) for k, s in job.guesses(model).items()}).ap
        for model in (start, tuned)
    )
    return {name for name in judged if new[name][HALF] >= old[name][HALF] + _CLEAR_LEAD}


def renamed(job: TrainingJob, spans: Sequence[Span]) -> list[Span]:
    """Another model's spans, under the data's names for their classes."""
    names = {name: _name_in(job, name) for name in {span.label for span in spans}}
    return [replace(span, label=names[span.label]) for span in spans]


def _name_in(job: TrainingJob, name: str) -> str:
    alike = (known for known in job.data.classes if known.casefold() == name.casefold())
    return next(alike, job.data.renamed.get(name.casefold(), name))


def _only(proposer: Proposer, classes: Collection[str]) -> list[tuple[Part, LocATe]]:
    """Other classes lose their names but keep their rows, which decide the queries that are picked."""
    pieces = []
    for part, network in zip(proposer.card.parts, proposer.networks, strict=True):
        if any(name in classes for name in part.classes):
            model = part.model.model_copy(update={"cell_size": 0})
            names = [name if name in classes else UNNAMED for name in part.classes]
            copy = network.with_classes(range(len(names)), model).eval()
            pieces.append((part.model_copy(update={"classes": names, "model": model}), copy))
    return pieces
