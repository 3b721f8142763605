"""Working out the units and up axis of files that do not state them."""

from typing import Literal, TypeAlias

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.geometry import length, unit
from locate_core.motion.skeleton import FEET, HIPS, SHOULDERS
from locate_core.motion.skeleton import Joint as J

Axis: TypeAlias = Literal["x", "y", "z", "-x", "-y", "-z"]

TO_Y_UP: dict[Axis, Floats] = {
    "y": np.eye(3, dtype=np.float32),
    "z": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32),
    "x": np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]], np.float32),
    "-y": np.array([[1, 0, 0], [0, -1, 0], [0, 0, -1]], np.float32),
    "-z": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32),
    "-x": np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], np.float32),
}
_UPS = np.array([rotation[1] for rotation in TO_Y_UP.values()])
_UNITS_M = (1.0, 0.01, 0.001, 0.0254, 0.0254 / 0.45)  # the last is that of CMU's skeletons
_LEG_M = 0.82


def sample(values: Floats, count: int = 64) -> Floats:
    """Enough frames, spread over the take, to judge it by."""
    return values[:: -(-len(values) // count)]


def leg_length(joints: Floats) -> float:
    """Hip to knee to ankle."""
    legs = sample(joints)[
        :, [J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, J.RIGHT_HIP, J.RIGHT_KNEE, J.RIGHT_ANKLE]
    ]
    return float(length(np.diff(legs.reshape(-1, 3, 3), axis=1)).sum(1).mean())


def metres_per_unit(joints: Floats) -> float:
    """The usual unit that gives a human size, or else the scale that gives an average one."""
    leg = leg_length(joints)
    if leg < 1e-6:
        raise InputError("the legs have no length, so this is not a human skeleton")
    return next((size for size in _UNITS_M if 0.4 < leg * size < 1.3), _LEG_M / leg)


def up_axis(joints: Floats, usual: Axis) -> Axis:
    """The format's `usual` axis, unless the body plainly stands along another.

    Someone lying down is told from a tipped-over file by the floor: along the true axis, the
    body's lowest point is at zero.
    """
    joints = sample(joints)
    chest, hips, feet = (joints[:, group].mean(1) for group in (SHOULDERS, HIPS, FEET))
    along = ((unit(chest - hips) + unit(hips - feet)) @ _UPS.T).mean(0) / 2
    gap_m = np.abs((joints @ _UPS.T).min(1)).mean(0)
    grounded = np.exp(-((gap_m / 0.2) ** 2))
    is_usual = np.array([axis == usual for axis in TO_Y_UP])
    return list(TO_Y_UP)[np.argmax(along + grounded + 0.3 * is_usual * (1 + grounded))]
