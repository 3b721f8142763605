"""Comparing movements by their poses, whatever the rhythm: dynamic time warping."""

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.geometry import unit
from locate_core.motion.resample import interpolate

_POINTS, _BAND = 12, 3
_POSTURE_DROPPED = (
    0.7  # of a movement's mean pose, which says more of the performer than the action
)


def trajectories(poses: Ints, first: Ints, stop: Ints) -> Floats:
    """[M, points, POSE_SIZE]: each stretch of cells at one length, and at unit size."""
    places = np.linspace(first, stop - 1, _POINTS, axis=1)
    paths = interpolate(poses.astype(np.float32), places.ravel()).reshape(
        *places.shape, poses.shape[1]
    )
    paths -= _POSTURE_DROPPED * paths.mean(1, keepdims=True)
    return unit(paths.reshape(len(paths), _POINTS * poses.shape[1])).reshape(paths.shape)


def likeness(path: Floats, others: Floats) -> Floats:
    """[M]: 1 for the same movement. Without warping it would be their cosine."""
    costs = (path**2).sum(1)[:, None, None] + (others**2).sum(2).T - 2 * (others @ path.T).T
    totals = np.full((_POINTS + 1, _POINTS + 1, len(others)), np.inf, np.float32)
    totals[0, 0] = 0
    for i in range(_POINTS):
        for j in range(max(0, i - _BAND), min(_POINTS, i + _BAND + 1)):
            held = np.minimum(totals[i, j + 1], totals[i + 1, j])
            totals[i + 1, j + 1] = costs[i, j] + np.minimum(totals[i, j] + costs[i, j], held)
    return 1 - totals[-1, -1] / 4
