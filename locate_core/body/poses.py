"""SMPL's pose parameters, and the joint positions that they give."""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import JOINT_COUNT, PARENTS, rest_joints
from locate_core.geometry import forward_kinematics, offsets_of, rotation_matrices

_BLOCK_FRAMES = 4096


@dataclass(frozen=True, eq=False)
class SmplPoses:
    """The parameters of a take that came as SMPL poses, for the user's own body files."""

    family: str  # "smpl", "smplh" or "smplx"
    rotvecs: Floats  # [T, 52, 3] in SMPL-H's order, in the file's own axes
    face: Floats  # [T, 3, 3]: SMPL-X's jaw and eyes
    trans: Floats  # [T, 3], in the file's own axes
    upright: Floats  # [3, 3], from the file's axes to Y up
    betas: Floats
    gender: str  # "female", "male" or "neutral"


def posed_joints(rotvecs: Floats, trans: Floats) -> Floats:
    """On the built-in skeleton, so proposals do not depend on which body files are at hand."""
    offsets = offsets_of(rest_joints(), PARENTS)
    joints = np.empty((len(rotvecs), JOINT_COUNT, 3), np.float32)
    for first in range(0, len(rotvecs), _BLOCK_FRAMES):
        block = slice(first, first + _BLOCK_FRAMES)
        turns = rotation_matrices(rotvecs[block, :JOINT_COUNT])
        joints[block] = forward_kinematics(turns, offsets, PARENTS)[1] + trans[block, None]
    return joints
