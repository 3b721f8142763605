"""Scoring a subject's windows for each labelled class: how well each would overlap a label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.geometry import unit
from locate_core.labels.span import Span, bounds, overlap
from locate_core.learning.examples import Example, Observation, latest_labels
from locate_core.learning.features import Cast, Whitening, cell_features
from locate_core.learning.habits import Habits
from locate_core.learning.regression import KernelRidge, kernel
from locate_core.learning.samples import Samples, sample
from locate_core.learning.windows import describe, means_between, sliding_windows
from locate_core.locate.config import CELL_S

# The fit costs the cube of its windows, so each kind has a budget.
_LABELS, _REJECTIONS, _COPIES, _ANYWHERE = 800, 200, 800, 700
_COPIES_EACH, _ANYWHERE_A_CELL = 10, 0.5
_EMPTY_SUBJECTS = 20  # that are reviewed and have no label
_LEAST_CELLS, _MOST_CELLS = 600, 4000  # that the whitening is fitted to
_NAME_WEIGHT = 0.3
_FAINTEST = 0.02
_AT_ONCE = 2048


class Peaks(NamedTuple):
    classes: Ints  # [P]
    times_s: Floats  # [P, 2]
    scores: Floats  # [P]


class Detector:
    def __init__(
        self,
        examples: Sequence[Example],
        unlabelled: Sequence[int],
        observe: Callable[[int], Observation],
        cast: Cast,
        name_vectors: Mapping[str, Floats],
    ) -> None:
        """`examples` come oldest first. While they are few, `unlabelled` subjects show what is usual."""
        self.classes = sorted({span.label for example in examples for span in example.labels})
        self.columns = {name: column for column, name in enumerate(self.classes)}
        self.cast = cast
        chosen = self._choose(examples)
        self.examples = [example for example, _ in chosen]
        self.observations = [observe(example.subject_id) for example in self.examples]
        for subject_id in unlabelled:
            if sum(len(seen.encoding.cells) for seen in self.observations) >= _LEAST_CELLS:
                break
            chosen.append((Example(subject_id, ()), []))
            self.observations.append(observe(subject_id))
        self._fit(chosen)
        self._fit_names(name_vectors)

    def _choose(self, examples: Sequence[Example]) -> list[tuple[Example, list[Span]]]:
        """The subjects to fit to, newest first, with the labels and rejections that fit the budget."""
        rejections = [
            replace(e, labels=[span for span in e.rejected if span.label in self.columns])
            for e in examples
        ]
        kept = latest_labels(examples, _LABELS), latest_labels(rejections, _REJECTIONS)
        chosen = [
            (e, labels + rejected) for e, labels, rejected in zip(examples, *kept, strict=True)
        ]
        empty = (pair for pair in chosen[::-1] if not (pair[0].labels or pair[1]))
        return [*(pair for pair in chosen[::-1] if pair[1]), *islice(empty, _EMPTY_SUBJECTS)]

    def _fit(self, chosen: Sequence[tuple[Example, list[Span]]]) -> None:
        features = [cell_features(seen.people, self.cast) for seen in self.observations]
        cells = np.cumsum([0, *map(len, features)])
        self._usual = int(np.searchsorted(cells, _MOST_CELLS))
        self._whiten = Whitening.fit(features[: self._usual])
        durations_s = [seen.encoding.duration_s for seen in self.observations]
        self.habits = Habits([example for example, _ in chosen], durations_s, self.columns)
        copies = min(_COPIES_EACH, max(1, _COPIES // sum(len(spans) for _, spans in chosen)))
        anywhere = np.diff(np.ceil(cells * min(_ANYWHERE_A_CELL, _ANYWHERE / cells[-1]))).astype(
            int
        )
        parts = [
            sample(self._whiten(rows), *pair, self.columns, (copies, count), self.habits.lengths)
            for rows, pair, count in zip(features, chosen, anywhere, strict=True)
        ]
        self._firsts = np.cumsum([0, *(len(part.vectors) for part in parts)])
        samples = Samples.join(parts)
        self._ridge = KernelRidge(samples.vectors, *samples.completed())

    def _fit_names(self, name_vectors: Mapping[str, Floats]) -> None:
        """Weights from a cell to how unusually like each class's name it is, in deviations.

        A name counts only as far as the class's labels are like it.
        """
        usual = self.observations[: self._usual]
        cells = unit(np.concatenate([seen.encoding.cells for seen in usual], dtype=np.float32))
        blank = np.zeros(cells.shape[1], np.float32)
        vectors = np.stack([name_vectors.get(name, blank) for name in self.classes], axis=1)
        self._usual_cell = cells.mean(0)
        self._names = vectors / ((cells @ vectors).std(0) + 0.02)
        totals, counts = np.zeros((2, len(self.classes)))
        for example, seen in zip(self.examples, self.observations, strict=False):
            classes = np.array([self.columns[span.label] for span in example.labels], int)
            np.add.at(
                totals, classes, self._like_name(seen, classes, bounds(example.labels) / CELL_S)
            )
            np.add.at(counts, classes, 1)
        self._names = self._names * (totals / counts).clip(0, 1).astype(np.float32)

    def weights_without(self, example: int) -> Floats:
        """For `scores` to answer as if the subject at that place in `examples` had no labels."""
        return self._ridge.weights_without(np.arange(*self._firsts[example : example + 2]))

    def windows(self, subject: Observation) -> Floats:
        return sliding_windows(subject.encoding.duration_s / CELL_S, *self.habits.lengths)

    def scores(
        self, subject: Observation, windows: Floats, weights: Floats | None = None
    ) -> Floats:
        """[M, classes] for `windows` in cells."""
        rows = self._whiten(cell_features(subject.people, self.cast))
        weights = self._ridge.weights if weights is None else weights
        vectors = np.array_split(describe(rows, windows), 1 + len(windows) // _AT_ONCE)
        fits = np.concatenate([kernel(some, self._ridge.inputs) @ weights for some in vectors])
        return fits.clip(0) * self.habits.length_prior(windows)

    def peaks(self, subject: Observation, weights: Floats | None = None) -> Peaks:
        """The best windows of each class, apart from one another."""
        windows = self.windows(subject)
        scores = self.scores(subject, windows, weights)
        found = [
            (column, *peak)
            for column in np.flatnonzero(scores.max(0) > _FAINTEST)
            for peak in local_maxima(windows, scores[:, column], _FAINTEST)
        ]
        if not found:
            return Peaks(np.zeros(0, int), np.zeros((0, 2)), np.zeros(0))
        table = np.array(found)
        classes, windows, heights = table[:, 0].astype(int), table[:, 1:3], table[:, 3]
        heights = heights * np.exp(_NAME_WEIGHT * self._like_name(subject, classes, windows))
        heights = self.habits.weigh(classes, windows, heights, subject.encoding.duration_s)
        return Peaks(classes, windows * CELL_S, heights)

    def _like_name(self, subject: Observation, classes: Ints, windows: Floats) -> Floats:
        people = subject.people if self.cast == Cast.EITHER else subject.people[:1]
        cells = unit(np.array([encoding.cells for encoding in people], np.float32))
        likeness = ((cells - self._usual_cell) @ self._names).max(0)
        return means_between(likeness, windows)[np.arange(len(classes)), 0, classes].clip(-1, 2.5)


def local_maxima(
    windows: Floats, scores: Floats, least: float, apart: float = 0.1
) -> list[tuple[float, float, float]]:
    """Starts, ends and scores, best first, with no IoU above `apart`. Neighbours vote on the ends."""
    order = np.flatnonzero(scores > least)
    order = order[np.argsort(-scores[order])]
    windows, scores = windows[order], scores[order]
    found = []
    while len(scores):
        ious = overlap(windows[0], windows)
        votes = (ious > max(0.4, apart)) * scores**3
        start, end = votes @ windows / votes.sum()
        found.append((start, end, scores[0]))
        windows, scores = windows[ious <= apart], scores[ious <= apart]
    return found
