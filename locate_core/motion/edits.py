"""Retiming, mirroring and pinning a take, with its poses kept in step with its joints."""

from dataclasses import replace

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.poses import SmplPoses, posed_joints
from locate_core.body.skeleton import MIRRORED, rest_joints
from locate_core.geometry import orthonormal, rotation_matrices, rotation_vectors
from locate_core.motion.motion import Motion
from locate_core.motion.resample import interpolate

_FLIP = np.array([-1, 1, 1], np.float32)
_LEVEL = np.array([1, 0, 1], np.float32)
_MIRRORED_WITH_FINGERS = np.r_[MIRRORED, 37:52, 22:37]


def sampled(motion: Motion, places: Floats, fps: float) -> Motion:
    """The take at the fractional frames `places`, to be played at `fps`."""
    smpl, extremities = motion.smpl, motion.extremities
    if smpl:
        rotvecs, face = (_blend(part, places) for part in (smpl.rotvecs, smpl.face))
        return _posed(
            replace(smpl, rotvecs=rotvecs, face=face, trans=interpolate(smpl.trans, places)), fps
        )
    if extremities is not None:
        extremities = orthonormal(interpolate(extremities, places))
    return Motion(interpolate(motion.joints, places), fps, extremities=extremities)


def mirrored(motion: Motion) -> Motion:
    """Left for right, across the plane X = 0."""
    smpl, extremities = motion.smpl, motion.extremities
    if smpl:
        flip = smpl.upright.T * _FLIP @ smpl.upright  # in the file's own axes
        rotvecs = smpl.rotvecs[:, _MIRRORED_WITH_FINGERS] * -_FLIP
        face = smpl.face[:, [0, 2, 1]] * -_FLIP
        rotvecs[:, 0] = rotation_vectors(flip @ rotation_matrices(smpl.rotvecs[:, 0]) * _FLIP)
        trans = (smpl.trans + rest_joints()[0]) @ flip - rest_joints()[0]
        return _posed(replace(smpl, rotvecs=rotvecs, face=face, trans=trans), motion.fps)
    if extremities is not None:
        extremities = extremities[:, [0, 2, 1]] * _FLIP * _FLIP[:, None]
    return Motion(motion.joints[:, MIRRORED] * _FLIP, motion.fps, extremities=extremities)


def in_place(motion: Motion) -> Motion:
    """With the pelvis held above the origin. It still rises, falls and turns."""
    travel, smpl = motion.joints[:, 0] * _LEVEL, motion.smpl
    if smpl:
        return _posed(replace(smpl, trans=smpl.trans - travel @ smpl.upright), motion.fps)
    return Motion(motion.joints - travel[:, None], motion.fps, extremities=motion.extremities)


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
