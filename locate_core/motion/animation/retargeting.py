"""Acting a take on a skeleton with other proportions and another rest pose.

Bones copy their turns. The hips' and feet's paths are the take's, scaled by the length of the
legs, and the knees bend to fit, so that a planted foot stays planted.
"""

import re
from functools import partial

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.skeleton import ARMS, FEET, HIPS, TRUNK, rest_joints
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import cross, inverse, quaternions, rotate, rotation_matrices, unit
from locate_core.motion.animation import own_rig
from locate_core.motion.animation.animation import Animation
from locate_core.motion.animation.character import Character
from locate_core.motion.animation.contacts import foot_contacts, slide_corrections
from locate_core.motion.animation.legs import plant_feet
from locate_core.motion.cleanup.conventions import leg_length
from locate_core.motion.cleanup.gaps import Gaps
from locate_core.motion.edits import mirrored, sampled
from locate_core.motion.motion import SOLE_M, Motion
from locate_core.motion.posing.figure import Figure, LocalPoses
from locate_core.motion.posing.turns import bone_turns
from locate_core.motion.rigs.mapped import spread

_UP = np.array([0, 1.0, 0])
_ANKLES, _TOES = FEET[:2], FEET[2:]
_TWIST = re.compile("twist|roll", re.IGNORECASE)


def on_character(
    character: Character,
    motion: Motion,
    places: Floats,
    fps: float,
    *,
    mirror: bool = False,
    steady: bool = True,
) -> Animation:
    """The take at the fractional frames `places`. On its own skeleton, every bone is kept as it is.

    Unless the feet are to be `steady`, each frame stands alone, so a take can be done in parts.
    """
    if motion.skeleton and (shared := character.shared_nodes(motion.skeleton)):
        animation = own_rig.replayed(character, motion, shared, places, fps)
        return own_rig.mirrored(animation) if mirror else animation
    cut = sampled(motion, places, fps)
    scale = character.leg_m / leg_length(motion.joints)
    cut = mirrored(cut) if mirror else cut
    contacts = foot_contacts(cut.joints, fps, motion.floor_m) if steady else []
    return _retargeted(character, cut, scale, motion.floor_m, contacts)


def character_figure(character: Character, motion: Motion) -> Figure:
    """The character at the performer's size, so that it meets the take's floor and other people."""
    scale = leg_length(motion.joints) / character.leg_m
    return Figure(
        character.body.scaled(scale), motion.frames, partial(_poses, character, motion, scale)
    )


def _poses(character: Character, motion: Motion, scale: float, frames: Ints) -> LocalPoses:
    animation = on_character(character, motion, frames.astype(float), motion.fps, steady=False)
    rotations, offsets = animation.local_poses()
    offsets *= scale
    offsets[:, character.rig.parents < 0, 1] += motion.floor_m - scale * animation.floor_m
    return rotations, offsets


def _retargeted(
    character: Character, motion: Motion, scale: float, floor_m: float, contacts: list[Gaps]
) -> Animation:
    skeleton, turns = character.skeleton, bone_turns(motion)
    animation = Animation.at_rest(character, motion.frames, motion.fps)
    _copy_turns(animation, turns)

    feet, joints = turns[:, _ANKLES], scale * motion.joints.astype(float)
    toes = np.median(rotate(feet.swapaxes(2, 3), joints[:, _TOES] - joints[:, _ANKLES]), axis=0)
    own_toes = _toes(character)
    flat_m = scale * (floor_m + SOLE_M) + max(-toes[:, 1].mean(), 0)  # the ankles' height
    joints[..., 1] += _ankle_height_m(character, own_toes) - flat_m

    places = animation.pose([character.hub, *(skeleton.nodes[hip] for hip in HIPS)])[1]
    above_hips = places[:, 0] - places[:, 1:].mean(1)
    animation.place(character.hub, positions=joints[:, HIPS].mean(1) + above_hips)
    ankles = joints[:, _ANKLES] + _pivot_on_toes(feet, toes - own_toes)
    own_feet = np.concatenate([ankles, ankles + rotate(feet, own_toes)], axis=1)
    plant_feet(animation, ankles + slide_corrections(own_feet, motion.joints[:, FEET], contacts))
    animation.attach_followers()
    return animation


