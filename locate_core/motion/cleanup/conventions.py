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
_UPRIGHT = 0.7  # the mean cosine between an axis and the trunk and legs
_SUNK_M, _BUNK_M = -0.3, 1.8  # how low and high one lies; retargeted takes sink into the floor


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


def choose_up(
    joints: Floats, usual: Axis, given: Axis | None = None, *, fixed: bool = False
) -> tuple[Axis, tuple[str, ...]]:
    """The up axis of `joints` [T, 22, 3], which are in metres, and any doubt about it.

    It is the one `given` by the user, or the format's `usual` one if that is `fixed`. Otherwise
    it is the usual one unless the body plainly stands, or rests on the floor, along another.
    """
    joints, expected = sample(joints), given or usual
    uprightness = unit(_TRUNK_AND_LEGS @ joints).mean((0, 1)) @ _UPS.T  # [axes]
    heights_m = _UPS @ joints.swapaxes(1, 2)  # [T, axes, joints]
    axes = list(TO_Y_UP)
    first, best = axes.index(expected), _likeliest(uprightness, heights_m, axes.index(expected))
    if best == first:
        return expected, ()
    floor_m = _floor_under_feet(heights_m[:, best]) if uprightness[best] > _UPRIGHT else None
    may_lie = _may_be_lying(heights_m[:, first], lowest_m=0.03, range_m=0.2)
    if floor_m is None and may_lie:
        return expected, ()
    if floor_m is None:  # They are not on their feet, so may be lying down or getting up.
        has_place = joints[:, J.PELVIS].any()
        keep = has_place and _may_be_lying(heights_m[:, first], lowest_m=_SUNK_M, range_m=0.7)
    else:  # Someone who stands has the file's origin in line with their body, or on their floor.
        may_lie &= bool(np.median(length(joints[:, J.PELVIS] * (_UPS[best] == 0))) > 0.3)
        keep = may_lie and abs(floor_m) > 0.1
    seen = axes[best].upper()
    if given or fixed or keep:
        return expected, (f"unless the person is lying down, the up axis is {seen}",)
    doubt = f"{seen} was taken as up; if the person is lying down, the up axis is {usual.upper()}"
    return axes[best], (doubt,) if may_lie else ()


def _likeliest(uprightness: Floats, heights_m: Floats, expected: int) -> int:
    """The axis along which the body is most upright and most nearly on a floor at zero."""
    lowest_m, pelvis_m = heights_m.min(2), heights_m[..., J.PELVIS]
    # One may be above the floor, but not inside it; and flesh keeps the pelvis off it.
    gap_m = np.maximum.reduce([0.7 * lowest_m, -2 * lowest_m, 3 * (0.1 - pelvis_m)]).mean(0)
    grounded = np.exp(-((gap_m / 0.2) ** 2))
    is_expected = np.arange(len(_UPS)) == expected
    return int(np.argmax(uprightness + grounded + 0.3 * is_expected * (1 + grounded)))


def _may_be_lying(heights_m: Floats, lowest_m: float, range_m: float) -> bool:
    """Whether [T, 22] are the heights of someone who lies on the floor, a bed or a bunk.

    The pelvis must be mostly above `lowest_m`, and rise and fall by less than `range_m`.
    """
    pelvis_m, chest_m = heights_m[:, J.PELVIS], heights_m[:, SHOULDERS].mean(1)
    supported = lowest_m < np.median(pelvis_m) < _BUNK_M and np.ptp(pelvis_m) < range_m
    return bool(supported and np.median(chest_m - pelvis_m) > -0.15)


def _floor_under_feet(heights_m: Floats) -> float | None:
    """The height at which a foot is flat for much of [T, 22]. Lying, people point their toes."""
    ankles_m, toes_m = heights_m[:, FEET[:2]], heights_m[:, FEET[2:]]
    floor_m = float(np.percentile(toes_m.min(1), 25))
    flat = (np.abs(toes_m - floor_m) < 0.08) & (np.abs(ankles_m - toes_m - 0.03) < 0.06)
    return floor_m if flat.any(1).mean() > 0.3 else None
