"""From the detector's scores to chances, and the chance from which each class is worth showing."""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.locate.card import sigmoid

# Until subjects that were left out say otherwise: the slope on the log score, the score that is
# right half the time, and the F1 that a class can reach.
_SLOPE, _EVEN_SCORE, _USUAL_F1 = 1.6, 0.25, 0.8
_SLOPE_PRECISION, _SHIFT_PRECISION, _CLASS_PRECISION, _F1_LABELS = 10.0, 2.0, 3.0, 6


@dataclass(frozen=True, eq=False)
class Calibration:
    slope: float
    shifts: Floats  # [classes]
    thresholds: Floats  # [classes]

    @classmethod
    def fit(cls, classes: Ints, scores: Floats, right: Bools, labels: Floats) -> "Calibration":
        """A logistic curve with a shift for each class, from peaks of subjects that were left out.

        `labels` [classes] counts those subjects' labels. For calibrated chances, the threshold
        that gives the best F1 is half of that F1.
        """
        count = len(labels)
        inputs = np.c_[_evidence(scores), np.ones(len(scores)), np.eye(count)[classes]]
        prior = np.r_[_SLOPE, np.zeros(1 + count)]
        precision = np.r_[_SLOPE_PRECISION, _SHIFT_PRECISION, np.full(count, _CLASS_PRECISION)]
        weights = prior.copy()
        for _ in range(12):  # Newton's method, with steps kept short
            chances = sigmoid(inputs @ weights)
            gradient = inputs.T @ (chances - right) + precision * (weights - prior)
            hessian = (inputs.T * (chances * (1 - chances))) @ inputs + np.diag(precision)
            weights -= np.linalg.solve(hessian, gradient).clip(-0.5, 0.5)
        shown = sigmoid(inputs @ weights) >= _USUAL_F1 / 2
        hits, guesses = (np.bincount(classes, which, count) for which in (shown & right, shown))
        f1 = (2 * hits + _F1_LABELS * _USUAL_F1) / (guesses + labels + _F1_LABELS)
        return cls(max(0.3, weights[0]), weights[1] + weights[2:], (f1 / 2).clip(0.2).round(2))

    def chances(self, classes: Ints, scores: Floats) -> Floats:
        return sigmoid(self.slope * _evidence(scores) + self.shifts[classes])


def _evidence(scores: Floats) -> Floats:
    return np.log(scores.clip(1e-4) / _EVEN_SCORE)