def _copy_turns(animation: Animation, turns: Floats) -> None:
    """A node that matches none of the body's joints keeps its rest against its parent."""
    character = animation.character
    skeleton, rig = character.skeleton, character.rig
    trunk = spread(turns[:, TRUNK], len(skeleton.trunk))
    wanted = {character.hub: turns[:, J.PELVIS]}
    wanted |= zip(skeleton.trunk, trunk.swapaxes(0, 1), strict=True)
    wanted |= {node: turns[:, joint] for joint, node in skeleton.bones.items()}
    wanted |= _forearm_twists(character, turns)
    deltas = np.empty_like(animation.turns)
    for node, parent in enumerate(rig.parents.tolist()):
        if node in wanted:
            deltas[:, node] = wanted[node] @ skeleton.rest_frames[node].T
        else:
            deltas[:, node] = deltas[:, parent] if parent >= 0 else np.eye(3)
    world = skeleton.world_turns(deltas, rig.all_nodes)
    for node in wanted:
        back = inverse(world[:, rig.parents[node]]) if rig.parents[node] >= 0 else np.eye(3)
        animation.turns[:, node] = back @ world[:, node]


def _forearm_twists(character: Character, turns: Floats) -> dict[int, Floats]:
    """A twist bone takes half of the hand's turn about the forearm, so that the wrist keeps its shape."""
    skeleton, rig, twists = character.skeleton, character.rig, dict[int, Floats]()
    for _, elbow, wrist in ARMS:
        forearm = rig.lineage[:, skeleton.nodes[elbow]] & ~rig.lineage[:, skeleton.nodes[wrist]]
        if nodes := [
            n for n in np.flatnonzero(forearm).tolist()[1:] if _TWIST.search(rig.names[n])
        ]:
            axis = unit(rest_joints()[wrist] - rest_joints()[elbow])
            xyzw = quaternions(turns[:, elbow].swapaxes(1, 2) @ turns[:, wrist])
            half = np.arctan2(xyzw[:, :3] @ axis, xyzw[:, 3])
            twists |= dict.fromkeys(
                nodes, turns[:, elbow] @ rotation_matrices(np.outer(half, axis))
            )
    return twists


def _toes(character: Character) -> Floats:
    """[2, 3]: from each ankle to its toes, in the T-pose. A rig with no toes gets the body's."""
    skeleton, body = character.skeleton, rest_joints()
    ankles, toes = ([skeleton.nodes[joint] for joint in joints] for joints in (_ANKLES, _TOES))
    if ankles == toes:
        return (body[_TOES] - body[_ANKLES]) * character.leg_m / leg_length(body[None])
    ahead = skeleton.rest_positions[toes] - skeleton.rest_positions[ankles]
    return rotate(skeleton.rest_frames[ankles].swapaxes(1, 2), ahead)


def _ankle_height_m(character: Character, toes: Floats) -> float:
    """Above the floor. Models stand on it at rest, but a BVH skeleton hangs from its origin."""
    skeleton, estimate = character.skeleton, SOLE_M + max(-float(toes[:, 1].mean()), 0)
    at_rest = float(skeleton.rest_positions[skeleton.nodes[J.LEFT_ANKLE], 1])
    return at_rest if abs(at_rest - estimate) < 0.15 * character.leg_m else estimate


def _pivot_on_toes(feet: Floats, shortfall: Floats) -> Floats:
    """How far to move the ankles, once the heels lift, for the toes to stay where they were.

    `shortfall` [2, 3] is how much further the performer's toes reach than the character's.
    """
    left = feet[..., 0] * (1 - _UP)
    flat = np.stack([left, np.broadcast_to(_UP, left.shape), cross(left, _UP)], -1)
    lifted = np.clip(-feet[..., 1, 2] / 0.1, 0, 1)
    return lifted[..., None] * rotate(feet - flat, shortfall)
