"""A take as rotations of a skeleton, which is what other tools want."""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.body import mannequin
from locate_core.body.poses import SmplPoses
from locate_core.body.skeleton import JOINT_COUNT, PARENTS, Joint
from locate_core.geometry import (
    forward_kinematics,
    offsets_of,
    rotate,
    rotation_vectors,
    swing,
    unit,
)
from locate_core.motion.formats.bvh import Bvh, euler_angles
from locate_core.motion.formats.hierarchy import Node
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import figure_for

NAMES = [joint.name.lower() for joint in Joint] + [
    f"{side}_{finger}{knuckle}"
    for side in ("left", "right")
    for finger in ("index", "middle", "pinky", "ring", "thumb")
    for knuckle in (1, 2, 3)
]
_RIGID_M = 1e-4  # a joint that strays less than this from its place needs no position of its own
_ORDER = (2, 0, 1)  # Z, X, Y, which every reader takes
_ROOT_ORDER = (1, 0, 2)  # heading outermost, so turning round never nears gimbal lock


@dataclass(frozen=True, eq=False)
class Armature:
    """Metres, Y up. At rest no joint is turned. The first is the root."""

    names: list[str]
    parents: Ints
    turns: Floats  # [T, J, 3, 3], relative to the parent
    offsets: Floats  # [T, J, 3], likewise
    fps: float

    @classmethod
    def from_world(
        cls, names: list[str], parents: Ints, turns: Floats, positions: Floats, fps: float
    ) -> "Armature":
        back = turns[:, parents].swapaxes(2, 3)
        back[:, 0] = np.eye(3)
        return cls(names, parents, back @ turns, rotate(back, offsets_of(positions, parents)), fps)

    def rest(self) -> tuple[Floats, list[int]]:
        """The joints' usual offsets [J, 3], and which joints leave theirs."""
        rest = np.median(self.offsets, axis=0)
        strays = np.abs(self.offsets - rest).max((0, 2)) > _RIGID_M
        rest[0], strays[0] = 0, True
        return rest, np.flatnonzero(strays).tolist()

    def bvh(self) -> Bvh:
        rest, moving = self.rest()
        nodes, columns, waiting = [], [], [(0, -1)]
        while waiting:
            joint, parent = waiting.pop()
            order = _ORDER if joint else _ROOT_ORDER
            channels = tuple(3 + axis for axis in order)
            if joint in moving:
                channels = (0, 1, 2, *channels)
                columns.append(self.offsets[:, joint])
            nodes.append(Node(self.names[joint], parent, tuple(rest[joint]), channels))
            columns.append(euler_angles(self.turns[:, joint].astype(float), order))
            children = np.flatnonzero(self.parents == joint)[::-1].tolist()
            waiting += [(child, len(nodes) - 1) for child in children]
            if not children:
                nodes.append(Node("", len(nodes) - 1, tuple(_tip(self.names[joint], rest[joint]))))
        return Bvh(nodes, np.concatenate(columns, axis=1), self.fps)


def _tip(name: str, offset: Floats) -> Floats:
    """The End Site that gives a last bone its length."""
    if name == "head":
        return np.array([0, 0.15, 0])
    return (
        np.array([0, 0, 0.06])
        if name.endswith("_foot")
        else 0.5 * offset + 1e-3 * unit(offset + 1e-9)
    )


def armature_of(motion: Motion) -> Armature:
    """SMPL-H's 52 joints, of which the first 22 are exactly where the take has them."""
    figure = figure_for(motion)
    body = figure.body
    held = np.broadcast_to(figure.held, (motion.frames, *figure.held.shape))
    turns = np.concatenate([figure.rotations, held], axis=1)
    offsets = np.tile(offsets_of(body.joints, body.parents), (motion.frames, 1, 1))
    offsets[:, 0] = figure.pelvis
    if not motion.smpl:
        world = forward_kinematics(figure.rotations, offsets[:, :JOINT_COUNT], PARENTS)[0]
        fitted = Armature.from_world(
            [], PARENTS, _aimed(world, motion.joints), motion.joints, motion.fps
        )
        turns[:, :JOINT_COUNT], offsets[:, :JOINT_COUNT] = fitted.turns, fitted.offsets
    return Armature(NAMES, body.parents, turns, offsets, motion.fps)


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


def smpl_poses(motion: Motion) -> SmplPoses:
    """A take's own or, if it has none, those that give a body of average size its pose."""
    if motion.smpl:
        return motion.smpl
    figure, body = figure_for(motion), mannequin()
    rotvecs = np.empty((motion.frames, len(NAMES), 3), np.float32)
    rotvecs[:, :JOINT_COUNT] = rotation_vectors(figure.rotations)
    rotvecs[:, JOINT_COUNT:] = rotation_vectors(figure.held)
    pelvis, growth = figure.pelvis.copy(), body.joints[0, 1] / figure.body.joints[0, 1]
    # Feet stay on the floor.
    pelvis[:, 1] = motion.floor_m + (pelvis[:, 1] - motion.floor_m) * growth
    face, still = np.zeros((motion.frames, 3, 3), np.float32), np.eye(3, dtype=np.float32)
    return SmplPoses(
        "smplh", rotvecs, face, pelvis - body.joints[0], still, np.zeros(16), "neutral"
    )
