"""The built-in body as a character: at its own size, or fitted to a take's skeleton."""

from functools import cache

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.body import Body, mannequin
from locate_core.body.poses import SmplPoses
from locate_core.body.skeleton import BONE_NAMES, HIPS, JOINT_COUNT, PARENTS, SHOULDERS, TRUNK
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import (
    forward_kinematics,
    local_pose,
    offsets_of,
    rotation_vectors,
    swing,
)
from locate_core.motion.animation.animation import Animation
from locate_core.motion.animation.character import Character
from locate_core.motion.formats.model import Model
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import body_for, figure_for
from locate_core.motion.posing.turns import bone_turns
from locate_core.motion.rigs.mapped import MappedRig
from locate_core.motion.rigs.rig import Origin, Replay, Rig

_UPPER_BODY = [*TRUNK, J.LEFT_COLLAR, J.RIGHT_COLLAR, J.NECK, J.HEAD]


@cache
def standard_mannequin() -> Character:
    body = mannequin()
    return _character(_fitted(body, offsets_of(body.joints, body.parents)))


def on_fitted_mannequin(motion: Motion, floor_m: float) -> Animation:
    """SMPL-H's 52 joints, of which the first 22 are exactly where the take has them."""
    body, world = body_for(motion), bone_turns(motion).astype(float)
    offsets = body.offsets(motion.joints[:, 0]).astype(float)
    if not motion.smpl:
        world[:, :JOINT_COUNT] = _aimed(world[:, :JOINT_COUNT], motion.joints)
        offsets[:, :JOINT_COUNT] = local_pose(world[:, :JOINT_COUNT], motion.joints, PARENTS)[1]
    turns = local_pose(world, offsets, body.parents)[0]
    character = _character(_fitted(body, np.median(offsets, axis=0)))
    return Animation(character, turns, offsets, motion.fps, floor_m)


def smpl_poses(motion: Motion) -> SmplPoses:
    """A take's own or, if it has none, those that give a body of average size its pose."""
    if motion.smpl:
        return motion.smpl
    figure, body = figure_for(motion), mannequin()
    rotations, offsets = figure.animate(np.arange(motion.frames))
    pelvis, growth = offsets[:, 0], body.joints[0, 1] / figure.body.joints[0, 1]
    pelvis[:, 1] = motion.floor_m + (pelvis[:, 1] - motion.floor_m) * growth  # Feet stay down.
    face, still = np.zeros((motion.frames, 3, 3), np.float32), np.eye(3, dtype=np.float32)
    rotvecs = rotation_vectors(rotations)
    return SmplPoses(
        "smplh", rotvecs, face, pelvis - body.joints[0], still, np.zeros(16), "neutral"
    )


def _character(body: Body) -> Character:
    still, offsets = (
        np.tile(np.eye(3), (len(body.joints), 1, 1)),
        offsets_of(body.joints, body.parents),
    )
    rig = Rig(
        BONE_NAMES,
        body.parents,
        still,
        offsets,
        Replay(still[None], offsets[None]),
        1,
        30,
        metres_per_unit=1,
        origins=[Origin(joint) for joint in range(len(body.joints))],
    )
    return Character(
        MappedRig(rig, {joint: int(joint) for joint in J}, np.eye(3)), Model(rig, body)
    )


def _aimed(world: Floats, joints: Floats) -> Floats:
    """The `world` turns, put right so that they carry each joint's children as nearly as can be.

    What is left over becomes position channels, and a take from a rigid skeleton leaves nothing.
    """
    aimed = world.copy()
    for joint in np.unique(PARENTS[1:]):
        turns, bones = world[:, joint], joints[:, joint == PARENTS] - joints[:, joint, None]
        carried = np.median(bones @ turns, axis=0) @ turns.swapaxes(1, 2)  # [T, children, 3]
        if bones.shape[1] == 1:
            aimed[:, joint] = swing(carried[:, 0], bones[:, 0]) @ turns
            continue
        left, _, right = np.linalg.svd(bones.swapaxes(1, 2) @ carried + 1e-8 * np.eye(3))  # Kabsch
        left[..., 2] *= np.linalg.det(left @ right)[:, None]
        aimed[:, joint] = left @ right @ turns
    return aimed


def _fitted(body: Body, offsets: Floats) -> Body:
    """The body standing on the floor, stretched to a skeleton with those `offsets`."""
    still = np.broadcast_to(np.eye(3), (len(offsets), 3, 3))
    joints = forward_kinematics(still, offsets.astype(float), body.parents)[1]
    joints += (body.joints - joints)[HIPS].mean(0)
    shifts = joints - body.joints
    # Where a rig puts the trunk's joints is convention, not shape: the flesh follows the shoulders.
    heights = [body.joints[group, 1].mean() for group in (HIPS, SHOULDERS)]
    shares = np.interp(body.joints[_UPPER_BODY, 1], heights, [0, 1])
    shifts[_UPPER_BODY] = shares[:, None] * shifts[SHOULDERS].mean(0)
    vertices = body.vertices + body.weights @ shifts
    widening = [
        np.ptp(joints[group, 0]) / np.ptp(body.joints[group, 0]) - 1 for group in (HIPS, SHOULDERS)
    ]
    x, y, _ = body.vertices.T
    # Half way to the rig's width: none of it sinks the arms in the chest, and all of it starves.
    vertices[:, 0] += (
        x / 2 * np.interp(y, heights, widening) * body.weights[:, _UPPER_BODY[:-2]].sum(1)
    )
    lift = np.array([0, -vertices[:, 1].min(), 0])
    return Body(vertices + lift, body.faces, joints + lift, body.parents, body.weights)
