"""A rig whose human has been found, and its bones' turns in the built-in body's terms.

A node's *delta* is its turn away from the rig's rest pose, in world axes. Its delta times its rest
frame is its turn away from the body's T-pose, which means the same on every rig.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.body import mannequin
from locate_core.body.skeleton import (
    ARMS,
    BONE_COUNT,
    FINGERS,
    JOINT_COUNT,
    LEGS,
    LIMBS,
    TRUNK,
    finger_joint,
    rest_joints,
)
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import inverse, length, orthonormal, rotate, unit
from locate_core.motion.posing.solve import RELAXED_HANDS, solve_turns
from locate_core.motion.rigs import tpose
from locate_core.motion.rigs.fingers import find_fingers
from locate_core.motion.rigs.rig import Rig

_SPINE_SHARES = (0.24, 0.50, 0.63)  # of the way from pelvis to neck, as on SMPL
_FOLLOWS = np.cos(np.radians(15))  # how nearly a limb must point where its rotation says
_STAND_INS = ("middle", "ring", "index", "pinky")  # for fingers that a rig lacks, best first


@dataclass(frozen=True, eq=False)
class MappedRig:
    rig: Rig
    nodes: dict[J, int]  # for KEY_JOINTS at least; the ankle stands in for missing toes
    to_world: Floats  # [3, 3], from the rig's axes and units to metres with Y up
    first_frame: int = 0  # 1 if a calibration pose comes before the take

    @cached_property
    def axes(self) -> Floats:
        return unit(self.to_world)

    @cached_property
    def hub(self) -> int | None:
        """The lowest node that carries the whole body: usually the pelvis."""
        return self.rig.common_ancestor(list(self.nodes.values()))

    @cached_property
    def trunk(self) -> list[int]:
        """The pelvis, and then the spine up to the node that carries neck and arms."""
        rig, pelvis = self.rig, self.nodes[J.PELVIS]
        carried = [self.nodes[J.LEFT_SHOULDER], self.nodes[J.RIGHT_SHOULDER], self.nodes[J.NECK]]
        above = rig.lineage[carried].all(0) & ~rig.lineage[pelvis]
        return [pelvis, *(n for n in np.flatnonzero(above).tolist() if n != self.nodes[J.NECK])]

    @cached_property
    def fingers(self) -> dict[int, list[int]]:
        """For each of the body's finger joints that the rig has: its node, and those beyond it."""
        return {
            finger_joint(side, finger, knuckle): chain[knuckle:]
            for side, (_, _, wrist) in enumerate(ARMS)
            for finger, chain in find_fingers(self.rig, self.nodes[wrist]).items()
            for knuckle, node in enumerate(chain[:3])
            if self.rig.names[node]
        }

    @cached_property
    def bones(self) -> dict[int, int]:
        """The node that turns as each of the body's 52 joints does, where the rig has one.

        The trunk is left out, since its joints are shared among however many the rig has.
        """
        rig, nodes = self.rig, self.nodes
        bones: dict[int, int] = {j: node for j, node in nodes.items() if j not in TRUNK}
        for _, _, ankle, toes in LEGS:
            if nodes[toes] == nodes[ankle] or not rig.names[nodes[toes]]:
                del bones[toes]
        for collar, (shoulder, _, _) in zip((J.LEFT_COLLAR, J.RIGHT_COLLAR), ARMS, strict=True):
            parent = int(rig.parents[nodes[shoulder]])
            if parent >= 0 and not rig.lineage[nodes[J.HEAD], parent]:
                bones[collar] = parent
        return bones | {joint: chain[0] for joint, chain in self.fingers.items()}

    @property
    def driven(self) -> list[int]:
        """The nodes that `body_turns` reads."""
        return [*self.trunk, *self.bones.values()]

    @cached_property
    def rest_positions(self) -> Floats:
        """[N, 3], in the world."""
        return self.rig.rest[1] @ self.to_world.T

    @cached_property
    def rest_frames(self) -> Floats:
        """[N, 3, 3]: each node's turn from the T-pose when the rig is at rest."""
        places = self.rest_positions
        at = {joint: places[node] for joint, node in (self.nodes | self.bones).items()}
        tips = {j: places[chain[1]] for j, chain in self.fingers.items() if len(chain) > 1}
        body = {joint: node for joint, node in self.bones.items() if joint < JOINT_COUNT}
        facing = tpose.facing_at_rest(at)
        if facing is None:
            by_node = self._frames_from_positions(body)
        else:
            by_node = dict.fromkeys([*self.trunk, *body.values()], facing)
        guesses = {joint: by_node[node] for joint, node in body.items()}
        limbs = tpose.limb_frames(at, tips, guesses, posed=facing is not None)
        by_node |= {node: limbs[joint] for joint, node in self.bones.items() if joint in limbs}
        frames = np.empty((len(places), 3, 3), np.float32)
        for node, parent in enumerate(self.rig.parents.tolist()):
            frames[node] = by_node.get(
                node, frames[parent] if parent >= 0 else by_node[self.trunk[0]]
            )
        return frames

    def _frames_from_positions(self, body: dict[int, int]) -> dict[int, Floats]:
        """For a rest pose that is no pose: on average, each bone turns as the joints suggest."""
        deltas, positions = self.pose(self.rig.sample_frames)
        solved = solve_turns(self.joints(positions), rest_joints())
        places = np.linspace(0, len(TRUNK) - 1, len(self.trunk)).round().astype(int)
        roles = {node: TRUNK[place] for node, place in zip(self.trunk, places, strict=True)}
        upright = {*roles, body[J.NECK], body[J.HEAD]}
        frames = {}
        for node, joint in (roles | {node: joint for joint, node in body.items()}).items():
            frame = orthonormal((deltas[:, node].swapaxes(1, 2) @ solved[:, joint]).mean(0))
            frames[node] = tpose.snapped(frame) if node in upright else frame
        return frames

    @cached_property
    def is_articulated(self) -> bool:
        """Whether rotations move the limbs. Markers, and some sensors' rigs, have only positions."""
        if self.rig.is_markers:
            return False
        starts, ends = ([self.nodes[joint] for joint in joints] for joints in LIMBS)
        deltas, positions = self.pose(self.rig.sample_frames)
        at_rest = unit(self.rest_positions[ends] - self.rest_positions[starts])
        seen = unit(positions[:, ends] - positions[:, starts])
        return bool((rotate(deltas[:, starts], at_rest) * seen).sum(-1).mean() > _FOLLOWS)

    def pose(
        self, frames: Ints, nodes: Sequence[int] | None = None, played_by: Rig | None = None
    ) -> tuple[Floats, Floats]:
        """Deltas [T, n, 3, 3] and positions [T, n, 3] in the world, of `nodes` or of all.

        `played_by` is the same skeleton with another animation.
        """
        nodes = list(range(len(self.rig.names)) if nodes is None else nodes)
        turns, positions = (played_by or self.rig).world(frames, nodes)
        back = inverse(self.rig.rest[0][nodes]) @ self.axes.T
        return orthonormal(self.axes @ turns @ back), positions @ self.to_world.T

    def world_turns(self, deltas: Floats, nodes: int | Ints) -> Floats:
        """The turns, in the rig's own axes, that give `nodes` those `deltas`."""
        return self.axes.T @ deltas @ (self.axes @ self.rig.rest[0][nodes])

    def joints(self, positions: Floats) -> Floats:
        """SMPL's joints [T, 22, 3] among all the nodes' `positions`."""
        return self._joint_weights @ positions

    @cached_property
    def _joint_weights(self) -> Floats:
        return joint_weights(self.rig, self.nodes)

    def turns(self, frames: Ints) -> Floats:
        """[T, 52, 3, 3]: each of the body's joints' turn from the T-pose, in the world."""
        deltas = self.pose(np.maximum(frames, self.first_frame), self.driven)[0]
        return self.body_turns(deltas @ self.rest_frames[self.driven])

    def body_turns(self, own: Floats) -> Floats:
        """[T, 52, 3, 3] from the turns of the `driven` nodes."""
        trunk, bones = np.split(own, [len(self.trunk)], axis=1)
        turns = np.empty((len(own), BONE_COUNT, 3, 3), np.float32)
        turns[:, TRUNK], turns[:, list(self.bones)] = spread(trunk, len(TRUNK)), bones
        for joint, parent in enumerate(mannequin().parents.tolist()):
            if joint in self.bones or joint in TRUNK:
                continue
            if joint < JOINT_COUNT:
                turns[:, joint] = turns[:, parent]
            elif (other := self._stand_in(joint)) is not None:
                turns[:, joint] = turns[:, other]
            else:
                turns[:, joint] = turns[:, parent] @ RELAXED_HANDS[joint - JOINT_COUNT]
        return turns

    def _stand_in(self, joint: int) -> int | None:
        """On a hand like a mitten, all four fingers move as the one that it has."""
        side, finger, knuckle = np.unravel_index(joint - JOINT_COUNT, (2, len(FINGERS), 3))
        if FINGERS[finger] not in _STAND_INS:
            return None
        others = (finger_joint(int(side), FINGERS.index(name), int(knuckle)) for name in _STAND_INS)
        return next((other for other in others if other in self.bones), None)


