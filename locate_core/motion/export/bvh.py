"""An animation as BVH, which has no scales and no turns at rest."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from locate_core.arrays import Floats
from locate_core.geometry import length, local_pose, offsets_of, unit
from locate_core.motion.animation.animation import Animation
from locate_core.motion.export.options import ExportOptions
from locate_core.motion.formats import bvh
from locate_core.motion.formats.bvh import Bvh, euler_angles
from locate_core.motion.formats.hierarchy import Node
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.limits import check_size
from locate_core.motion.motion import Motion

_RIGID_M = 1e-4  # a joint that strays less than this from its place needs no position of its own
_MOVES = (0, 1, 2)
_TURNS = (5, 3, 4)  # Z, X, Y, which every reader takes
_ROOT_TURNS = (4, 3, 5)  # heading outermost, so turning round never nears gimbal lock


def exact_cut(source: Path, read: ReadOptions, motion: Motion, options: ExportOptions) -> Bvh:
    """A stretch of a BVH file with its very values. `motion` is what reading `source` gave."""
    assert motion.skeleton
    places, fps = options.clock(motion)
    frames = range(int(places[0]), int(np.ceil(places[-1])) + 1)
    take = bvh.load_exactly(source, read, frames, motion.gaps)
    check_size(len(places), take.values.shape[1])
    kept = {origin.index: place for place, origin in enumerate(motion.skeleton.rig.origins)}
    nodes = [replace(take.nodes[n], parent=kept.get(take.nodes[n].parent, -1)) for n in kept]
    columns = [take.columns[n, channel] for n in kept for channel in take.nodes[n].channels]
    return Bvh(nodes, take.rows_at(places - frames.start)[:, columns], fps)


def as_bvh(animation: Animation) -> Bvh:
    """A BVH skeleton keeps its units, axes and channels. Any other gets metres, with Y up."""
    character = animation.character
    rig, top = character.rig, character.hub if character.root is None else character.root
    names = rig.labels if len(set(rig.names) - {""}) < sum(map(bool, rig.names)) else rig.names
    if any(origin.channels for origin in rig.origins):
        joints = [
            Node(name and own, parent, tuple(offset), origin.channels)
            for name, own, parent, offset, origin in zip(
                rig.names, names, rig.parents.tolist(), rig.rest_offsets, rig.origins, strict=True
            )
        ]
        rigid = _RIGID_M / float(length(character.skeleton.to_world[0]))
        return _keyed(joints, animation.turns, animation.offsets, rigid, animation.fps)
    kept = np.flatnonzero(rig.lineage[:, top])
    parents = np.r_[-1, np.searchsorted(kept, rig.parents[kept[1:]])]
    rest = offsets_of(character.skeleton.rest_positions[kept], parents) * (parents >= 0)[:, None]
    joints = [
        Node(
            re.sub(r"[\s{}]", "_", names[node]) or "_",
            parent,
            tuple(offset),
            _ROOT_TURNS if node in (top, character.hub) else _TURNS,
        )
        for node, parent, offset in zip(kept, parents.tolist(), rest, strict=True)
    ]
    turns, offsets = local_pose(*animation.pose(kept.tolist()), parents)
    last = np.setdiff1d(np.arange(len(kept)), parents).tolist()
    joints += [Node("", n, tuple(_tip(joints[n].name, rest[n]))) for n in last]
    return _keyed(joints, turns, offsets, _RIGID_M, animation.fps)


def _keyed(joints: list[Node], turns: Floats, offsets: Floats, rigid: float, fps: float) -> Bvh:
    """The joints, depth first, each with the channels that its motion needs."""
    usual = np.median(offsets, axis=0)
    strays = np.abs(offsets - usual).max((0, 2)) > rigid
    nodes: list[Node] = []
    columns, waiting = [], [(n, -1) for n, joint in enumerate(joints) if joint.parent < 0][::-1]
    while waiting:
        index, parent = waiting.pop()
        joint = joints[index]
        children = [n for n, child in enumerate(joints) if child.parent == index]
        waiting += [(child, len(nodes)) for child in reversed(children)]
        if not joint.name:
            nodes.append(replace(joint, parent=parent))
            continue
        channels = _channels(joint.channels, strays[index] or parent < 0)
        offset = joint.offset if 0 in channels else tuple(usual[index])
        nodes.append(Node(joint.name, parent, offset, channels))
        order = tuple(channel - 3 for channel in channels if channel not in _MOVES)
        angles = euler_angles(turns[:, index], order)[:, np.argsort(order)]
        columns.append(np.c_[offsets[:, index], angles][:, channels])
    return Bvh(nodes, np.concatenate(columns, axis=1), fps)


def _channels(own: tuple[int, ...], moves: bool) -> tuple[int, ...]:
    """A joint's own, less any scale, with all three turns and all three moves or none."""
    channels = [channel for channel in own if channel < 6]
    if moves or set(channels) & set(_MOVES):
        channels = [channel for channel in _MOVES if channel not in channels] + channels
    return (*channels, *(channel for channel in _TURNS if channel not in channels))


def _tip(name: str, offset: Floats) -> Floats:
    """The End Site that gives a last bone its length. The built-in body's are known."""
    if name == "head":
        return np.array([0, 0.15, 0])
    if name.endswith("_foot"):
        return np.array([0, 0, 0.06])
    return 0.5 * offset + 1e-3 * unit(offset + 1e-9)
