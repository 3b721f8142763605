"""The windows that the detector is fitted to, and what it should answer for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.labels.span import Span, bounds, overlap
from locate_core.learning.examples import Example
from locate_core.learning.regression import kernel
from locate_core.learning.windows import describe
from locate_core.locate.config import CELL_S

_JITTER = 0.25  # of a label's length
_LEAST_OVERLAP = 0.2  # the target rises from 0 at this IoU with a label, to 1
_SURE_NOISE, _UNSURE_NOISE = 0.3, 1.0
_ALIKE = 0.15  # an unreviewed window whose kernel with a label is above this may be another one


@dataclass(frozen=True, eq=False)
class Samples:
    vectors: Floats  # [M, D]
    targets: Floats  # [M, classes]
    known: Bools  # [M, classes]: whether people have settled that target
    label_of: Ints  # [M]: the class of which it is exactly a label, or else -1

    @classmethod
    def join(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def completed(self) -> tuple[Floats, Floats]:
        """Targets and their noise. What is not known is background, unless it is like a label."""
        labels = np.flatnonzero(self.label_of >= 0)
        unsure = np.flatnonzero(~self.known.all(1))
        likeness = kernel(self.vectors[labels], self.vectors[unsure])
        guesses = np.zeros((self.targets.shape[1], len(unsure)), np.float32)
        for column, row in zip(self.label_of[labels], likeness, strict=True):
            np.maximum(guesses[column], row, out=guesses[column])
        guesses[guesses < _ALIKE] = 0
        targets = self.targets.copy()
        targets[unsure] = np.where(self.known[unsure], targets[unsure], guesses.T)
        return targets, np.where(self.known.any(1), _SURE_NOISE, _UNSURE_NOISE)


def sample(
    rows: Floats,
    example: Example,
    chosen: Sequence[Span],
    columns: Mapping[str, int],
    counts: tuple[int, int],
    lengths: tuple[float, float],
) -> Samples:
    """The `chosen` labels and rejections of a subject, shifted copies, and windows anywhere.

    `counts` gives the copies of each and the windows anywhere, which have `lengths` in cells.
    """
    random = np.random.default_rng(len(rows))
    rejected = [span for span in chosen if span in example.rejected]
    labels = [span for span in chosen if span not in rejected]
    shortest, longest = np.log(lengths)
    sizes = np.exp(random.uniform(shortest, longest, counts[1])).clip(max=len(rows))
    starts = (random.random(counts[1]) + np.arange(counts[1])) / counts[1] * (len(rows) - sizes)
    copies = bounds(chosen).repeat(counts[0], axis=0) / CELL_S
    copies += random.normal(0, _JITTER, copies.shape) * np.diff(copies)
    windows = np.r_[bounds([*labels, *rejected]) / CELL_S, copies, np.c_[starts, starts + sizes]]
    windows = np.sort(windows.clip(0, len(rows)))

    targets = np.zeros((len(windows), len(columns)), np.float32)
    known = np.zeros(targets.shape, bool)
    known[:, [columns[name] for name in example.reviewed if name in columns]] = True
    ious = overlap(bounds(example.labels)[:, None] / CELL_S, windows)
    known[(ious > _LEAST_OVERLAP).any(0)] = True
    for span, iou in zip(example.labels, ious, strict=True):
        column = targets[:, columns[span.label]]
        np.maximum(column, (iou - _LEAST_OVERLAP) / (1 - _LEAST_OVERLAP), out=column)
    for span in rejected:
        known[overlap(bounds([span]) / CELL_S, windows) > _LEAST_OVERLAP, columns[span.label]] = (
            True
        )
    label_of = np.full(len(windows), -1)
    label_of[: len(labels)] = [columns[span.label] for span in labels]
    return Samples(describe(rows, windows), targets, known, label_of)
