"""Temporal mAP as the ActivityNet challenge defines it, F1, and confusion between classes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.errors import InputError
from locate_core.labels.span import Span, bounds, overlap

SpansByClip: TypeAlias = Mapping[str, Sequence[Span]]
THRESHOLDS = np.arange(1, 10) / 10
HALF = 4  # where tIoU 0.5 is among them
NOTHING = "(nothing)"
_BLOCK = 1024


@dataclass(frozen=True)
class Ranking:
    """Every prediction, best first."""

    spans: Sequence[Span]
    scores: Floats
    right: Bools  # [N, thresholds]: it claimed a true span that no better one had claimed
    true_counts: Counter[str]


class Case(NamedTuple):
    """A true span and the prediction that it was paired with. Either may be `NOTHING`."""

    true: str
    predicted: str
    clip: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Evaluation:
    """AP is in percent. A class with no true span is left out of the means."""

    ap: dict[str, Floats]  # at each threshold
    true_counts: Counter[str]
    precision: float
    recall: float
    classes: list[str]
    cases: list[Case]

    @cached_property
    def confusion(self) -> Ints:
        """[true, predicted], with a last row and column for "nothing"."""
        index = {name: position for position, name in enumerate([*self.classes, NOTHING])}
        counts = np.zeros((len(index), len(index)), int)
        for case in self.cases:
            counts[index[case.true], index[case.predicted]] += 1
        return counts

    @property
    def map_by_threshold(self) -> Floats:
        return np.mean(list(self.ap.values()), axis=0)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    def as_json(self) -> dict[str, Any]:
        means = self.map_by_threshold
        return {
            "mAP@0.5": means[HALF],
            "mAP@avg": means.mean(),
            "F1@0.5": self.f1,
            "precision@0.5": self.precision,
            "recall@0.5": self.recall,
            "by_threshold": dict(zip(map(str, THRESHOLDS), means, strict=True)),
            "AP@0.5": {name: row[HALF] for name, row in self.ap.items()},
            "confusion": {"classes": [*self.classes, NOTHING], "counts": self.confusion.tolist()},
        }


def evaluate(
    truth: SpansByClip,
    predictions: SpansByClip,
    min_score: float | Callable[[str], float] = -np.inf,
) -> Evaluation:
    """AP ranks all the predictions. F1 and the confusion matrix count those from `min_score` up.

    `min_score` may be a function that gives each class's.
    """
    least = min_score if callable(min_score) else lambda _: min_score
    ranking = rank(truth, predictions)
    if not ranking.true_counts:
        raise InputError("there is no true span to score against")
    labels = np.array([span.label for span in ranking.spans], object)
    ap = {
        name: 100 * average_precision(ranking.right[labels == name], count)
        for name, count in sorted(ranking.true_counts.items())
    }
    shown = {
        key: [s for s in predictions.get(key, ()) if s.score >= least(s.label)] for key in truth
    }
    found = int(ranking.right[ranking.scores >= [*map(least, labels)], HALF].sum())
    classes = sorted({*ap, *(span.label for spans in shown.values() for span in spans)})
    precision = found / max(1, sum(map(len, shown.values())))
    recall = found / ranking.true_counts.total()
    return Evaluation(ap, ranking.true_counts, precision, recall, classes, _cases(truth, shown))


def rank(truth: SpansByClip, predictions: SpansByClip) -> Ranking:
    ranked: list[Span] = []
    claims = [np.zeros((0, len(THRESHOLDS)), int)]
    for key, true in truth.items():
        guessed = sorted(predictions.get(key, ()), key=lambda span: -span.score)
        ranked += guessed
        claims.append(_claims(true, guessed, THRESHOLDS, by_class=True))
    scores = np.array([span.score for span in ranked])
    order = np.argsort(-scores, kind="stable")
    counts = Counter(span.label for spans in truth.values() for span in spans)
    return Ranking(
        [ranked[i] for i in order], scores[order], np.concatenate(claims)[order] >= 0, counts
    )


def _claims(
    true: Sequence[Span], guessed: Sequence[Span], thresholds: Floats, *, by_class: bool
) -> Ints:
    """[guesses, thresholds]: the true span that each guess takes in its turn, or -1."""
    ids: dict[str, int] = defaultdict(lambda: len(ids))
    true_ids, true_bounds = np.array([ids[span.label] for span in true]), bounds(true)
    claims = np.full((len(guessed), len(thresholds)), -1)
    free = np.ones((len(thresholds), len(true)), bool)
    levels = np.arange(len(thresholds))
    for first in range(0, len(guessed), _BLOCK):
        block = guessed[first : first + _BLOCK]
        overlaps = overlap(bounds(block)[:, None], true_bounds)
        if by_class:
            overlaps *= np.array([ids[span.label] for span in block])[:, None] == true_ids
        for row in np.flatnonzero((overlaps >= thresholds[0]).any(1)):
            offered = overlaps[row] * free
            best = offered.argmax(1)
            won = offered[levels, best] >= thresholds
            claims[first + row, won] = best[won]
            free[levels[won], best[won]] = False
    return claims


def average_precision(right: Bools, true_count: int) -> Floats:
    precision = right.cumsum(0) / np.arange(1, len(right) + 1)[:, None]
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return (envelope * right).sum(0) / true_count


def _cases(truth: SpansByClip, shown: SpansByClip) -> list[Case]:
    """Right predictions pair up first. What is left then pairs by overlap alone."""
    cases = []
    for key, spans in truth.items():
        true, guessed = list(spans), sorted(shown[key], key=lambda span: -span.score)
        for by_class in (True, False):
            claims = _claims(true, guessed, THRESHOLDS[[HALF]], by_class=by_class)[:, 0].tolist()
            paired = {claim: guess for guess, claim in zip(guessed, claims, strict=True)}
            cases += [
                Case(s.label, paired[i].label, key, s.start_s, s.end_s)
                for i, s in enumerate(true)
                if i in paired
            ]
            true = [span for position, span in enumerate(true) if position not in paired]
            guessed = [span for span, claim in zip(guessed, claims, strict=True) if claim < 0]
        cases += [Case(span.label, NOTHING, key, span.start_s, span.end_s) for span in true]
        cases += [Case(NOTHING, span.label, key, span.start_s, span.end_s) for span in guessed]
    return cases
