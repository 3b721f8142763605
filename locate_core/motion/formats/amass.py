"""SMPL, SMPL-H and SMPL-X poses, as AMASS and Blender's SMPL-X add-on save them."""

import numpy as np

from locate_core.archive import Archive
from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.conventions import TO_Y_UP, Axis, up_axis
from locate_core.motion.geometry import forward_kinematics, offsets_of, rotation_matrices
from locate_core.motion.motion import Motion, SmplPoses, check_frames
from locate_core.motion.skeleton import JOINT_COUNT, PARENTS, rest_joints

_FAMILIES = {22: "smpl", 24: "smpl", 52: "smplh", 55: "smplx"}  # by their count of joints
_BLOCK_FRAMES = 20_000


def read(archive: Archive, fps: float, up: Axis | None) -> Motion:
    poses = _poses(archive)
    trans = archive.numbers("trans")
    if trans.shape != (len(poses), 3):
        raise InputError(f"'trans' must be [{len(poses)}, 3] like 'poses', not {list(trans.shape)}")
    check_frames(trans, "translation")

    family = _FAMILIES[poses.shape[1]]
    rotvecs, face = (
        np.zeros((len(poses), 52, 3), np.float32),
        np.zeros((len(poses), 3, 3), np.float32),
    )
    rotvecs[:, :JOINT_COUNT] = poses[:, :JOINT_COUNT]
    if family != "smpl":
        rotvecs[:, JOINT_COUNT:] = poses[:, -30:]
    if family == "smplx":
        face[:] = poses[:, JOINT_COUNT:25]

    joints = _joints(rotvecs) + trans[:, None]
    upright = TO_Y_UP[up or up_axis(joints, "z")]
    betas = archive.numbers("betas") if "betas" in archive.keys else np.zeros(1, np.float32)
    betas = np.atleast_2d(np.nan_to_num(betas))[:1].ravel()  # some tools repeat them each frame
    gender = {"f": "female", "m": "male"}.get(archive.word("gender")[:1], "neutral")
    return Motion(
        joints @ upright.T, fps, SmplPoses(family, rotvecs, face, trans, upright, betas, gender)
    )


def _poses(archive: Archive) -> Floats:
    """[T, J, 3]."""
    parts = ["poses"] if "poses" in archive.keys else ["root_orient", "pose_body"]
    arrays = [archive.numbers(key) for key in parts]
    for key, array in zip(parts, arrays, strict=True):
        if array.ndim < 2 or len(array) != len(arrays[0]):
            raise InputError(f"'{key}' must have a row for each frame")
        check_frames(array, "rotation")
    poses = np.concatenate([array.reshape(len(array), -1) for array in arrays], axis=1)
    if poses.shape[1] / 3 not in _FAMILIES:
        raise InputError(f"'poses' has {poses.shape[1]} values a frame; SMPL has 72, 156 or 165")
    return poses.reshape(len(poses), -1, 3)


def _joints(rotvecs: Floats) -> Floats:
    """On the built-in skeleton, so proposals do not depend on which body files are at hand."""
    offsets = offsets_of(rest_joints(), PARENTS)
    blocks = np.array_split(rotvecs[:, :JOINT_COUNT], len(rotvecs) // _BLOCK_FRAMES + 1)
    return np.concatenate(
        [forward_kinematics(rotation_matrices(block), offsets, PARENTS)[1] for block in blocks]
    )
