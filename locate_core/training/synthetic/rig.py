"""The controls that an animator keys. A pose is a vector with one number for each channel.

Scripts are written for the left side, with x to the left, y up and z forward; `mirror` gives the
right. For a limb, x points outward. Angles are in degrees.
"""

import numpy as np

from locate_core.arrays import Floats

# A pair lists the acting side, then the other.
HANDS = np.array([[0, 1, 2], [3, 4, 5]])  # wrists, from the shoulder, in arm lengths
FEET = np.array([[6, 7, 8], [9, 10, 11]])  # ankles, from where they stand, in metres
HIPS = np.array([12, 13, 14])  # from where they are when standing, in metres
PELVIS = np.array([15, 16, 17])  # turns the whole body: forward, to the side, about the vertical
TRUNK = np.array([18, 19, 20])  # the same three, along the spine
HEAD = np.array([21, 22, 23])  # the same three, at the neck
ELBOWS = np.array([24, 25])  # swivel outward
KNEES = np.array([26, 27])  # swivel outward
HEELS = np.array([28, 29])  # rise about the toes
CARRIED = np.array([30, 31])  # 1: a hand's axes tilt with the chest; 0: they stay upright
SHRUG = 32  # lifts the collarbones
AIR = 33  # lifts the whole body, in metres
STRAIGHT = 34  # 1: hands swing in arcs about the shoulder; 0: they take the shortest way
CHANNEL_COUNT = 35

CONTROLS: dict[str, list[int]] = {
    name: np.ravel(channels).tolist()
    for name, channels in {
        "hand": HANDS[0],
        "off": HANDS[1],
        "both": HANDS,
        "grip": HANDS,  # both hands on one thing, placed from the middle of the chest
        "foot": FEET[0],
        "prop": FEET[1],
        "feet": FEET,
        "hips": HIPS,
        "trunk": TRUNK,
        "head": HEAD,
        "elbow": ELBOWS[0],
        "elbows": ELBOWS,
        "knee": KNEES[0],
        "knees": KNEES,
        "heel": HEELS[0],
        "heels": HEELS,
        "carried": CARRIED,
        "shrug": SHRUG,
        "air": AIR,
        "straight": STRAIGHT,
        **dict(zip(("tilt", "roll", "pivot"), PELVIS, strict=True)),
        **dict(zip(("bend", "lean", "twist"), TRUNK, strict=True)),
        **dict(zip(("nod", "cock", "look"), HEAD, strict=True)),
    }.items()
}

_SWAPPED = np.arange(CHANNEL_COUNT)
for _pair in (HANDS, FEET, ELBOWS, KNEES, HEELS, CARRIED):
    _SWAPPED[_pair] = _pair[::-1]
_SIGNS = np.ones(CHANNEL_COUNT)
_SIGNS[[HIPS[0], *PELVIS[1:], *TRUNK[1:], *HEAD[1:]]] = -1


def mirror(poses: Floats) -> Floats:
    """[..., channels]: the same poses, done with the other side of the body."""
    return poses[..., _SWAPPED] * _SIGNS


def per_channel(**values: float | tuple[float, ...]) -> Floats:
    """[channels]: the given values of controls, and zero elsewhere."""
    vector = np.zeros(CHANNEL_COUNT)
    for control, value in values.items():
        vector[CONTROLS[control]] = np.resize(value, len(CONTROLS[control]))
    return vector
