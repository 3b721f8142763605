"""Any tool's skeleton with its animation, and how that becomes a Motion."""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.motion.conventions import TO_Y_UP, Axis, metres_per_unit, sample, up_axis
from locate_core.motion.cuts import find_cuts
from locate_core.motion.geometry import forward_kinematics, frame_from, length, swing
from locate_core.motion.humanoid import Humanoid, find_humanoid
from locate_core.motion.motion import Motion
from locate_core.motion.skeleton import JOINT_COUNT
from locate_core.motion.skeleton import Joint as J

_SPINE_SHARES = (0.24, 0.50, 0.63)  # of the way from pelvis to neck, as on SMPL
_ARM_RESTS = np.array([[1.0, 0, 0], [-1.0, 0, 0]])


@dataclass(frozen=True, eq=False)
class Rig:
    """Nodes in the file's own units and axes. Parents come before their children."""

    names: list[str]  # "" for the tip of a chain
    parents: Ints
    rest_offsets: Floats  # [N, 3]
    offsets: Floats  # [T, N, 3]
    rotations: Floats  # [T, N, 3, 3], relative to the parent


def retarget(rig: Rig, fps: float, up: Axis | None) -> Motion:
    rotations, positions = forward_kinematics(rig.rotations, rig.offsets, rig.parents)
    humanoid = find_humanoid(rig.names, rig.parents, sample(positions))
    joints = _smpl_joints(humanoid, positions)
    joints *= metres_per_unit(joints)
    extremities = _extremities(rig, humanoid, rotations)
    if 1 in find_cuts(joints[:8]):  # Some exporters put a calibration pose before the take.
        joints[0], extremities[0] = joints[1], extremities[1]
    upright = TO_Y_UP[up or up_axis(joints, "y")]
    return Motion(joints @ upright.T, fps, extremities=upright @ extremities)


def _smpl_joints(humanoid: Humanoid, positions: Floats) -> Floats:
    joints = np.zeros((len(positions), JOINT_COUNT, 3), np.float32)
    joints[:, list(humanoid.nodes)] = positions[:, list(humanoid.nodes.values())]
    spine = positions[:, humanoid.spine]
    distance = np.r_[0, length(np.diff(sample(spine), axis=1)).mean(0).cumsum()]
    for joint, share in zip((J.SPINE1, J.SPINE2, J.SPINE3), _SPINE_SHARES, strict=True):
        blend = [np.interp(share * distance[-1], distance, row) for row in np.eye(len(distance))]
        joints[:, joint] = np.array(blend, np.float32) @ spine
    for collar, shoulder in ((J.LEFT_COLLAR, J.LEFT_SHOULDER), (J.RIGHT_COLLAR, J.RIGHT_SHOULDER)):
        joints[:, collar] = np.array([0.4, 0.45, 0.15]) @ joints[:, [shoulder, J.NECK, J.SPINE3]]
    return joints


def _extremities(rig: Rig, humanoid: Humanoid, rotations: Floats) -> Floats:
    """The turn of head and hands from a T-pose facing +Z, which positions alone cannot give."""
    still = np.broadcast_to(np.eye(3), rotations.shape[1:])
    rest = forward_kinematics(still, rig.rest_offsets, rig.parents)[1]
    at = {joint: rest[node] for joint, node in humanoid.nodes.items()}
    facing = frame_from(at[J.LEFT_HIP] - at[J.RIGHT_HIP], at[J.NECK] - at[J.PELVIS])
    forearms = np.array(
        [at[J.LEFT_WRIST] - at[J.LEFT_ELBOW], at[J.RIGHT_WRIST] - at[J.RIGHT_ELBOW]]
    )
    to_rest = np.concatenate([facing[None], facing @ swing(_ARM_RESTS, forearms @ facing)])
    nodes = [humanoid.nodes[joint] for joint in (J.HEAD, J.LEFT_WRIST, J.RIGHT_WRIST)]
    return rotations[:, nodes] @ to_rest.astype(np.float32)
