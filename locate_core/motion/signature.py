"""Telling when two files hold one recording, whatever their rig, rate, heading or format."""

from collections.abc import Sequence

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import length, unit
from locate_core.motion.motion import Motion
from locate_core.motion.resample import interpolate

_INSTANTS = 16
_LIMBS = np.array(
    [
        *[(J.LEFT_HIP + side, J.LEFT_KNEE + side) for side in (0, 1)],
        *[(J.LEFT_KNEE + side, J.LEFT_ANKLE + side) for side in (0, 1)],
        *[(J.LEFT_SHOULDER + side, J.LEFT_ELBOW + side) for side in (0, 1)],
        *[(J.LEFT_ELBOW + side, J.LEFT_WRIST + side) for side in (0, 1)],
    ]
).T
SIGNATURE_SIZE = 1 + _INSTANTS * 2 * _LIMBS.shape[1]
_ALIKE = 0.99  # Two walks by one performer reach 0.985.
_SLACK_S = 0.15


def signature(motion: Motion) -> Floats:
    """The duration, then a unit vector of how the limbs stray from their mean as the take goes by."""
    margin_s = min(_SLACK_S, motion.duration_s / 4)  # Some exporters put a T-pose first.
    times_s = np.linspace(margin_s, motion.duration_s - margin_s, 4 * _INSTANTS)
    joints = interpolate(motion.joints, times_s * motion.fps)
    limbs = unit(joints[:, _LIMBS[1]] - joints[:, _LIMBS[0]])
    angles = np.c_[limbs[..., 1], length(limbs - np.roll(limbs, 1, axis=1))]
    course = angles.reshape(_INSTANTS, 4, -1).mean(1)
    return np.r_[motion.duration_s, unit((course - course.mean(0)).ravel())].astype(np.float32)


def recordings(signatures: Sequence[Floats] | Floats) -> list[int]:
    """For each take, the index of the first one that is the same recording."""
    first = np.arange(len(signatures))
    if not len(signatures):
        return []
    table = np.array(signatures)
    order = np.argsort(table[:, 0], kind="stable")
    table = table[order]
    reach = np.searchsorted(table[:, 0], table[:, 0] + _SLACK_S, "right")
    for start in range(0, len(table), 256):
        block, near = table[start : start + 256], table[start : reach[start : start + 256].max()]
        same = (block[:, 1:] @ near[:, 1:].T > _ALIKE) & (
            abs(block[:, :1] - near[:, 0]) <= _SLACK_S
        )
        for row in np.flatnonzero(same.sum(1) > 1):
            members = order[start + np.flatnonzero(same[row])]
            first[members] = first[members].min()
    while (first != first[first]).any():
        first = first[first]
    return first.tolist()
