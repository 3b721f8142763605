"""Any tool's skeleton with its animation, in the file's own units and axes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.geometry import forward_kinematics
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.cleanup.gaps import Gaps
from locate_core.motion.rigs.mapping import rig_id
from locate_core.motion.rigs.names import labels

_SAMPLE_FRAMES = 16


@dataclass(frozen=True)
class Origin:
    """What the file says of a node, which writing the same skeleton again needs."""

    index: int  # among the file's nodes; -1 for one that was added
    is_bone: bool = True
    channels: tuple[int, ...] = ()  # a BVH joint's


@dataclass(frozen=True, eq=False)
class Replay:
    """An animation that is held in arrays, as `Rig.animate`."""

    turns: Floats  # [T, N, 3, 3]
    offsets: Floats  # [T, N, 3]

    def __call__(self, frames: Ints, nodes: Ints) -> tuple[Floats, Floats]:
        return self.turns[frames[:, None], nodes], self.offsets[frames[:, None], nodes]


@dataclass(frozen=True, eq=False)
class Rig:
    """Parents come before their children. Only the nodes and frames asked for are worked out."""

    names: list[str]  # "" for the tip of a chain
    parents: Ints
    rest_turns: Floats  # [N, 3, 3], relative to the parent; they may also scale
    rest_offsets: Floats  # [N, 3]
    animate: Callable[[Ints, Ints], tuple[Floats, Floats]]  # the same, at those frames and nodes
    frames: int
    fps: float
    up: Axis = "y"
    states_up: bool = False  # the file or its format says so, and `up` is not just the usual one
    metres_per_unit: float | None = None  # what the file says, which is not always true
    gaps: Gaps = ()
    doubts: tuple[str, ...] = ()
    origins: Sequence[Origin] = ()  # for each node; markers have none

    @property
    def is_markers(self) -> bool:
        return not self.origins

    @property
    def all_nodes(self) -> Ints:
        return np.arange(len(self.names))

    @cached_property
    def labels(self) -> list[str]:
        return labels(self.names, self.parents)

    @cached_property
    def full_names(self) -> list[str]:
        """For formats in which the tip of a chain needs a name too."""
        return [
            name or f"{self.names[parent]}_end"
            for name, parent in zip(self.names, self.parents.tolist(), strict=True)
        ]

    @cached_property
    def id(self) -> str:
        return rig_id(self.labels)

    @cached_property
    def child_counts(self) -> Ints:
        return np.bincount(self.parents + 1, minlength=len(self.parents) + 1)[1:]

    @cached_property
    def lineage(self) -> Bools:
        """[N, N]: for each node, which nodes are on the way to it from its root, itself too."""
        lineage = np.eye(len(self.names), dtype=bool)
        for node, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                lineage[node] |= lineage[parent]
        return lineage

    @cached_property
    def rest(self) -> tuple[Floats, Floats]:
        """World turns [N, 3, 3] and positions [N, 3] with no animation."""
        return forward_kinematics(self.rest_turns, self.rest_offsets, self.parents)

    @cached_property
    def sample(self) -> Floats:
        """[F, N, 3]: where all nodes are in a few frames, spread over the take."""
        return self.world(self.sample_frames, range(len(self.names)))[1]

    @property
    def sample_frames(self) -> Ints:
        return np.arange(min(1, self.frames - 1), self.frames, -(-self.frames // _SAMPLE_FRAMES))

    def world(self, frames: Ints, nodes: Iterable[int]) -> tuple[Floats, Floats]:
        """World turns [T, n, 3, 3] and positions [T, n, 3]."""
        wanted = list(nodes)
        needed, place = self._with_ancestors(wanted)
        turns, positions = forward_kinematics(
            *self.animate(frames, needed), place[self.parents[needed]]
        )
        return turns[:, place[wanted]], positions[:, place[wanted]]

    def between(self, start: int, end: int) -> list[int]:
        """The nodes on the way from `start` to `end`, both included."""
        above, below = self.lineage[[start, end]]
        fork = np.flatnonzero(above & below)[-1:]
        return np.r_[
            np.flatnonzero(above & ~below)[::-1], fork, np.flatnonzero(below & ~above)
        ].tolist()

    def common_ancestor(self, nodes: list[int]) -> int | None:
        """The lowest node that is, or carries, each of `nodes`."""
        shared = np.flatnonzero(self.lineage[nodes].all(0))
        return int(shared[-1]) if len(shared) else None

    def branch(self, top: int) -> "Rig":
        """Only `top`, what hangs from it and what it hangs from."""
        kept, place = self._with_ancestors(np.flatnonzero(self.lineage[:, top]).tolist())
        return replace(
            self,
            names=[self.names[node] for node in kept],
            parents=place[self.parents[kept]],
            rest_turns=self.rest_turns[kept],
            rest_offsets=self.rest_offsets[kept],
            animate=partial(self._animate_some, kept),
            origins=[self.origins[node] for node in kept] if self.origins else (),
        )

    def _animate_some(self, kept: Ints, frames: Ints, nodes: Ints) -> tuple[Floats, Floats]:
        return self.animate(frames, kept[nodes])

    def playing(self, turns: Floats, offsets: Floats) -> "Rig":
        """The same skeleton with another animation, which follows later changes to the arrays."""
        return replace(self, animate=Replay(turns, offsets), frames=len(turns), gaps=())

    def rigid(self) -> "Rig":
        """With each joint held at its mean offset from its parent, so that no bone stretches."""
        means = self.animate(self.sample_frames, self.all_nodes)[1].mean(0)

        def animate(frames: Ints, nodes: Ints) -> tuple[Floats, Floats]:
            turns, offsets = self.animate(frames, nodes)
            return turns, np.broadcast_to(means[nodes], offsets.shape)

        return replace(self, animate=animate)

    def thinned(self, step: int) -> "Rig":
        """Every `step`th frame, for a quick look."""
        return replace(
            self,
            animate=lambda frames, nodes: self.animate(frames * step, nodes),
            frames=-(-self.frames // step),
            fps=max(self.fps / step, 1),
            gaps=(),
        )

    def _with_ancestors(self, nodes: list[int]) -> tuple[Ints, Ints]:
        """Those nodes in order, and each old index's place among them; -1 stays -1."""
        kept = self.lineage[nodes].any(0)
        return np.flatnonzero(kept), np.append(kept.cumsum() - 1, -1)
