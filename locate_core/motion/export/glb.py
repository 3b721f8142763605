"""Clips on a character, as a GLB. A glTF character keeps its materials and textures."""

import json
import struct
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locate_core.arrays import Floats, Ints
from locate_core.body.body import Body
from locate_core.files import replacing
from locate_core.geometry import quaternions, same_sign, unit
from locate_core.motion.animation.character import Character
from locate_core.motion.export.clip import AnimationClip
from locate_core.motion.export.tracks import Transforms, keyed_transforms, rest_matrices
from locate_core.motion.formats.gltf_data import COMPONENTS, WIDTHS

_VERTICES, _INDICES = 34962, 34963
_MATERIAL = {"baseColorFactor": [0.62, 0.64, 0.68, 1], "metallicFactor": 0, "roughnessFactor": 0.6}
_COMPONENT_CODES = {name: code for code, name in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}


class _Asset:
    """A glTF document and its buffer, as they are added to."""

    def __init__(self, document: dict[str, Any], data: bytes = b"") -> None:
        self.document, self.data = document, bytearray(data)

    def append(self, kind: str, item: dict[str, Any]) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def array(
        self, values: NDArray[Any], dtype: str = "<f4", target: int = 0, bounded: bool = False
    ) -> int:
        """Gives its accessor."""
        rows = values.astype(dtype).reshape(len(values), -1)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": rows.nbytes}
        self.data += rows.tobytes() + bytes(-rows.nbytes % 4)
        accessor = {
            "bufferView": self.append("bufferViews", view | ({"target": target} if target else {})),
            "componentType": _COMPONENT_CODES[dtype],
            "type": _TYPES[rows.shape[1]],
            "count": len(rows),
        }
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()} if bounded else {}
        return self.append("accessors", accessor | bounds)

    def save(self, path: Path) -> None:
        about = {"generator": "LocATe Studio", "version": "2.0"}
        # It comes first, where `Outputs` looks for it. The character's copyright stays.
        about |= {
            key: text for key, text in self.document.pop("asset", {}).items() if key not in about
        }
        document = {"asset": about, **self.document, "buffers": [{"byteLength": len(self.data)}]}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        with replacing(path) as stream:
            stream.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self.data)))
            for kind, chunk in ((b"JSON", text), (b"BIN\0", self.data)):
                stream.write(struct.pack("<I4s", len(chunk), kind))
                stream.write(chunk)


def write(path: Path, clips: Sequence[AnimationClip]) -> None:
    """The clips are all on one character."""
    character = clips[0].animation.character
    rest, played, keyed = keyed_transforms([clip.animation for clip in clips])
    at_rest = _values(character, rest)
    asset, nodes = _own_asset(character) if character.model.asset else _new_asset(character)
    for node, index in enumerate(nodes):
        entry = asset.document["nodes"][index]
        entry.pop("matrix", None)  # An animated node may not have one.
        entry |= {part: values[node].tolist() for part, values in at_rest.items()}
    for clip, transforms in zip(clips, played, strict=True):
        values = _values(character, transforms)
        values["rotation"] = same_sign(values["rotation"])
        times = asset.array(np.arange(clip.animation.frames) / clip.animation.fps, bounded=True)
        tracks = [(node, part) for part, moving in keyed.items() for node in moving]
        samplers = [{"input": times, "output": asset.array(values[p][:, n])} for n, p in tracks]
        channels = [
            {"sampler": index, "target": {"node": nodes[node], "path": part}}
            for index, (node, part) in enumerate(tracks)
        ]
        asset.append("animations", {"name": clip.name, "samplers": samplers, "channels": channels})
    asset.save(path)


def _values(character: Character, transforms: Transforms) -> dict[str, Floats]:
    """By part, in glTF's metres and with its Y up."""
    tops, upright = character.rig.parents < 0, character.to_y_up
    translation = transforms.translation * character.metres_per_unit
    rotation = transforms.rotation.copy()
    translation[..., tops, :] = translation[..., tops, :] @ upright.T
    rotation[..., tops, :, :] = upright @ rotation[..., tops, :, :]
    scale = transforms.scale.round(6)
    return {"translation": translation, "rotation": quaternions(rotation), "scale": scale}


