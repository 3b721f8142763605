"""Animated glTF 2 and GLB. Only the nodes and their keys are read."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from locate_core.arrays import Floats, all_finite
from locate_core.errors import InputError
from locate_core.geometry import quaternions, split_scale
from locate_core.motion.formats.gltf_data import GltfData
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.rates import rate_of_keys
from locate_core.motion.formats.scene import (
    PARTS,
    Channel,
    SceneNode,
    choose_animation,
    distinct,
    scene_rig,
)
from locate_core.motion.rigs.rig import Rig

_Samplers: TypeAlias = dict[tuple[int, str], dict[str, Any]]  # by node and part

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
    with well_formed():
        data = GltfData(path)
        scene, animations = scene_nodes(data), _animations(data)
        lengths_s = [_length_s(data, samplers) for samplers in animations.values()]
        chosen, doubts = choose_animation(list(animations), lengths_s, options.animation)
        tracks = _tracks(data, list(animations.values())[chosen])
        for (node, part), track in tracks.items():
            scene[node].tracks[part] = track
    times = [track.times_s for track in tracks.values()]
    start_s, end_s = min(keys[0] for keys in times), max(keys[-1] for keys in times)
    rig = scene_rig(scene, start_s, end_s, rate_of_keys(max(times, key=len)))
    return replace(rig, states_up=True, metres_per_unit=1.0, doubts=doubts)


def animation_names(path: Path) -> list[str]:
    with well_formed():
        return list(_animations(GltfData(path)))


@contextmanager
def well_formed() -> Iterator[None]:
    """Whatever goes wrong in following a document's references is the file's fault."""
    try:
        yield
    except _MALFORMED as error:
        raise InputError(
            f"not a valid glTF file ({type(error).__name__}: {str(error)[:80]})"
        ) from error


def scene_nodes(data: GltfData) -> list[SceneNode]:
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
        rotation, scale = split_scale(matrix[:3, :3])
        return np.r_[matrix[:3, 3], quaternions(rotation), scale]
    parts = [
        np.array(node.get(part, still), float).reshape(len(still)) for part, still in _STILL.items()
    ]
    return np.concatenate(parts)


def _animations(data: GltfData) -> dict[str, _Samplers]:
    """By name, those that move any node."""
    names, found = [], []
    for animation in data.document.get("animations", ()):
        targets = [(channel["target"], channel["sampler"]) for channel in animation["channels"]]
        samplers = {
            (target["node"], target["path"]): animation["samplers"][sampler]
            for target, sampler in targets
            if "node" in target and target["path"] in PARTS
        }
        if samplers:
            names.append(str(animation.get("name", "")))
            found.append(samplers)
    return dict(zip(distinct(names), found, strict=True))


def _times_s(data: GltfData, samplers: _Samplers) -> dict[int, Floats]:
    """By accessor. Most tracks share theirs."""
    accessors = {sampler["input"] for sampler in samplers.values()}
    times = {accessor: data.accessor(accessor)[:, 0].astype(float) for accessor in accessors}
    if any(not all_finite(keys) or (np.diff(keys) < 0).any() for keys in times.values()):
        raise InputError("the times of its keys are not in order")
    return times


def _length_s(data: GltfData, samplers: _Samplers) -> float:
    return max(keys[-1] - keys[0] for keys in _times_s(data, samplers).values())


def _tracks(data: GltfData, samplers: _Samplers) -> dict[tuple[int, str], Channel]:
    tracks, times_s = {}, _times_s(data, samplers)
    for (node, part), sampler in samplers.items():
        data.item("nodes", node)
        times, kind = times_s[sampler["input"]], sampler.get("interpolation")
        width = len(_STILL[part])
        shape = (len(times), 3, width) if kind == "CUBICSPLINE" else (len(times), width)
        tracks[node, part] = Channel(
            times, data.accessor(sampler["output"]).reshape(shape), kind == "STEP"
        )
    return tracks
