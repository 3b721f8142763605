"""Turning the network's scores into chances, and choosing which proposals to show."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from locate_core.arrays import Floats
from locate_core.labels.span import bounds
from locate_core.locate.card import Calibration, evidence
from locate_core.metrics.detection import HALF, Ranking

_USUAL = Calibration(slope=1.7, shift=0)  # what little evidence falls back on
_USUAL_THRESHOLD = 0.25
_FITTED_PER_SPAN = 2  # the long tail of weak guesses, which nobody sees, would bend the curve
_TRUST = 2.0


def calibrate(ranking: Ranking) -> tuple[Calibration, float]:
    """Platt's scaling and the threshold, from raw scores on takes that the network has not seen."""
    if not len(ranking.scores):
        return _USUAL, _USUAL_THRESHOLD
    top = slice(_FITTED_PER_SPAN * ranking.true_counts.total())
    inputs = evidence(ranking.scores[top], np.diff(bounds(ranking.spans[top]))[:, 0])
    right, usual = ranking.right[top, HALF], np.array([_USUAL.slope, _USUAL.length, _USUAL.shift])

    def misfit(curve: Floats) -> tuple[float, Floats]:
        odds, away = inputs @ curve, curve - usual
        entropy = (np.logaddexp(0, odds) - right * odds).sum()
        return entropy + _TRUST * away @ away / 2, (expit(odds) - right) @ inputs + _TRUST * away

    curve = minimize(misfit, usual, jac=True, bounds=[(0.2, 10), (-1, 1), (-10, 10)]).x
    # With true chances, F1 is highest at a threshold of half that F1 (Lipton et al., 2014).
    found = right[np.argsort(-inputs @ curve)].cumsum()
    best_f1 = (2 * found / (ranking.true_counts.total() + np.arange(1, len(found) + 1))).max()
    threshold = round(float(np.clip(best_f1 / 2, 0.1, 0.5)), 2)
    return Calibration(slope=curve[0], length=curve[1], shift=curve[2]), threshold
