"""A rigged model at rest, as read from a character's file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from locate_core.arrays import Floats, Ints, all_finite
from locate_core.body.body import Body
from locate_core.errors import InputError
from locate_core.motion.formats.scene import SceneNode, scene_rig
from locate_core.motion.limits import MAX_VALUES
from locate_core.motion.rigs.rig import Rig


@dataclass(frozen=True, eq=False)
class GltfAsset:
    """A whole glTF document with its one buffer, materials and textures included."""

    document: dict[str, Any]
    buffer: bytes


@dataclass(frozen=True, eq=False)
class Model:
    rig: Rig
    mesh: Body | None = None  # on the rig's nodes, in its units and axes
    asset: GltfAsset | None = None  # a glTF file, less its animations
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Influence:
    """One node's hold on some of a mesh's vertices."""

    node: int  # among the scene's
    to_scene: Floats  # [3, 4]: where the node, at rest, puts them
    vertices: Ints
    weights: Floats

    @classmethod
    def whole(cls, node: int, to_scene: Floats, count: int) -> "Influence":
        return cls(node, to_scene, np.arange(count), np.ones(count))


@dataclass(frozen=True, eq=False)
class MeshPart:
    vertices: Floats  # [V, 3]
    faces: Ints  # [F, 3]
    influences: list[Influence]


def still_rig(scene: list[SceneNode]) -> Rig:
    return scene_rig(scene, 0, 0, 30)


def joined_mesh(rig: Rig, scene: list[SceneNode], parts: list[MeshPart]) -> Body | None:
    """One mesh of all the parts that a bone moves, as they lie when the rig is at rest."""
    if sum(len(part.vertices) for part in parts) * len(rig.names) > MAX_VALUES:
        raise InputError(f"its vertices times its bones pass the limit of {MAX_VALUES:,}")
    bones = {origin.index: node for node, origin in enumerate(rig.origins) if origin.is_bone}
    vertices, faces, weights = [], [], []
    count = 0
    for part in parts:
        placed, held = _at_rest(part, scene, bones, len(rig.names))
        if not held.any() or not len(part.faces):
            continue
        if not (0 <= part.faces.min() <= part.faces.max() < len(placed) and all_finite(placed)):
            raise InputError("its mesh is damaged")
        vertices.append(placed)
        weights.append(held)
        faces.append(part.faces + count)
        count += len(placed)
    if not count:
        return None
    joined = np.concatenate(vertices), np.concatenate(faces)
    body = Body(*joined, rig.rest[1], rig.parents, np.concatenate(weights))
    return body.simplified(body.faces)  # which drops the vertices that no face uses


def _at_rest(
    part: MeshPart, scene: list[SceneNode], bones: dict[int, int], width: int
) -> tuple[Floats, Floats]:
    """Its vertices in the scene, and their weights [V, nodes]: all zero if no bone holds it."""
    points = np.c_[part.vertices, np.ones(len(part.vertices))]
    placed, weights = np.zeros((len(points), 3)), np.zeros((len(points), width), np.float32)
    last = None
    for influence in part.influences:
        node, held = _bone_above(influence.node, scene, bones), influence.vertices
        if node in bones:
            last = bones[node], influence.to_scene
            np.add.at(placed, held, influence.weights[:, None] * points[held] @ last[1].T)
            np.add.at(weights[:, last[0]], held, influence.weights)
    if last:
        loose = weights.sum(1) <= 0
        placed[loose], weights[loose, last[0]] = points[loose] @ last[1].T, 1
    totals = np.maximum(weights.sum(1, keepdims=True), 1e-9)
    return (placed / totals).astype(np.float32), weights / totals


def _bone_above(node: int, scene: list[SceneNode], bones: dict[int, int]) -> int:
    """A helmet or a sword hangs from a bone, with no skin. It is -1 if no bone carries `node`."""
    for _ in scene:
        if node in bones or node < 0:
            return node
        node = scene[node].parent
    return -1
