"""A body that acts out a take."""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.body import Body, Pose, mannequin
from locate_core.body.poses import SmplPoses
from locate_core.body.skeleton import HIPS, JOINT_COUNT
from locate_core.geometry import rotate, rotation_matrices
from locate_core.motion.cleanup.conventions import leg_length
from locate_core.motion.motion import Motion
from locate_core.motion.posing.solve import solve_rotations

_RELAXED_FINGER = 0.25  # radians of curl at each knuckle, for takes with no fingers


@dataclass(frozen=True, eq=False)
class Figure:
    """Only the frame on screen is skinned, so a long take costs little more than a short one."""

    body: Body
    rotations: Floats  # [T, J, 3, 3]; joints past J keep the pose in `held`
    held: Floats
    pelvis: Floats  # [T, 3]

    def pose(self, frame: int) -> Pose:
        return self.body.skin(
            np.concatenate([self.rotations[frame], self.held]), self.pelvis[frame]
        )


def body_for(motion: Motion) -> Body:
    """The mannequin, at the size of the take's legs."""
    if motion.smpl:
        return mannequin()
    return mannequin().scaled(leg_length(motion.joints) / leg_length(mannequin().joints[None]))


def figure_for(motion: Motion, licensed: Body | None = None) -> Figure:
    """On the mannequin, or on the `licensed` body shaped for this take's SMPL poses."""
    if motion.smpl:
        return _from_poses(motion.smpl, licensed or mannequin())
    body = body_for(motion)
    rotations = solve_rotations(motion, body.joints)
    above_hips = rotate(rotations[:, 0], body.joints[0] - body.joints[HIPS].mean(0))
    curl = np.zeros((2, 15, 3), np.float32)
    curl[:, :12, 2] = [[-_RELAXED_FINGER], [_RELAXED_FINGER]]
    fingers = rotation_matrices(curl.reshape(-1, 3))
    return Figure(body, rotations, fingers, motion.joints[:, HIPS].mean(1) + above_hips)


def _from_poses(smpl: SmplPoses, body: Body) -> Figure:
    trunk, fingers = np.split(smpl.rotvecs, [JOINT_COUNT], axis=1)
    parts = {24: [trunk], 52: [trunk, fingers], 55: [trunk, smpl.face, fingers]}[len(body.joints)]
    rotations = rotation_matrices(np.concatenate(parts, axis=1))
    rotations[:, 0] = smpl.upright @ rotations[:, 0]
    held = rotation_matrices(np.zeros((len(body.joints) - rotations.shape[1], 3), np.float32))
    return Figure(body, rotations, held, (smpl.trans + body.joints[0]) @ smpl.upright.T)