def spread(turns: Floats, count: int) -> Floats:
    """A chain's turns [T, n, 3, 3], shared evenly among `count` joints with the same two ends."""
    places = np.linspace(0, turns.shape[1] - 1, count)
    weights = np.maximum(1 - np.abs(places[:, None] - np.arange(turns.shape[1])), 0)
    return orthonormal(np.einsum("cn,tnij->tcij", weights.astype(turns.dtype), turns))


def joint_weights(rig: Rig, nodes: dict[J, int]) -> Floats:
    """[22, N]: each of SMPL's joints as a mix of the rig's nodes."""
    blend = np.zeros((JOINT_COUNT, len(rig.names)), np.float32)
    blend[list(nodes), list(nodes.values())] = 1
    if len(nodes) == JOINT_COUNT:
        return blend
    ends = [nodes[J.PELVIS], nodes[J.NECK]]
    spine = np.array(rig.between(*ends))
    detours = length(rig.sample[:, spine, None] - rig.sample[:, None, ends]).mean(0).sum(1)
    spine = spine[detours <= 1.5 * detours[0]]  # the way may lead through a root on the floor
    distance = np.r_[0, length(np.diff(rig.sample[:, spine], axis=1)).mean(0).cumsum()]
    places = np.multiply(_SPINE_SHARES, distance[-1])
    for node, row in zip(spine, np.eye(len(spine)), strict=True):
        blend[[J.SPINE1, J.SPINE2, J.SPINE3], node] = np.interp(places, distance, row)
    for collar, shoulder in ((J.LEFT_COLLAR, J.LEFT_SHOULDER), (J.RIGHT_COLLAR, J.RIGHT_SHOULDER)):
        blend[collar] = np.array([0.4, 0.45, 0.15]) @ blend[[shoulder, J.NECK, J.SPINE3]]
    return blend
