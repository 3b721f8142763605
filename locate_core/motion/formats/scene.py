"""Keyframed scenes, as glTF and FBX hold them, and the rig inside one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial

import numpy as np

from locate_core.arrays import Floats, Ints, all_finite, non_finite_rows
from locate_core.errors import InputError
from locate_core.geometry import length, quaternion_matrices, unit
from locate_core.motion.cleanup.gaps import ranges
from locate_core.motion.limits import MAX_NODES, check_nodes, check_rate, check_size
from locate_core.motion.rigs.rig import Origin, Rig

# Where each property is among a node's ten numbers.
PARTS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


@dataclass(frozen=True, eq=False)
class Channel:
    times_s: Floats  # [K], rising
    values: Floats  # [K, 3 or 4]; for a cubic, [K, 3, 3 or 4] with the tangents in and out
    stepped: bool = False

    def at(self, times_s: Floats) -> Floats:
        places = np.interp(times_s, self.times_s, np.arange(len(self.times_s)))
        before = (places + 1e-3).astype(int)  # times in single precision fall just short of a key
        after = np.minimum(before + 1, len(self.times_s) - 1)
        share = np.maximum(places - before, 0)[:, None]
        low, high = self.values[before], self.values[after]
        if self.values.ndim == 3:
            span_s = (self.times_s[after] - self.times_s[before])[:, None]
            slopes = span_s * share * (1 - share) * ((1 - share) * low[:, 2] - share * high[:, 0])
            return low[:, 1] + (high[:, 1] - low[:, 1]) * share**2 * (3 - 2 * share) + slopes
        if self.stepped or share.max() < 1e-3:
            return low
        if self.values.shape[1] == 3:
            return low + (high - low) * share
        low, high = unit(low), unit(high)
        high = np.where((low * high).sum(1, keepdims=True) < 0, -high, high)
        angle = 2 * np.arctan2(length(high - low), length(high + low))[:, None] + 1e-6
        return unit(
            low * np.sin((1 - share) * angle) / angle + high * np.sin(share * angle) / angle
        )


@dataclass(eq=False)
class SceneNode:
    name: str
    parent: int
    rest: Floats  # [10], laid out as PARTS
    is_bone: bool
    is_thing: bool  # a mesh, camera or light
    tracks: dict[str, Channel] = field(default_factory=dict)


def scene_rig(scene: list[SceneNode], start_s: float, end_s: float, fps: float) -> Rig:
    check_rate(fps)
    order = _skeleton(scene)
    nodes = [scene[index] for index in order]
    check_size((end_s - start_s) * fps, 3 * sum(bool(node.tracks) for node in nodes))
    times_s = start_s + np.arange(round((end_s - start_s) * fps) + 1) / fps
    lost = np.zeros(len(times_s), bool)
    for node in nodes:
        for part, track in node.tracks.items():
            if not all_finite(track.values):
                bad = non_finite_rows(track.values)
                if bad.all():
                    raise InputError(f"joint {node.name[:40]!r} has no usable {part} in any frame")
                lost |= np.interp(times_s, track.times_s, bad) > 0.01
                node.tracks[part] = Channel(track.times_s[~bad], track.values[~bad], track.stepped)
    rest = np.array([node.rest for node in nodes], np.float32)
    places = {index: place for place, index in enumerate(order)}
    return Rig(
        [node.name for node in nodes],
        np.array([places.get(node.parent, -1) for node in nodes]),
        *_transforms(rest),
        partial(_animate, nodes, rest, times_s),
        len(times_s),
        fps,
        gaps=ranges(lost),
        origins=[Origin(index, scene[index].is_bone) for index in order],
    )


def _animate(
    nodes: list[SceneNode], rest: Floats, times_s: Floats, frames: Ints, wanted: Ints
) -> tuple[Floats, Floats]:
    numbers = np.repeat(rest[wanted, :, None], len(frames), axis=2)
    for place, index in enumerate(wanted):
        for part, track in nodes[index].tracks.items():
            numbers[place, PARTS[part]] = track.at(times_s[frames]).T
    return _transforms(np.moveaxis(numbers, -1, 0))


def rest_matrix(scene: list[SceneNode], index: int) -> Floats:
    """[3, 4]: a node's turn and position in the scene, with no animation."""
    matrix = np.eye(3, 4)
    for _ in range(MAX_NODES):
        turn, offset = _transforms(scene[index].rest)
        matrix = turn @ matrix + np.outer(offset, [0, 0, 0, 1])
        if (index := scene[index].parent) < 0:
            return matrix
    raise InputError("its nodes are each other's parents")


def _transforms(numbers: Floats) -> tuple[Floats, Floats]:
    offsets, turns, scales = (numbers[..., part] for part in PARTS.values())
    return quaternion_matrices(turns) * scales[..., None, :], offsets


def _skeleton(scene: list[SceneNode]) -> list[int]:
    """Bones and what is animated, the empty nodes below them and all above; parents first."""
    children: dict[int, list[int]] = {}
    for index, node in enumerate(scene):
        children.setdefault(node.parent, []).append(index)
    order, waiting, depth, kept = [], children.get(-1, [])[::-1], {-1: 0}, set()
    unmarked = not any(node.is_bone or node.tracks for node in scene)
    while waiting:  # Nodes that are each other's parents are never reached.
        index = waiting.pop()
        node = scene[index]
        order.append(index)
        waiting += children.get(index, [])[::-1]
        depth[index] = depth[node.parent] + 1
        if node.is_bone or node.tracks or ((unmarked or node.parent in kept) and not node.is_thing):
            kept.add(index)
    if max((depth[index] for index in kept), default=0) < 4:
        raise InputError(
            "has no skeleton, only markers or objects; solve markers to a skeleton in your "
            "capture software, and export that"
        )
    for index in reversed(order):
        if index in kept:
            kept.add(scene[index].parent)
    check_nodes(len(kept) - 1)
    return [index for index in order if index in kept]


def distinct(names: Sequence[str]) -> list[str]:
    """Animations' names, with a number for each that is blank or repeated."""
    result: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name.encode(errors="replace").decode().replace("\0", "") or f"Animation {number}"
        while name in result:
            name += f" #{number}"
        result[name] = None
    return list(result)


def choose_animation(
    names: list[str], lengths_s: Sequence[float], wanted: str | None
) -> tuple[int, tuple[str, ...]]:
    """The index of the one that is `wanted`, or else of the longest, and any doubt about that."""
    if not names:
        raise InputError("holds no animation, only a still model")
    if wanted in names:
        return names.index(wanted), ()
    if wanted is not None:
        nearest = get_close_matches(wanted, names, 8, 0)
        raise InputError(f"has no animation {wanted!r}; the nearest are {', '.join(nearest)}")
    longest = int(np.argmax(lengths_s))
    doubt = (
        f"it holds {len(names)} animations, and the longest, {names[longest][:40]!r}, is read; "
        "--animation chooses another"
    )
    return longest, (doubt,) if len(names) > 1 else ()
