"""Animated glTF 2 and GLB. Only the nodes and their keys are read."""

import struct
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from locate_core.arrays import Floats, all_finite
from locate_core.errors import InputError
from locate_core.geometry import length, orthonormal, quaternions
from locate_core.motion.formats.gltf_data import GltfData
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.rates import rate_of_keys
from locate_core.motion.formats.scene import PARTS, Channel, SceneNode, choice_doubts, scene_rig
from locate_core.motion.rigs.rig import Rig

MAX_SCENE_NODES = 100_000
_STILL = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_MALFORMED = (
    AttributeError,
    LookupError,
    OverflowError,
    RuntimeError,
    TypeError,
    ValueError,
    struct.error,
)


def read(path: Path, options: ReadOptions) -> Rig:
    try:
        data = GltfData(path)
        scene = _nodes(data)
        name, count, tracks = _longest_animation(data)
        for (node, part), track in tracks.items():
            scene[node].tracks[part] = track
    except _MALFORMED as error:
        raise InputError(
            f"not a valid glTF file ({type(error).__name__}: {str(error)[:80]})"
        ) from error
    times = [track.times_s for track in tracks.values()]
    start_s, end_s = min(keys[0] for keys in times), max(keys[-1] for keys in times)
    rig = scene_rig(scene, start_s, end_s, rate_of_keys(max(times, key=len)))
    return replace(rig, states_up=True, metres_per_unit=1.0, doubts=choice_doubts(name, count))


def _nodes(data: GltfData) -> list[SceneNode]:
    nodes = data.document.get("nodes", [])
    if len(nodes) > MAX_SCENE_NODES:
        raise InputError(f"has more nodes than the limit of {MAX_SCENE_NODES:,}")
    bones = {joint for skin in data.document.get("skins", ()) for joint in skin["joints"]}
    parents = {child: n for n, node in enumerate(nodes) for child in node.get("children", ())}
    return [
        SceneNode(
            str(node.get("name") or f"node {index}"),
            parents.get(index, -1),
            _rest(node),
            is_bone=index in bones,
            is_thing="mesh" in node or "camera" in node,
        )
        for index, node in enumerate(nodes)
    ]


def _rest(node: dict[str, Any]) -> Floats:
    if "matrix" in node:
        matrix = np.array(node["matrix"], float).reshape(4, 4).T
        scale = length(matrix[:3, :3].T) * [1, 1, -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1]
        return np.r_[matrix[:3, 3], quaternions(orthonormal(matrix[:3, :3])), scale]
    parts = [
        np.array(node.get(part, still), float).reshape(len(still)) for part, still in _STILL.items()
    ]
    return np.concatenate(parts)


def _longest_animation(data: GltfData) -> tuple[str, int, dict[tuple[int, str], Channel]]:
    """Its name, how many there are, and its tracks by node and part."""

    @cache
    def times_s(accessor: int) -> Floats:
        times = data.accessor(accessor)[:, 0].astype(float)
        if not all_finite(times) or (np.diff(times) < 0).any():
            raise InputError("the times of its keys are not in order")
        return times

    def samplers(animation: dict[str, Any]) -> dict[tuple[int, str], dict[str, Any]]:
        targets = [(channel["target"], channel["sampler"]) for channel in animation["channels"]]
        return {
            (target["node"], target["path"]): animation["samplers"][sampler]
            for target, sampler in targets
            if "node" in target and target["path"] in PARTS
        }

    def length_s(animation: dict[str, Any]) -> float:
        return max(
            times_s(s["input"])[-1] - times_s(s["input"])[0] for s in samplers(animation).values()
        )

    animations = list(filter(samplers, data.document.get("animations", ())))
    if not animations:
        raise InputError("holds no animation, only a still model")
    longest = max(animations, key=length_s)
    tracks = {}
    for (node, part), sampler in samplers(longest).items():
        data.item("nodes", node)
        times, kind = times_s(sampler["input"]), sampler.get("interpolation")
        width = len(_STILL[part])
        shape = (len(times), 3, width) if kind == "CUBICSPLINE" else (len(times), width)
        tracks[node, part] = Channel(
            times, data.accessor(sampler["output"]).reshape(shape), kind == "STEP"
        )
    return str(longest.get("name", "")), len(animations), tracks