def _own_asset(character: Character) -> tuple[_Asset, list[int]]:
    """The character's own document, and the index in it of each of the rig's nodes."""
    assert character.model.asset
    document = character.model.asset.document
    changing = {
        key: deepcopy(document[key]) for key in ("nodes", "skins", "scenes") if key in document
    }
    growing = {key: list(document[key]) for key in ("accessors", "bufferViews")}
    asset = _Asset(document | changing | growing, character.model.asset.buffer)
    nodes = [origin.index for origin in character.rig.origins]
    if -1 in nodes:
        added = nodes.index(-1)
        nodes[added] = _add_root(asset, character, added, nodes[added + 1])
    return asset, nodes


def _add_root(asset: _Asset, character: Character, node: int, hub: int) -> int:
    """Put the rig's `node` in above the document's `hub`, as one more joint of its skins."""
    document = asset.document
    root = len(document["nodes"])
    for holder, key in (("nodes", "children"), ("scenes", "nodes")):
        for item in document.get(holder, ()):
            if hub in item.get(key, ()):
                item[key][item[key].index(hub)] = root
    asset.append("nodes", {"name": character.rig.names[node], "children": [hub]})
    unbind = np.linalg.pinv(rest_matrices(*character.rig.rest)[[node]])
    for skin in document.get("skins", ()):
        if "inverseBindMatrices" in skin:
            accessor = document["accessors"][skin["inverseBindMatrices"]]
            start = document["bufferViews"][accessor["bufferView"]]["byteOffset"]
            start += accessor.get("byteOffset", 0)
            own = np.frombuffer(asset.data[start : start + 64 * len(skin["joints"])], "<f4")
            skin["inverseBindMatrices"] = asset.array(np.r_[own.reshape(-1, 4, 4), unbind])
        skin["joints"].append(root)
        skin.pop("skeleton", None)
    return root


def _new_asset(character: Character) -> tuple[_Asset, list[int]]:
    """A document with the rig's nodes, and its mesh in plain grey."""
    rig, asset, upright = character.rig, _Asset({"scene": 0}), character.to_y_up
    for node, name in enumerate(rig.full_names):
        children = np.flatnonzero(rig.parents == node).tolist()
        asset.append("nodes", {"name": name} | ({"children": children} if children else {}))
    tops = np.flatnonzero(rig.parents < 0).tolist()
    if len(tops) > 1:  # A skin's joints must hang from one node.
        tops = [asset.append("nodes", {"name": "Armature", "children": tops})]
    bones, to_metres = np.flatnonzero(character.is_bone), upright * character.metres_per_unit
    binds = rest_matrices(upright @ rig.rest[0], rig.rest[1] @ to_metres.T)[bones]
    unbinds = np.linalg.pinv(binds)
    unbinds[:, :, 3] = [0, 0, 0, 1]  # exactly, as the standard asks
    skin = {
        "joints": bones.tolist(),
        "skeleton": tops[0],
        "inverseBindMatrices": asset.array(unbinds),
    }
    asset.append("skins", skin)
    if mesh := character.model.mesh:
        asset.append("materials", {"name": "body", "pbrMetallicRoughness": _MATERIAL})
        primitive = _primitive(asset, mesh, to_metres, bones)
        asset.append("meshes", {"name": "body", "primitives": [primitive]})
        tops = [*tops, asset.append("nodes", {"name": "body", "mesh": 0, "skin": 0})]
    asset.append("scenes", {"nodes": tops})
    return asset, rig.all_nodes.tolist()


def _primitive(asset: _Asset, mesh: Body, to_metres: Floats, bones: Ints) -> dict[str, Any]:
    nodes, weights = mesh.influences
    attributes = {
        "POSITION": asset.array(mesh.vertices @ to_metres.T, target=_VERTICES, bounded=True),
        "NORMAL": asset.array(mesh.normals @ unit(to_metres).T, target=_VERTICES),
        "JOINTS_0": asset.array(np.searchsorted(bones, nodes), "<u2", _VERTICES),
        "WEIGHTS_0": asset.array(weights, target=_VERTICES),
    }
    indices = asset.array(mesh.faces.ravel(), "<u4", _INDICES)
    return {"attributes": attributes, "indices": indices, "material": 0}
