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
_COMMON_SHARE = 0.1  # of all spans. A class has too few to set a threshold alone.


class Calibrated(NamedTuple):
    calibration: Calibration
    threshold: float  # for a class that has none of its own
    thresholds: dict[str, float]


def calibrate(ranking: Ranking) -> Calibrated:
    """Platt's scaling and the thresholds, from raw scores on takes that the network has not seen.

    With true chances, F1 is highest at a threshold of half that F1 (Lipton et al., 2014). The rare
    classes are judged apart from the common ones, which would otherwise hide them.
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
    total = ranking.true_counts.total()
    thresholds: dict[str, float] = {}
    common = [name for name in names if ranking.true_counts[name] >= _COMMON_SHARE * total]
    for group in filter(None, (common, sorted(set(names) - set(common)))):
        own = np.isin(labels[order], group)
        f1 = _best_f1(right[order][own], sum(ranking.true_counts[name] for name in group))
        # Few takes cannot lift the curve far, so a new class's chances may all be too modest.
        most = np.quantile(chances[order][own & right[order]], 0.1) if f1 > _SURE_F1 else 1
        thresholds |= dict.fromkeys(group, round(float(np.clip(min(f1 / 2, most), 0.1, 0.5)), 2))
    return Calibrated(calibration, round(float(np.median([*thresholds.values()])), 2), thresholds)


def _best_f1(right: Bools, true_count: int) -> float:
    return float((2 * right.cumsum() / (true_count + np.arange(1, len(right) + 1))).max(initial=0))
