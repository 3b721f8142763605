"""Turning the network's scores into chances, and choosing which proposals to show."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from locate_core.arrays import Bools, Floats
from locate_core.labels.span import bounds
from locate_core.locate.card import Calibration, evidence
from locate_core.metrics.detection import HALF, Ranking

_USUAL = Calibration(slope=1.7, shift=0)  # what little evidence falls back on
_USUAL_THRESHOLD = 0.25
_FITTED_PER_SPAN = 2  # the long tail of weak guesses, which nobody sees, would bend the curve
_TRUST, _CLASS_TRUST = 2.0, 4.0
_SURE_F1 = 0.7
_SPANS_TO_TELL = 30  # a class with fewer mostly takes the F1 of the typical class


class Calibrated(NamedTuple):
    calibration: Calibration
    threshold: float  # for a class that has none of its own
    thresholds: dict[str, float]


def calibrate(ranking: Ranking) -> Calibrated:
    """Platt's scaling and the thresholds, from raw scores on takes that the network has not seen.

    With true chances, F1 is highest at a threshold of half that F1 (Lipton et al., 2014). So a
    class that the model finds hard shows weaker proposals than one that it finds easy.
    """
    if not len(ranking.scores):
        return Calibrated(_USUAL, _USUAL_THRESHOLD, {})
    top = slice(_FITTED_PER_SPAN * ranking.true_counts.total())
    labels = np.array([span.label for span in ranking.spans], object)
    lengths_s, right = np.diff(bounds(ranking.spans))[:, 0], ranking.right[:, HALF]
    names = sorted(ranking.true_counts)
    inputs = np.c_[evidence(ranking.scores[top], lengths_s[top]), labels[top, None] == names]
    usual = np.pad([_USUAL.slope, _USUAL.length, _USUAL.shift], (0, len(names)))
    trust = np.r_[[_TRUST] * 3, [_CLASS_TRUST] * len(names)]

    def misfit(curve: Floats) -> tuple[float, Floats]:
        odds, pull = inputs @ curve, trust * (curve - usual)
        entropy = (np.logaddexp(0, odds) - right[top] * odds).sum()
        return entropy + pull @ (curve - usual) / 2, (expit(odds) - right[top]) @ inputs + pull

    limits = [(0.2, 10), (-1, 1), *[(-10, 10)] * (1 + len(names))]
    slope, length, shift, *shifts = minimize(misfit, usual, jac=True, bounds=limits).x.round(4)
    calibration = Calibration(
        slope=slope, length=length, shift=shift, class_shifts=dict(zip(names, shifts, strict=True))
    )
    chances = calibration.chance(ranking.scores, lengths_s, labels)
    order = np.argsort(-chances)
    counts = np.array([ranking.true_counts[name] for name in names])
    f1 = np.array(
        [_best_f1(right[order][labels[order] == n], ranking.true_counts[n]) for n in names]
    )
    typical = np.average(f1, weights=counts.clip(max=_SPANS_TO_TELL))
    shrunk = (counts * f1 + _SPANS_TO_TELL * typical) / (counts + _SPANS_TO_TELL)
    # Few takes cannot lift the curve far, so a new class's chances may all be too modest.
    modest = np.quantile(chances[top][right[top]], 0.1) if right[top].any() else 1
    most = 0.5 if typical < _SURE_F1 else np.clip(modest, 0.1, 0.5)
    *own, rest = (np.r_[shrunk, typical] / 2).clip(0.1, most).round(2).tolist()
    return Calibrated(calibration, rest, dict(zip(names, own, strict=True)))


def _best_f1(right: Bools, true_count: int) -> float:
    return float((2 * right.cumsum() / (true_count + np.arange(1, len(right) + 1))).max(initial=0))
