"""Working out the units and up axis of files that do not state them."""

from typing import Literal, TypeAlias

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import FEET, HIPS, SHOULDERS
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.geometry import length, unit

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
_CHEST, _HIPS, _FEET = (
    np.eye(len(J), dtype=np.float32)[group].mean(0) for group in (SHOULDERS, HIPS, FEET)
)
_TRUNK_AND_LEGS = np.array([_CHEST - _HIPS, _HIPS - _FEET])
UNITS_M = {
    "metres": 1.0,
    "centimetres": 0.01,
    "millimetres": 0.001,
    "inches": 0.0254,
    "CMU's unit": 0.0254 / 0.45,
    "decimetres": 0.1,
    "feet": 0.3048,
}
_SLIPS_M = (1e-4, 100.0)  # exporters that convert to or from centimetres twice
_LEG_M, _ADULT_LEG_M, _ANY_LEG_M = 0.82, (0.6, 1.1), (0.4, 1.3)


def sample(values: Floats, count: int = 64) -> Floats:
    """Enough frames, spread over the take, to judge it by."""
    return values[:: -(-len(values) // count)]


def leg_length(joints: Floats) -> float:
    """Hip to knee to ankle."""
    legs = sample(joints)[
        :, [J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, J.RIGHT_HIP, J.RIGHT_KNEE, J.RIGHT_ANKLE]
    ]
    return float(length(np.diff(legs.reshape(-1, 3, 3), axis=1)).sum(1).mean())


def metres_per_unit(joints: Floats, stated: float | None = None) -> tuple[float, tuple[str, ...]]:
    """The unit that gives a human size, or else a scale that does, and any doubt about it."""
    leg = leg_length(joints)
    if leg < 1e-9:
        raise InputError("the legs have no length, so this is not a human skeleton")
    if stated and _ANY_LEG_M[0] < leg * stated < _ANY_LEG_M[1]:
        return stated, ()
    for size in (*UNITS_M.values(), *_SLIPS_M):
        if _ADULT_LEG_M[0] < leg * size < _ADULT_LEG_M[1]:
            return size, ()
    for name, size in list(UNITS_M.items())[:3]:
        if _ANY_LEG_M[0] < leg * size < _ANY_LEG_M[1]:
            return size, (
                f"it was read in {name}, which makes its legs an unusual {leg * size:.2f} m",
            )
    return _LEG_M / leg, ("no usual unit gives it a human size, so it was scaled to an adult's",)


def unit_doubts(joints: Floats, chosen: float) -> tuple[str, ...]:
    leg_m = leg_length(joints) * chosen
    is_human = _ANY_LEG_M[0] < leg_m < _ANY_LEG_M[1]
    return () if is_human else (f"the chosen unit makes its legs {leg_m:.3g} m long",)


def up_axis(joints: Floats, usual: Axis) -> Axis:
    """The format's `usual` axis, unless the body plainly stands along another.

    Someone lying down is told from a tipped-over file by the floor: along the true axis, the
    body's lowest point is at zero.
    """
    joints = sample(joints)
    along = unit(_TRUNK_AND_LEGS @ joints).sum((0, 1)) @ _UPS.T / (2 * len(joints))
    heights_m = _UPS @ joints.swapaxes(1, 2)  # [T, axes, joints]
    lowest_m, pelvis_m = heights_m.min(2), heights_m[..., J.PELVIS]
    # One may lie on a bed, but not inside the floor; and flesh keeps the pelvis off it.
    gap_m = np.maximum.reduce([0.7 * lowest_m, -2 * lowest_m, 3 * (0.1 - pelvis_m)]).mean(0)
    grounded = np.exp(-((gap_m / 0.2) ** 2))
    is_usual = np.array([axis == usual for axis in TO_Y_UP])
    return list(TO_Y_UP)[np.argmax(along + grounded + 0.3 * is_usual * (1 + grounded))]
