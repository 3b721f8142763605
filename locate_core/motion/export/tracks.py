"""Animations as the rotation, translation and scale keys that FBX and glTF hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats
from locate_core.geometry import length, split_scale
from locate_core.motion.animation.animation import Animation

_STILL_M, _STILL_SCALE, _STILL_TURN = 1e-5, 1e-3, 1e-5


@dataclass(frozen=True, eq=False)
class Transforms:
    """Each node's, relative to its parent. Any axes before the nodes' are frames."""

    translation: Floats  # [..., N, 3]
    rotation: Floats  # [..., N, 3, 3]
    scale: Floats  # [..., N, 3]

    @classmethod
    def of(cls, turns: Floats, offsets: Floats) -> "Transforms":
        return cls(offsets.astype(float), *split_scale(turns.astype(float)))


def keyed_transforms(
    animations: Sequence[Animation],
) -> tuple[Transforms, list[Transforms], dict[str, list[int]]]:
    """The rest pose, each animation's transforms, and which nodes need keys for each part.

    All animations key the same nodes, so that playing one leaves nothing of another behind.
    """
    character = animations[0].character
    rig = character.rig
    rest = Transforms.of(rig.rest_turns, rig.rest_offsets)
    played = [Transforms.of(animation.turns, animation.offsets) for animation in animations]

    def strays(part: str) -> Floats:
        gaps = [np.abs(getattr(each, part) - getattr(rest, part)).max(0) for each in played]
        return np.max(gaps, axis=0).reshape(len(rig.names), -1).max(1)

    metres = length(character.skeleton.to_world[0]) * length(rig.rest[0][..., 0])
    moves = strays("translation") * metres > _STILL_M
    moves[character.hub] = True
    keyed = {
        "translation": moves,
        "rotation": character.is_bone | (strays("rotation") > _STILL_TURN),
        "scale": strays("scale") > _STILL_SCALE * np.abs(rest.scale).max(1),
    }
    return rest, played, {part: np.flatnonzero(nodes).tolist() for part, nodes in keyed.items()}


def rest_matrices(turns: Floats, positions: Floats) -> Floats:
    """[N, 4, 4], listed by columns as both formats want them."""
    matrices = np.tile(np.eye(4), (len(turns), 1, 1))
    matrices[:, :3, :3], matrices[:, 3, :3] = turns.swapaxes(1, 2), positions
    return matrices
