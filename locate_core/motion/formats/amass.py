"""SMPL, SMPL-H and SMPL-X poses, as AMASS, Blender's add-on and the smplx package name them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from locate_core.archive import Archive
from locate_core.arrays import Floats, all_finite, non_finite_rows
from locate_core.body.poses import SmplPoses, posed_joints
from locate_core.body.skeleton import JOINT_COUNT, rest_joints
from locate_core.errors import InputError
from locate_core.files import replacing
from locate_core.geometry import (
    orthonormal,
    rotation_matrices,
    rotation_vectors,
)
from locate_core.motion.cleanup.conventions import TO_Y_UP, Axis, choose_up
from locate_core.motion.cleanup.gaps import Gaps, bridge, gap_doubts, ranges
from locate_core.motion.cleanup.sanity import body_doubts
from locate_core.motion.limits import check_rate, check_size
from locate_core.motion.motion import Motion

_FAMILIES = {22: "smpl", 24: "smpl", 52: "smplh", 55: "smplx"}  # by their count of joints
_MAX_BETAS = 400
# The arrays that hold a pose between them, under the one that tells the layout.
POSE_KEYS = {
    "poses": ("poses",),
    "pose_body": ("root_orient", "pose_body"),
    "body_pose": ("global_orient", "body_pose"),
}
_TRANSLATION_KEYS = ("trans", "transl")


def read(archive: Archive, fps: float, up: Axis | None) -> Motion:
    poses = _poses(archive)
    key = next((key for key in _TRANSLATION_KEYS if key in archive.keys), None)
    trans = archive.numbers(key) if key else np.zeros((len(poses), 3), np.float32)
    if trans.shape != (len(poses), 3):
        raise InputError(
            f"'{key}' must be [{len(poses)}, 3] like the poses, not {list(trans.shape)}"
        )
    betas = archive.numbers("betas") if "betas" in archive.keys else np.zeros(1)
    gender = {"f": "female", "m": "male"}.get(archive.word("gender")[:1], "neutral")
    usual_up: Axis = "y" if "body_pose" in archive.keys else "z"  # the body model's, or AMASS's
    motion = from_poses(poses, trans, fps, betas=betas, gender=gender, up=up, usual_up=usual_up)
    if key:
        return motion
    return replace(motion, doubts=(*motion.doubts, "it has no 'trans', so the body stays in place"))


def from_poses(
    poses: Floats,
    trans: Floats,
    fps: float,
    *,
    betas: Floats,
    gender: str,
    up: Axis | None,
    usual_up: Axis,
    fixed_up: bool = False,
) -> Motion:
    """`poses` [T, J, 3] are in the order of the SMPL family that has J joints."""
    if not len(poses):
        raise InputError("has no frames")
    check_rate(fps)
    gaps = _bridge(poses, trans)
    family = _FAMILIES[poses.shape[1]]
    rotvecs, face = (np.zeros((len(poses), count, 3), np.float32) for count in (52, 3))
    rotvecs[:, :JOINT_COUNT] = poses[:, :JOINT_COUNT]
    if family != "smpl":
        rotvecs[:, JOINT_COUNT:] = poses[:, -30:]
    if family == "smplx":
        face[:] = poses[:, JOINT_COUNT:25]

    joints = posed_joints(rotvecs, trans)
    up, up_doubts = choose_up(joints, usual_up, up, fixed=fixed_up)
    upright = TO_Y_UP[up]
    joints = (joints.reshape(-1, 3) @ upright.T).reshape(joints.shape)
    betas = np.atleast_2d(betas)[:1].ravel()[:_MAX_BETAS]  # some tools repeat them each frame
    betas = np.where(np.abs(betas) < 100, betas, 0).astype(np.float32)
    smpl = SmplPoses(family, rotvecs, face, trans, upright, betas, gender)
    doubts = up_doubts + body_doubts(joints) + gap_doubts(gaps, fps)
    return Motion(joints, fps, smpl, gaps=gaps, doubts=doubts)


def _poses(archive: Archive) -> Floats:
    """[T, J, 3]."""
    parts = next(keys for telling, keys in POSE_KEYS.items() if telling in archive.keys)
    arrays: list[Floats] = []
    for key in parts:
        array = archive.numbers(key)
        if array.ndim < 2 or (arrays and len(array) != len(arrays[0])):
            raise InputError(f"'{key}' must have a row for each frame")
        if not len(array):
            raise InputError("has no frames")
        check_size(len(array), 165)
        arrays.append(_as_rotation_vectors(array).reshape(len(array), -1))
    poses = np.concatenate(arrays, axis=1) if len(arrays) > 1 else arrays[0]
    if poses.shape[1] / 3 not in _FAMILIES:
        raise InputError(
            f"'{parts[-1]}' has {poses.shape[1]} values a frame; SMPL has 72, 156 or 165"
        )
    return poses.reshape(len(poses), -1, 3)


def _as_rotation_vectors(array: Floats) -> Floats:
    """Pose estimators often save matrices, [T, J, 3, 3]."""
    if array.ndim < 3 or array.shape[-2:] != (3, 3):
        return array
    matrices = array.reshape(-1, 3, 3)
    vectors, known = np.full((len(matrices), 3), np.nan, np.float32), ~non_finite_rows(matrices)
    vectors[known] = rotation_vectors(orthonormal(matrices[known]))
    return vectors.reshape(array.shape[:-1])


def _bridge(poses: Floats, trans: Floats) -> Gaps:
    """In place. Rotation vectors flip at half a turn, so it is matrices that are blended."""
    if all_finite(poses) and all_finite(trans):
        return ()
    gaps = ranges(non_finite_rows(poses) | non_finite_rows(trans))
    trans[:] = bridge(trans, non_finite_rows(trans))
    for rotvecs in poses.swapaxes(0, 1):
        if (lost := non_finite_rows(rotvecs)).any():
            rotvecs[lost] = rotation_vectors(
                orthonormal(bridge(rotation_matrices(rotvecs), lost)[lost])
            )
    return gaps


def write(path: Path, smpl: SmplPoses, fps: float) -> None:
    """With Z up. An SMPL-X take stays one, since its betas fit no other body."""
    to_z_up = TO_Y_UP["z"].T @ smpl.upright
    rotvecs, pelvis = smpl.rotvecs.astype(float), rest_joints()[0]
    if not np.array_equal(to_z_up, np.eye(3)):
        rotvecs[:, 0] = rotation_vectors(to_z_up @ rotation_matrices(rotvecs[:, 0]))
    arrays: dict[str, Any] = {"mocap_framerate": fps, "dmpls": np.zeros((len(rotvecs), 8))}
    if smpl.family == "smplx":
        rotvecs = np.concatenate([rotvecs[:, :JOINT_COUNT], smpl.face, rotvecs[:, JOINT_COUNT:]], 1)
        arrays = {"mocap_frame_rate": fps, "surface_model_type": "smplx"}
    with replacing(path) as stream:
        np.savez(
            stream,
            poses=rotvecs.reshape(len(rotvecs), -1),
            trans=(smpl.trans.astype(float) + pelvis) @ to_z_up.T - pelvis,
            betas=np.pad(smpl.betas.astype(float), (0, max(16 - len(smpl.betas), 0))),
            gender=smpl.gender,
            **arrays,
        )
