"""The rigs of `rigs.py` as glTF and ASCII FBX."""

import json
from base64 import b64encode

import numpy as np
from scipy.spatial.transform import Rotation

from tests.motion.rigs import FPS, acted, skeleton

_TICKS_PER_S = 46186158000


def gltf(style="mixamo", *, fps=FPS, scale=0.01, interpolation="LINEAR"):
    """A document and its buffer. The rig is in centimetres, under a node that scales it."""
    bones = skeleton(style)
    turns, offsets = acted(bones, unit_m=scale)
    data, accessors, channels, samplers = bytearray(), [], [], []

    def add(values):
        rows = np.asarray(values, "<f4").reshape(len(values), -1)
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[rows.shape[1]]
        accessors.append(
            {
                "bufferView": 0,
                "byteOffset": len(data),
                "componentType": 5126,
                "count": len(rows),
                "type": kind,
            }
        )
        data.extend(rows.tobytes())
        return len(accessors) - 1

    times = add(np.arange(len(turns)) / fps)
    nodes = []
    for index, bone in enumerate(bones):
        children = [n for n, child in enumerate(bones) if child.parent == index]
        nodes.append(
            {"name": bone.name, "translation": offsets[0, index].tolist(), "children": children}
        )
        tracks = {
            "rotation": Rotation.from_matrix(turns[:, index]).as_quat(),
            "translation": offsets[:, index],
        }
        for part, values in tracks.items():
            if interpolation == "CUBICSPLINE":
                values = np.stack([0 * values, values, 0 * values], 1).reshape(-1, values.shape[1])
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": part}})
            samplers.append({"input": times, "output": add(values), "interpolation": interpolation})
    nodes += [
        {"name": "Armature", "matrix": np.diag([scale] * 3 + [1]).ravel().tolist(), "children": [0]}
    ]
    document = {
        "asset": {"version": "2.0"},
        "nodes": [*nodes, {"name": "Camera", "camera": 0}],
        "animations": [{"name": "take", "channels": channels, "samplers": samplers}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    return document, data


def write_gltf(path, document, data, uri=None):
    document["buffers"][0]["uri"] = (
        uri or "data:application/gltf-buffer;base64," + b64encode(data).decode()
    )
    path.write_text(json.dumps(document))
    return path


def write_fbx(path, style="unreal", *, fps=FPS, scene_fps=FPS, repeats=1, up="y"):
    """FBX 6.1, with linear keys on every channel."""
    bones = skeleton(style)
    turns, offsets = (np.concatenate([part] * repeats) for part in acted(bones, up=up))
    ticks = np.round(np.arange(len(turns)) * _TICKS_PER_S / fps).astype(int).tolist()
    names = [f"Model::{bone.name or f'end{index}'}" for index, bone in enumerate(bones)]
    models, links, curves = [], [], []
    for index, (bone, name) in enumerate(zip(bones, names, strict=True)):
        rest = ",".join(map(str, offsets[0, index]))
        models.append(
            f'Model: "{name}", "Limb" {{\nProperties60: {{\n'
            f'Property: "Lcl Translation", "Lcl Translation", "A+",{rest}\n}}\nTypeFlags: "Skeleton"\n}}'
        )
        links.append(
            f'Connect: "OO", "{name}", "{names[bone.parent] if index else "Model::Scene"}"'
        )
        angles = Rotation.from_matrix(turns[:, index]).as_euler("xyz", True, suppress_warnings=True)
        curves.append(f'Model: "{name}" {{\nChannel: "Transform" {{')
        for kind, values in {"T": offsets[:, index], "R": angles}.items():
            curves.append(f'Channel: "{kind}" {{')
            for axis, column in zip("XYZ", values.T.tolist(), strict=True):
                keys = ",".join(
                    f"{tick},{value:.5f},L" for tick, value in zip(ticks, column, strict=True)
                )
                curves.append(
                    f'Channel: "{axis}" {{\nKeyVer: 4005\nKeyCount: {len(ticks)}\nKey: {keys}\n}}'
                )
            curves.append("}")
        curves.append("}\n}")
    lines = [
        "; FBX 6.1.0 project file\nFBXHeaderExtension: {\nFBXVersion: 6100\n}\nDefinitions: {\n}",
        *["Objects: {", *models, "}\nConnections: {", *links, "}"],
        *[
            f'Takes: {{\nTake: "take" {{\nLocalTime: 0,{ticks[-1]}\nReferenceTime: 0,{ticks[-1]}',
            *curves,
            "}\n}",
        ],
        f'Version5: {{\nSettings: {{\nFrameRate: "{scene_fps}"\n}}\n}}\n',
    ]
    path.write_text("\n".join(lines))
    return path
