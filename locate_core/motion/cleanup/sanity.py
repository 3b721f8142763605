"""Signs that a take was read wrongly, whatever its format."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import ARMS, LEGS
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import cross, length, unit
from locate_core.motion.cleanup.conventions import sample

# Thighs, shins, feet, upper arms, forearms and the line of the hips.
_FROM, _TO = np.transpose(
    [
        *[(leg[n], leg[n + 1]) for n in range(3) for leg in LEGS],
        *[(arm[n], arm[n + 1]) for n in range(2) for arm in ARMS],
        (J.RIGHT_HIP, J.LEFT_HIP),
    ]
)
_LIMB_BONES = [0, 1, 2, 3, 6, 7, 8, 9]
_BONES = np.eye(len(J), dtype=np.float32)[_TO] - np.eye(len(J), dtype=np.float32)[_FROM]
STRETCHED = "its limbs stretch or differ in length, so the joints may be in the wrong order"


def handedness(joints: Floats) -> float:
    """Above 0 if knees bend backwards and toes point forwards, as they do when left is left."""
    return _handedness(unit(_BONES @ joints))


def _handedness(directions: Floats) -> float:
    shins, bends = directions[:, 2:4], directions[:, 0:2] + 0.5 * directions[:, 4:6]
    return float(np.einsum("tsi,ti->", cross(bends, shins), directions[:, 10])) / (2 * len(shins))


def body_doubts(joints: Floats) -> tuple[str, ...]:
    """`joints` [T, 22, 3] are in metres, with Y up."""
    bones = _BONES @ sample(joints, 24)
    sizes = length(bones) + 1e-9
    limbs = sizes[:, _LIMB_BONES]
    usual = limbs.sum(0) / len(limbs)
    sides = usual[::2] / usual[1::2]
    if (
        np.abs(limbs / usual - 1).sum() > 0.15 * limbs.size
        or not 0.7 < sides.min() <= sides.max() < 1.4
    ):
        return (STRETCHED,)
    if _handedness(bones / sizes[..., None]) < -0.1:
        return ("its knees bend forwards, so the file may be mirrored",)
    return ()
