"""A take as turns of the body's 52 joints from a T-pose, from the best that its file offers."""

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.body import mannequin
from locate_core.body.skeleton import BONE_COUNT, JOINT_COUNT
from locate_core.geometry import forward_kinematics, rotation_matrices
from locate_core.motion.motion import Motion
from locate_core.motion.posing.solve import RELAXED_HANDS, solve_turns


def has_rotations(motion: Motion) -> bool:
    """Whether it knows more than its joints' positions tell: twist, head, hands and fingers."""
    skeleton = motion.skeleton
    return bool(motion.smpl or motion.turns is not None or (skeleton and skeleton.is_articulated))


def bone_turns(motion: Motion, frames: Ints | None = None) -> Floats:
    """[T, 52, 3, 3] in the world, at `frames` or at all."""
    frames, body = np.arange(motion.frames) if frames is None else frames, mannequin()
    if motion.turns is not None:
        return motion.turns[frames]
    if motion.smpl:
        local = rotation_matrices(motion.smpl.rotvecs[frames])
        return motion.smpl.upright @ forward_kinematics(local, body.joints, body.parents)[0]
    if motion.skeleton and motion.skeleton.is_articulated:
        return motion.skeleton.turns(frames)
    turns = np.empty((len(frames), BONE_COUNT, 3, 3), np.float32)
    turns[:, :JOINT_COUNT] = solve_turns(motion.joints[frames], body.joints)
    for joint, curl in enumerate(RELAXED_HANDS, JOINT_COUNT):
        turns[:, joint] = turns[:, body.parents[joint]] @ curl
    return turns
