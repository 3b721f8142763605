"""A character's motion, as the local transforms that engines play."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.geometry import inverse, local_pose, rotate
from locate_core.motion.animation.character import Character, insert_root
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import Figure, LocalPoses
from locate_core.motion.rigs.rig import Rig

_STILL = 1e-5


@dataclass(frozen=True, eq=False)
class Animation:
    """Its methods speak of the world, in deltas and metres: see `MappedRig`. Edits work in place."""

    character: Character
    turns: Floats  # [T, N, 3, 3], relative to the parent, in the rig's axes; they may also scale
    offsets: Floats  # [T, N, 3], in the rig's units
    fps: float
    floor_m: float = 0

    @classmethod
    def at_rest(cls, character: Character, frames: int, fps: float) -> "Animation":
        rig = character.rig
        turns = np.tile(rig.rest_turns.astype(float), (frames, 1, 1, 1))
        return cls(character, turns, np.tile(rig.rest_offsets.astype(float), (frames, 1, 1)), fps)

    @property
    def frames(self) -> int:
        return len(self.turns)

    @cached_property
    def _rig(self) -> Rig:
        return self.character.rig.playing(self.turns, self.offsets)

    def pose(self, nodes: Sequence[int] | None = None) -> tuple[Floats, Floats]:
        """Deltas [T, n, 3, 3] and positions [T, n, 3], of `nodes` or of all."""
        return self.character.skeleton.pose(np.arange(self.frames), nodes, self._rig)

    def joints(self) -> Floats:
        """SMPL's, [T, 22, 3]."""
        return self.character.skeleton.joints(self.pose()[1])

    def place(
        self, node: int, deltas: Floats | None = None, positions: Floats | None = None
    ) -> None:
        """Turn or move a node in the world. What hangs from it goes along."""
        skeleton, parent = self.character.skeleton, int(self._rig.parents[node])
        back: Floats = np.eye(3)
        origin: Floats = np.zeros(3)
        if parent >= 0:
            turns, places = self._rig.world(np.arange(self.frames), [parent])
            back, origin = inverse(turns[:, 0]), places[:, 0]
        if deltas is not None:
            self.turns[:, node] = back @ skeleton.world_turns(deltas, node)
        if positions is not None:
            self.offsets[:, node] = rotate(back, positions @ inverse(skeleton.to_world).T - origin)

    def moves(self, node: int) -> bool:
        """Whether a node changes at all against its parent."""
        return (
            max(np.ptp(part[:, node], axis=0).max() for part in (self.turns, self.offsets)) > _STILL
        )

    def still_the_root(self) -> None:
        """Give the hub whatever travel the nodes above it have. The body stays where it is."""
        rig, hub = self.character.rig, self.character.hub
        deltas, positions = self.pose([hub])
        for node in filter(self.moves, self.character.above_hub):
            self.turns[:, node], self.offsets[:, node] = (
                rig.rest_turns[node],
                rig.rest_offsets[node],
            )
        self.place(hub, deltas[:, 0], positions[:, 0])

    def attach_followers(self) -> None:
        for node, leader in self.character.followers:
            deltas, positions = self.pose([leader])
            self.place(node, deltas[:, 0], positions[:, 0])

    def part(self, frames: range) -> "Animation":
        return replace(self, turns=self.turns[frames], offsets=self.offsets[frames])

    def with_root(self) -> "Animation":
        """On a character that has a root bone, which is added if need be."""
        if self.character.root is not None:
            return self
        turns, offsets = insert_root(self.turns, self.offsets, self.character.hub)
        return replace(self, character=self.character.with_root, turns=turns, offsets=offsets)

    def motion(self) -> Motion:
        skeleton, (deltas, positions) = self.character.skeleton, self.pose()
        nodes = skeleton.driven
        turns = skeleton.body_turns(deltas[:, nodes] @ skeleton.rest_frames[nodes])
        return Motion(skeleton.joints(positions).astype(np.float32), self.fps, turns=turns)

    def local_poses(self) -> LocalPoses:
        """For the character's `body`."""
        rotations, offsets = local_pose(*self.pose(), self._rig.parents)
        return rotations.astype(np.float32), offsets.astype(np.float32)

    def figure(self) -> Figure:
        return Figure(self.character.body, self.frames, self._local_poses_at)

    def _local_poses_at(self, frames: Ints) -> LocalPoses:
        return self.part(range(frames[0], frames[-1] + 1)).local_poses()
