"""Turning the network's scores into chances, and choosing which proposals to show."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from locate_core.arrays import Floats
from locate_core.locate.card import Calibration, logit
from locate_core.metrics.detection import HALF, Ranking

_USUAL = Calibration(slope=1.7, shift=0)  # what little evidence falls back on
_USUAL_THRESHOLD = 0.25
_TRUST = 2.0


def calibrate(ranking: Ranking) -> tuple[Calibration, float]:
    """Platt's scaling and the threshold, from raw scores on takes that the network has not seen."""
    if not len(ranking.scores):
        return _USUAL, _USUAL_THRESHOLD
    inputs = np.c_[logit(ranking.scores), np.ones(len(ranking.scores))]
    right, usual = ranking.right[:, HALF], np.array([_USUAL.slope, _USUAL.shift])

    def misfit(curve: Floats) -> tuple[float, Floats]:
        odds, away = inputs @ curve, curve - usual
        entropy = (np.logaddexp(0, odds) - right * odds).sum()
        return entropy + _TRUST * away @ away / 2, (expit(odds) - right) @ inputs + _TRUST * away

    slope, shift = minimize(misfit, usual, jac=True, bounds=[(0.2, 10), (-10, 10)]).x
    # With true chances, F1 is highest at a threshold of half that F1 (Lipton et al., 2014).
    threshold = np.clip(ranking.f1_curve().max() / 2, 0.1, 0.5)
    return Calibration(slope=slope, shift=shift), round(float(threshold), 2)
