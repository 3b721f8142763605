"""A take on the skeleton that it was made on, with every bone as the file has it."""

from dataclasses import replace

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.skeleton import ARMS, LEGS
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.geometry import local_pose, orthonormal, split_scale
from locate_core.motion.animation.animation import Animation
from locate_core.motion.animation.character import Character
from locate_core.motion.edits import reflected
from locate_core.motion.motion import Motion
from locate_core.motion.resample import frames_around, interpolate
from locate_core.motion.rigs.names import counterpart
from locate_core.motion.rigs.rig import Rig


def replayed(
    character: Character, motion: Motion, shared: dict[int, int], places: Floats, fps: float
) -> Animation:
    """The take at the fractional frames `places`. `shared` gives its node for the character's."""
    assert motion.skeleton
    frames, among = frames_around(places)
    turns, offsets = motion.skeleton.rig.animate(frames, np.array(list(shared.values())))
    rotations, scales = (interpolate(part, among) for part in split_scale(turns.astype(float)))
    animation = Animation.at_rest(character, len(places), fps)
    animation.turns[:, list(shared)] = orthonormal(rotations) * scales[..., None, :]
    animation.offsets[:, list(shared)] = interpolate(offsets, among)
    return replace(animation, floor_m=motion.floor_m)


def mirrored(animation: Animation) -> Animation:
    """Each node does what its twin did, across X = 0. It is exact even if the sides differ in size."""
    character = animation.character
    skeleton, rig = character.skeleton, character.rig
    twins, frames = _twins(rig, skeleton.nodes), skeleton.rest_frames
    deltas, positions = animation.pose()
    deltas = reflected((deltas @ frames)[:, twins]) @ frames.swapaxes(1, 2)
    positions = positions[:, twins] * [-1, 1, 1] @ np.linalg.inv(skeleton.to_world).T
    turns = skeleton.world_turns(deltas, rig.all_nodes)
    still = [node for node in character.above_hub if not animation.moves(node)]
    turns[:, still], positions[:, still] = (part[still] for part in rig.rest)
    turns, offsets = local_pose(turns, positions, rig.parents)
    return replace(animation, turns=turns, offsets=offsets)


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
    for node in (
        node for node, name in enumerate(rig.names) if not name
    ):  # tips go with their joints
        tips = [
            n for n in np.flatnonzero(rig.parents == twins[rig.parents[node]]) if not rig.names[n]
        ]
        twins[node] = tips[0] if tips else node
    return twins
