"""Joint rotations from joint positions, for takes that bring none that fit SMPL."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import HIPS, JOINT_COUNT
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import frame_from, rotate, rotation_matrices, swing, unit

_LEFT, _UP = np.eye(3, dtype=np.float32)[:2]
_SHRUG = 0.15  # how far a collar bone follows its arm
_CURL = np.zeros((2, 15, 3), np.float32)
_CURL[:, :12, 2] = [[-0.25], [0.25]]  # radians at each knuckle but the thumb's
RELAXED_HANDS = rotation_matrices(_CURL.reshape(-1, 3))  # for takes that have no fingers


def solve_turns(joints: Floats, rest: Floats) -> Floats:
    """World turns [T, 22, 3, 3] that give the `rest` skeleton the pose of `joints`."""
    world = np.empty((len(joints), JOINT_COUNT, 3, 3), np.float32)
    world[:, [J.PELVIS, J.SPINE1, J.SPINE2, J.SPINE3]] = _spine(joints) @ _inverse(
        _spine(rest[None])
    )
    chest = world[:, J.SPINE3]

    def follow(parent: Floats, start: int, end: int, share: float = 1) -> Floats:
        """The parent's rotation, swung to point the bone as in the take."""
        carried = unit(rotate(parent, rest[end] - rest[start]))
        aim = share * unit(joints[:, end] - joints[:, start]) + (1 - share) * carried
        return swing(carried, aim) @ parent

    def hinge(limb: list[int], parent: Floats, axis: Floats) -> Floats:
        """Turn both bones about one `axis`. A straight limb shows none, and takes its parent's."""
        bones, rest_bones = unit(np.diff(joints[:, limb], axis=1)), np.diff(rest[limb], axis=0)
        carried = rotate(follow(parent, limb[0], limb[1]), axis)
        seen = np.cross(bones[:, 0], bones[:, 1])
        # A limb does not bend backwards.
        seen *= np.clip(1.5 + 2 * (unit(seen) * carried).sum(-1), 0, 1)[:, None]
        normal = seen + 0.08 * carried
        world[:, limb[:2]] = frame_from(bones, normal[:, None]) @ _inverse(
            frame_from(rest_bones, axis)
        )
        return world[:, limb[1]]

    # Rigs put the head joint anywhere from nape to brow, so the neck takes only part of its lean.
    world[:, J.NECK] = world[:, J.HEAD] = follow(chest, J.NECK, J.HEAD, 0.7)
    for side, sign in enumerate((1, -1)):
        hip, knee, ankle, foot = np.add([J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, J.LEFT_FOOT], side)
        shin = hinge([hip, knee, ankle], world[:, J.PELVIS], _LEFT)
        world[:, ankle] = world[:, foot] = follow(shin, ankle, foot)
        collar, shoulder, elbow, wrist = np.add(
            [J.LEFT_COLLAR, J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_WRIST], side
        )
        world[:, collar] = follow(chest, shoulder, elbow, _SHRUG)
        world[:, wrist] = hinge([shoulder, elbow, wrist], chest, -sign * _UP)
    return world


def _spine(joints: Floats) -> Floats:
    """[T, 4, 3, 3]: frames that pass from the hips' to the shoulders' on the way up."""
    hips = joints[:, HIPS].mean(1)
    lower = unit(joints[:, J.SPINE2] - hips)
    upper = unit(joints[:, J.NECK] - joints[:, J.SPINE2])
    hip_line = unit(joints[:, J.LEFT_HIP] - joints[:, J.RIGHT_HIP])
    shoulder_line = unit(joints[:, J.LEFT_SHOULDER] - joints[:, J.RIGHT_SHOULDER])
    bend, twist = np.array([[0, 0, 0.6, 1], [0, 0.3, 0.7, 1]], np.float32)[..., None]
    across = hip_line[:, None] * (1 - twist) + shoulder_line[:, None] * twist
    up = lower[:, None] * (1 - bend) + upper[:, None] * bend
    # The pelvis keeps its hips exactly; above it, the spine's direction comes first.
    return np.concatenate(
        [frame_from(across[:, :1], up[:, :1]), frame_from(up[:, 1:], across[:, 1:])], 1
    )


def _inverse(rotations: Floats) -> Floats:
    return rotations.swapaxes(-1, -2)
