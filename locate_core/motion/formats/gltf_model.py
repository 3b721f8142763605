"""A glTF, GLB or VRM character: its skeleton, its mesh, and the whole asset for writing again."""

from copy import deepcopy
from dataclasses import replace
from mimetypes import guess_type
from pathlib import Path
from typing import Any

import numpy as np

from locate_core.arrays import Floats
from locate_core.motion.formats.gltf import scene_nodes, well_formed
from locate_core.motion.formats.gltf_data import GltfData
from locate_core.motion.formats.model import (
    GltfAsset,
    Influence,
    MeshPart,
    Model,
    joined_mesh,
    still_rig,
)
from locate_core.motion.formats.scene import SceneNode, rest_matrix

_TRIANGLES = 4
_COMPRESSED = "its mesh is compressed with Draco or meshopt, so only its skeleton is used"


def read_model(path: Path) -> Model:
    with well_formed():
        data = GltfData(path)
        scene = scene_nodes(data)
        rig = replace(still_rig(scene), states_up=True, metres_per_unit=1.0)
        used = data.document.get("extensionsUsed", ())
        if any("draco" in name or "meshopt" in name for name in used):
            return Model(rig, notes=(_COMPRESSED,))
        parts = [
            _mesh_part(data, scene, index, primitive)
            for index, node in enumerate(data.document["nodes"])
            if "mesh" in node
            for primitive in data.item("meshes", node["mesh"])["primitives"]
            if primitive.get("mode", _TRIANGLES) == _TRIANGLES
        ]
        mesh = joined_mesh(rig, scene, parts)
        return Model(rig, mesh, _without_animations(data) if mesh else None)


def _mesh_part(
    data: GltfData, scene: list[SceneNode], node: int, primitive: dict[str, Any]
) -> MeshPart:
    attributes, skin = primitive["attributes"], data.item("nodes", node).get("skin")
    vertices = data.accessor(attributes["POSITION"])
    corners = (
        data.accessor(primitive["indices"]) if "indices" in primitive else range(len(vertices))
    )
    faces = np.array(corners, int).reshape(-1, 3)
    if skin is None or "JOINTS_0" not in attributes:
        whole = Influence.whole(node, rest_matrix(scene, node), len(vertices))
        return MeshPart(vertices, faces, [whole])
    skin = data.item("skins", skin)
    unbinds: Floats = np.tile(np.eye(4), (len(skin["joints"]), 1, 1))
    if "inverseBindMatrices" in skin:
        unbinds = data.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    joints, weights = (data.accessor(attributes[name]) for name in ("JOINTS_0", "WEIGHTS_0"))
    influences = []
    for joint in np.unique(joints[weights > 0]).astype(int):
        held, bone = np.nonzero((joints == joint) & (weights > 0)), skin["joints"][joint]
        to_scene = rest_matrix(scene, bone) @ unbinds[joint]
        influences.append(Influence(bone, to_scene, held[0], weights[held]))
    return MeshPart(vertices, faces, influences)


def _without_animations(data: GltfData) -> GltfAsset:
    """With only the arrays that meshes, skins and images use, packed into one buffer."""
    dropped = ("animations", "accessors", "bufferViews", "buffers")
    document = deepcopy({key: part for key, part in data.document.items() if key not in dropped})
    primitives = [each for mesh in document["meshes"] for each in mesh["primitives"]]
    tables = [table for p in primitives for table in (p["attributes"], *p.get("targets", ()))]
    users = [(table, key) for table in tables for key in table]
    users += [(primitive, "indices") for primitive in primitives]
    users += [(skin, "inverseBindMatrices") for skin in document.get("skins", ())]
    accessors = [deepcopy(data.item("accessors", old)) for old in _renumber(users)]

    images = document.get("images", [])
    sparse = [
        a["sparse"][part] for a in accessors if "sparse" in a for part in ("indices", "values")
    ]
    kept = _renumber([(user, "bufferView") for user in (*accessors, *sparse, *images)])
    contents = [(data.item("bufferViews", old), data.view_bytes(old)) for old in kept]
    for image in images:
        if uri := image.pop("uri", None):
            image |= {"bufferView": len(contents), "mimeType": guess_type(uri)[0] or "image/png"}
            contents.append(({}, data.uri_bytes(uri)))
    buffer, views = bytearray(), []
    for view, content in contents:
        views.append(view | {"buffer": 0, "byteOffset": len(buffer), "byteLength": len(content)})
        buffer += content.tobytes() + bytes(-len(content) % 4)
    return GltfAsset(document | {"accessors": accessors, "bufferViews": views}, bytes(buffer))


def _renumber(users: list[tuple[dict[str, Any], str]]) -> list[int]:
    """Number from 0 the items that `users` refer to under their keys. Gives the old numbers."""
    numbers: dict[int, int] = {}
    for user, key in users:
        if key in user:
            user[key] = numbers.setdefault(user[key], len(numbers))
    return list(numbers)
