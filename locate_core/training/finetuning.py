"""Starting from a trained model, and losing none of what it knew."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from locate_core.labels.span import Span
from locate_core.locate.card import Part
from locate_core.locate.model import LocATe
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import HALF, evaluate
from locate_core.training.course import Course

_SPANS_TO_TRUST = 20  # to replace what the old model knew of a class with no validation span


def starting_network(course: Course, start: Proposer) -> LocATe:
    """A copy of the part of `start` that shares most classes with the data."""

    def sources(part: Part) -> list[int | None]:
        rows = {_name_in(course, name): row for row, name in enumerate(part.classes)}
        return [rows.get(name) for name in course.data.classes]

    choices = [
        (sources(part), network)
        for part, network in zip(start.card.parts, start.networks, strict=True)
    ]
    rows, network = min(choices, key=lambda choice: choice[0].count(None))
    return network.with_classes(rows)


def combined(course: Course, start: Proposer, tuned: Proposer) -> Proposer:
    """Each class goes to the tuned network, unless the old model has it and is no worse at it."""
    old_ap: dict[str, float] = {}
    new_ap: dict[str, float] = {}
    if course.data.validation:
        for ap, proposer in ((old_ap, start), (new_ap, tuned)):
            guesses = {
                key: renamed(course, spans) for key, spans in course.guesses(proposer).items()
            }
            ap |= {name: row[HALF] for name, row in evaluate(course.truth(), guesses).ap.items()}
    known = {_name_in(course, name) for name in start.card.classes}
    counts: Counter[str] = course.data.counts(course.data.training)

    def improved(name: str) -> bool:
        return new_ap[name] > old_ap[name] if name in new_ap else counts[name] >= _SPANS_TO_TRUST

    won = [name for name in course.data.classes if name not in known or improved(name)]
    kept = [name for name in start.card.classes if _name_in(course, name) not in won]
    pieces = _only(tuned, won) + _only(start, kept)
    parts = [
        part.model_copy(update={"classes": [_name_in(course, n) for n in part.classes]})
        for part, _ in pieces
    ]
    return Proposer(
        [network for _, network in pieces],
        tuned.card.model_copy(update={"parts": parts}),
        tuned.device,
    )


def renamed(course: Course, spans: Sequence[Span]) -> list[Span]:
    """Another model's spans, under the data's names for their classes."""
    names = {name: _name_in(course, name) for name in {span.label for span in spans}}
    return [replace(span, label=names[span.label]) for span in spans]


def _name_in(course: Course, name: str) -> str:
    alike = (known for known in course.data.classes if known.casefold() == name.casefold())
    return next(alike, course.data.renamed.get(name.casefold(), name))


def _only(proposer: Proposer, classes: Collection[str]) -> list[tuple[Part, LocATe]]:
    pieces = []
    for part, network in zip(proposer.card.parts, proposer.networks, strict=True):
        if rows := [row for row, name in enumerate(part.classes) if name in classes]:
            fewer = part.model_copy(update={"classes": [part.classes[row] for row in rows]})
            pieces.append((fewer, network.with_classes(rows).eval()))
    return pieces
