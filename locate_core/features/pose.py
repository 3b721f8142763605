"""A compact track of a body's pose and pace, which is stored so that movements can be compared.

A network's embedding keeps what words can say. This keeps the rest: the path that a hand takes.
"""

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.features.body import PARTS

# For each part of the body features, the columns kept. In a mirror, each takes the value of the
# column in the second list, with the sign of the third.
_LEFT_UP_AHEAD = [-1, 1, 1]


def _vectors(*pairs: tuple[int, int]) -> tuple[list[int], list[int], list[int]]:
    own, opposite = (
        [3 * pair[side] + axis for pair in pairs for axis in range(3)] for side in (0, 1)
    )
    return own, opposite, _LEFT_UP_AHEAD * len(pairs)


_LIMBS = [(left + side, left + 1 - side) for left in (4, 6, 10, 12) for side in (0, 1)]
_KEPT = {
    "velocities": _vectors((0, 0)),
    "spin": ([0], [0], [-1]),
    "bones": _vectors((0, 0), *_LIMBS),
    "wrist_velocities": _vectors((0, 1), (1, 0)),
    "speeds": ([0, 1, 2, 3, 4, 5, 6, 7], [0, 1, 3, 2, 5, 4, 7, 6], [1] * 8),
    "heights": ([0], [0], [1]),
    "gaps": ([0, 1], [0, 1], [1, 1]),
}
_FIRSTS = dict(zip(PARTS, np.cumsum([0, *PARTS.values()]).tolist(), strict=False))
_COLUMNS, _OPPOSITES = (
    [_FIRSTS[part] + column for part, kept in _KEPT.items() for column in kept[which]]
    for which in (0, 1)
)
_MIRROR = [_COLUMNS.index(column) for column in _OPPOSITES]
_SIGNS = np.array([sign for kept in _KEPT.values() for sign in kept[2]], np.float32)
POSE_SIZE = len(_COLUMNS)
POSE_UNIT = 32  # poses are stored as bytes
_SPEEDS = slice(37, 45)
SHAPE = slice(4, 31)  # the columns that a single frame has too: the limbs' directions


def pose_track(features: Floats, steps: int) -> Ints:
    """[..., T / steps, POSE_SIZE] bytes, from body features [..., T, BODY_SIZE]."""
    instants = features[..., :-1].reshape(*features.shape[:-2], -1, 2 * steps, sum(PARTS.values()))
    present = features[..., -1].reshape(*instants.shape[:-2], steps).sum(-1, keepdims=True)
    mean = instants[..., _COLUMNS].sum(-2) / (2 * present).clip(1)
    return (mean * POSE_UNIT).round().clip(-127, 127).astype(np.int8)


def mirrored(poses: Floats) -> Floats:
    return poses[..., _MIRROR] * _SIGNS


def ground_speed(poses: Ints) -> Floats:
    """The hips' travel in m/s, on a body of standard size."""
    return np.hypot(_rate(poses[..., 0]), _rate(poses[..., 2]))


def turning_rate(poses: Ints) -> Floats:
    """In degrees a second, to the left."""
    return np.degrees(_rate(poses[..., 3]))


def body_share(poses: Ints) -> float:
    """How much of a stretch's movement is of the trunk and legs, and not of the arms alone."""
    hips, head, _, _, *ankles, left_wrist, right_wrist = _rate(poses[:, _SPEEDS]).mean(0)
    body = max(hips, head, np.mean(ankles)) + 0.1  # Someone at rest makes no gesture.
    return float(body / (body + max(left_wrist, right_wrist)))


def _rate(stored: Ints) -> Floats:
    return np.sinh(stored / np.float32(POSE_UNIT)) / 2
