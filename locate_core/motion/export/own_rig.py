"""A BVH cut that keeps the rig of its source, and from a BVH the very values."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.skeleton import ARMS, LEGS
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.geometry import orthonormal, rotate, unit
from locate_core.motion.export.armature import Armature
from locate_core.motion.export.options import ExportOptions
from locate_core.motion.formats import bvh
from locate_core.motion.formats.bvh import Bvh
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.limits import check_size
from locate_core.motion.motion import Motion
from locate_core.motion.rigs.names import counterpart
from locate_core.motion.rigs.retarget import humanoid_of, mapping_for
from locate_core.motion.rigs.rig import Rig


def cut(source: Path, read: ReadOptions, rig: Rig, motion: Motion, options: ExportOptions) -> Bvh:
    """`rig` and `motion` are what reading `source` gave."""
    assert motion.upright is not None
    places, fps = options.clock(motion)
    nodes = humanoid_of(rig, mapping_for(rig, read.mappings)).nodes
    first, stop = int(places[0]), int(np.ceil(places[-1])) + 1
    if source.suffix.lower() == ".bvh":
        take, up = (
            bvh.load_exactly(source, read, range(first, stop), rig.gaps),
            unit(motion.upright[1]),
        )
        take = take if rig.kept is None else _reordered(take, rig.kept.tolist())
    else:
        frames = np.arange(first, stop)
        take, up = _baked(rig, nodes, frames, motion.upright), np.array([0, 1, 0])
        names = [node.name for node in take.nodes]
        nodes = {joint: names.index(_plain_names(rig)[node]) for joint, node in nodes.items()}
    check_size(len(places), take.values.shape[1])
    take = Bvh(take.nodes, take.rows_at(places - first), fps)
    take = _in_place(take, nodes, up) if options.in_place else take
    return _mirrored(take, nodes, up) if options.mirror else take


def _plain_names(rig: Rig) -> list[str]:
    names = rig.names if len(set(rig.names)) == len(rig.names) else rig.labels
    return [re.sub(r"[\s{}]", "_", name) or "_" for name in names]


def _baked(rig: Rig, nodes: dict[J, int], frames: Ints, upright: Floats) -> Bvh:
    """BVH has no scales and no turns at rest, so those go into the offsets."""
    shared = np.flatnonzero(rig.lineage[list(nodes.values())].all(0))
    if not len(shared):
        raise InputError("its limbs hang from no common joint, which BVH needs; export it as GLB")
    kept = np.flatnonzero(rig.lineage[:, shared[-1]])
    check_size(len(frames), 12 * len(kept))
    turns, positions = rig.world(frames, kept)
    axes, names = unit(upright), _plain_names(rig)
    turns = orthonormal(axes @ turns @ (axes @ rig.rest[0][kept]).swapaxes(1, 2))
    parents = np.r_[-1, np.searchsorted(kept, rig.parents[kept[1:]])]
    return Armature.from_world(
        [names[n] for n in kept], parents, turns, positions @ upright.T, rig.fps
    ).bvh()


def _in_place(take: Bvh, nodes: dict[J, int], up: Floats) -> Bvh:
    """A rig may carry its travel on the pelvis, on a root on the floor, or on both."""
    shared = np.flatnonzero(take.rig().lineage[list(nodes.values())].all(0))
    carriers = [node for node in shared.tolist() if (take.moving[node] >= 0).all()]
    for node in carriers:
        parent, pinned = take.nodes[node].parent, nodes[J.PELVIS] if node == carriers[-1] else node
        turns, positions = take.rig().world(np.arange(len(take.values)), [max(parent, 0), pinned])
        travel = positions[:, 1] * (up == 0)
        take.values[:, take.moving[node]] -= (
            rotate(turns[:, 0].swapaxes(1, 2), travel) if parent >= 0 else travel
        )
    return take


def _mirrored(take: Bvh, nodes: dict[J, int], up: Floats) -> Bvh:
    """Reflects the whole rig and swaps its sides' names, which is exact even if they differ in size."""
    rig = take.rig()
    across = rig.rest[1][nodes[J.LEFT_HIP]] - rig.rest[1][nodes[J.RIGHT_HIP]]
    axis = int(np.argmax((np.abs(across) + 1e-9) * (up == 0)))
    values, flip = take.values.copy(), np.where(np.arange(3) == axis, -1, 1)
    negated = take.columns[:, [axis, 3 + (axis + 1) % 3, 3 + (axis + 2) % 3]]
    values[:, negated[negated >= 0]] *= -1

    twins = _twins(rig, nodes)
    flipped = [
        replace(
            node,
            name=node.name and (rig.names[twin] or node.name),
            offset=tuple(flip * node.offset),
        )
        for node, twin in zip(take.nodes, twins, strict=True)
    ]
    # Listed as their twins were, a symmetrical rig's joints keep their order and their columns.
    order = sorted(range(len(twins)), key=lambda node: twins[rig.lineage[node]].tolist())
    return _reordered(Bvh(flipped, values, take.fps), order)


def _twins(rig: Rig, nodes: dict[J, int]) -> Ints:
    """Each node's like on the other side: by name or, failing that, by its place in a limb."""
    twins, places = np.arange(len(rig.names)), {name: n for n, name in enumerate(rig.names)}
    for node, name in enumerate(rig.names):
        other, side = counterpart(name, places)
        if side and rig.names.count(name) == 1 and counterpart(other, places)[0] == name:
            twins[node] = places[other]
    for left, right in (LEGS, ARMS):
        one, other = rig.lineage[[nodes[left[0]], nodes[right[0]]]]
        if twins[nodes[left[0]]] != nodes[right[0]]:
            sides = [
                np.flatnonzero(rig.lineage[:, own.argmax()]) for own in (one & ~other, other & ~one)
            ]
            if len(sides[0]) != len(sides[1]):
                raise InputError(
                    "its left and right limbs have different joints, so it cannot be mirrored"
                )
            twins[sides[0]], twins[sides[1]] = sides[1], sides[0]
    return twins


def _reordered(take: Bvh, order: list[int]) -> Bvh:
    places = {node: place for place, node in enumerate(order)}
    nodes = [replace(take.nodes[n], parent=places.get(take.nodes[n].parent, -1)) for n in order]
    columns = [take.columns[n, channel] for n in order for channel in take.nodes[n].channels]
    return Bvh(nodes, take.values[:, columns], take.fps)
