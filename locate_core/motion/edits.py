"""Retiming and mirroring a take, with its rotations kept in step with its joints."""

from dataclasses import replace

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.poses import SmplPoses, posed_joints
from locate_core.body.skeleton import MIRRORED, MIRRORED_BONES, rest_joints
from locate_core.geometry import orthonormal, rotation_matrices, rotation_vectors
from locate_core.motion.motion import Motion
from locate_core.motion.posing.turns import bone_turns, has_rotations
from locate_core.motion.resample import frames_around, interpolate

_FLIP = np.array([-1, 1, 1], np.float32)


def sampled(motion: Motion, places: Floats, fps: float) -> Motion:
    """The take at the fractional frames `places`, to be played at `fps`."""
    if smpl := motion.smpl:
        rotvecs, face = (_blend(part, places) for part in (smpl.rotvecs, smpl.face))
        return _posed(
            replace(smpl, rotvecs=rotvecs, face=face, trans=interpolate(smpl.trans, places)), fps
        )
    turns = None
    if has_rotations(motion):
        frames, among = frames_around(places)
        turns = orthonormal(interpolate(bone_turns(motion, frames), among))
    return Motion(interpolate(motion.joints, places), fps, turns=turns)


def mirrored(motion: Motion) -> Motion:
    """Left for right, across the plane X = 0."""
    if smpl := motion.smpl:
        flip = smpl.upright.T * _FLIP @ smpl.upright  # in the file's own axes
        rotvecs = smpl.rotvecs[:, MIRRORED_BONES] * -_FLIP
        face = smpl.face[:, [0, 2, 1]] * -_FLIP
        rotvecs[:, 0] = rotation_vectors(flip @ rotation_matrices(smpl.rotvecs[:, 0]) * _FLIP)
        trans = (smpl.trans + rest_joints()[0]) @ flip - rest_joints()[0]
        return _posed(replace(smpl, rotvecs=rotvecs, face=face, trans=trans), motion.fps)
    turns = None
    if has_rotations(motion):
        turns = reflected(bone_turns(motion)[:, MIRRORED_BONES])
    return Motion(motion.joints[:, MIRRORED] * _FLIP, motion.fps, turns=turns)


def reflected(turns: Floats) -> Floats:
    """World turns [..., 3, 3] as seen across the plane X = 0."""
    return turns * _FLIP * _FLIP[:, None]


def _blend(rotvecs: Floats, places: Floats) -> Floats:
    """Whole frames keep their very values."""
    before = places.astype(int)
    blended, between = rotvecs[before], np.flatnonzero(places > before)
    share = (places - before)[between, None, None].astype(np.float32)
    for joint in range(rotvecs.shape[1]):
        low, high = (rotation_matrices(rotvecs[before[between] + n, joint]) for n in (0, 1))
        blended[between, joint] = rotation_vectors(orthonormal(low + (high - low) * share))
    return blended


def _posed(smpl: SmplPoses, fps: float) -> Motion:
    return Motion(posed_joints(smpl.rotvecs, smpl.trans) @ smpl.upright.T, fps, smpl)
