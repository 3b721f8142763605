"""Signs that a take was read wrongly, whatever its format."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.motion.conventions import sample
from locate_core.motion.geometry import length, unit
from locate_core.motion.skeleton import ARMS, LEGS
from locate_core.motion.skeleton import Joint as J

# Thighs, shins, feet, upper arms, forearms, the line of the hips and the trunk.
_FROM, _TO = np.transpose(
    [
        *[(leg[n], leg[n + 1]) for n in range(3) for leg in LEGS],
        *[(arm[n], arm[n + 1]) for n in range(2) for arm in ARMS],
        (J.RIGHT_HIP, J.LEFT_HIP),
        (J.PELVIS, J.NECK),
    ]
)
_LIMB_BONES = [0, 1, 2, 3, 6, 7, 8, 9]


def handedness(joints: Floats) -> float:
    """Above 0 if knees bend backwards and toes point forwards, as they do when left is left."""
    bones = unit(joints[:, _TO] - joints[:, _FROM])
    hinges = np.cross(bones[:, 2:4], 0.5 * bones[:, 4:6] + bones[:, 0:2])
    return -float(np.einsum("tsi,ti->", hinges, bones[:, 10])) / (2 * len(joints))


def body_doubts(joints: Floats) -> tuple[str, ...]:
    """`joints` [T, 22, 3] are in metres, with Y up."""
    joints = sample(joints, 24)
    bones = joints[:, _TO] - joints[:, _FROM]
    sizes = length(bones) + 1e-9
    limbs = sizes[:, _LIMB_BONES]
    usual = limbs.sum(0) / len(limbs)
    if np.abs(limbs / usual - 1).mean() > 0.15 or usual.max() > 5 * usual.min():
        return ("its limbs stretch or differ in length, so the joints may be in the wrong order",)
    doubts = []
    if handedness(joints) < -0.1:
        doubts.append("its knees bend forwards, so the file may be mirrored")
    if (bones[:, 11, 1] / sizes[:, 11]).max() < 0.5:
        doubts.append("the body is never upright, so the up axis may be wrong")
    return tuple(doubts)
