"""A take on the built-in body, as a skinned and animated GLB."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locate_core.arrays import Floats
from locate_core.body.body import Body
from locate_core.body.skeleton import HIPS, SHOULDERS
from locate_core.body.skeleton import Joint as J
from locate_core.files import replacing
from locate_core.geometry import forward_kinematics, quaternions, same_sign
from locate_core.motion.export.armature import armature_of
from locate_core.motion.formats.gltf_data import COMPONENTS, WIDTHS
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import body_for

_VERTICES, _INDICES = 34962, 34963
_MATERIAL = {"baseColorFactor": [0.62, 0.64, 0.68, 1], "metallicFactor": 0, "roughnessFactor": 0.6}
_TRUNK = [J.PELVIS, J.SPINE1, J.SPINE2, J.SPINE3, J.LEFT_COLLAR, J.RIGHT_COLLAR, J.NECK, J.HEAD]


class _Buffer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def add(self, values: NDArray[Any], dtype: str = "<f4", target: int | None = None) -> int:
        rows = values.astype(dtype).reshape(len(values), -1)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": rows.nbytes}
        self.views.append(view | ({"target": target} if target else {}))
        self.data += rows.tobytes() + bytes(-rows.nbytes % 4)
        self.accessors.append(
            {
                "bufferView": len(self.accessors),
                "componentType": next(code for code, name in COMPONENTS.items() if name == dtype),
                "type": next(name for name, width in WIDTHS.items() if width == rows.shape[1]),
                "count": len(rows),
                "min": rows.min(0).tolist(),
                "max": rows.max(0).tolist(),
            }
        )
        return len(self.accessors) - 1


def write(path: Path, motion: Motion) -> None:
    armature, buffer = armature_of(motion), _Buffer()
    offsets, moving = armature.rest()
    body = _fitted(body_for(motion), offsets)
    offsets[0] = body.joints[0]
    nodes: list[dict[str, Any]] = []
    for joint, (name, offset) in enumerate(zip(armature.names, offsets.tolist(), strict=True)):
        children = np.flatnonzero(armature.parents == joint).tolist()
        nodes.append(
            {"name": name, "translation": offset} | ({"children": children} if children else {})
        )
    unbind = np.tile(np.eye(4), (len(nodes), 1, 1))
    unbind[:, 3, :3] = -body.joints  # glTF lists a matrix by columns

    times = buffer.add(np.arange(motion.frames) / motion.fps)
    tracks = [(joint, "translation", armature.offsets[:, joint]) for joint in moving]
    tracks += [
        (j, "rotation", same_sign(quaternions(armature.turns[:, j]))) for j in range(len(nodes))
    ]
    animation = {
        "name": path.stem,
        "samplers": [{"input": times, "output": buffer.add(values)} for _, _, values in tracks],
        "channels": [
            {"sampler": index, "target": {"node": joint, "path": part}}
            for index, (joint, part, _) in enumerate(tracks)
        ],
    }
    document = {
        "asset": {"version": "2.0", "generator": "LocATe Studio"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": "body", "mesh": 0, "skin": 0}],
        "skins": [
            {
                "joints": list(range(len(nodes))),
                "skeleton": 0,
                "inverseBindMatrices": buffer.add(unbind),
            }
        ],
        "meshes": [{"name": "mannequin", "primitives": [_primitive(body, buffer)]}],
        "materials": [{"name": "mannequin", "pbrMetallicRoughness": _MATERIAL}],
        "animations": [animation],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    with replacing(path) as stream:
        stream.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(buffer.data)))
        for kind, chunk in ((b"JSON", text), (b"BIN\0", buffer.data)):
            stream.write(struct.pack("<I4s", len(chunk), kind) + chunk)


def _fitted(body: Body, offsets: Floats) -> Body:
    """The body standing on the floor, stretched to a skeleton with those `offsets`."""
    still = np.broadcast_to(np.eye(3), (len(offsets), 3, 3))
    joints = forward_kinematics(still, offsets, body.parents)[1]
    joints += (body.joints - joints)[HIPS].mean(0)
    shifts = joints - body.joints
    # Where a rig puts the trunk's joints is convention, not shape: the flesh follows the shoulders.
    heights = [body.joints[group, 1].mean() for group in (HIPS, SHOULDERS)]
    shares = np.interp(body.joints[_TRUNK, 1], heights, [0, 1])
    shifts[_TRUNK] = shares[:, None] * shifts[SHOULDERS].mean(0)
    vertices = body.vertices + body.weights @ shifts
    widening = [
        np.ptp(joints[group, 0]) / np.ptp(body.joints[group, 0]) - 1 for group in (HIPS, SHOULDERS)
    ]
    x, y, _ = body.vertices.T
    # Half way to the rig's width: none of it sinks the arms in the chest, and all of it starves.
    vertices[:, 0] += x / 2 * np.interp(y, heights, widening) * body.weights[:, _TRUNK[:-2]].sum(1)
    lift = np.array([0, -vertices[:, 1].min(), 0])
    return Body(vertices + lift, body.faces, joints + lift, body.parents, body.weights)


def _primitive(body: Body, buffer: _Buffer) -> dict[str, Any]:
    bones = np.argsort(-body.weights, axis=1)[:, :4]
    weights = np.take_along_axis(body.weights, bones, axis=1).astype(float)
    attributes = {
        "POSITION": buffer.add(body.vertices, target=_VERTICES),
        "NORMAL": buffer.add(body.normals, target=_VERTICES),
        "JOINTS_0": buffer.add(bones * (weights > 0), "u1", _VERTICES),
        "WEIGHTS_0": buffer.add(weights / weights.sum(1, keepdims=True), target=_VERTICES),
    }
    return {
        "attributes": attributes,
        "indices": buffer.add(body.faces.ravel(), "<u2", _INDICES),
        "material": 0,
    }
