"""Where a clip starts, which way it faces, and what carries it along."""

from dataclasses import replace

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import HIPS, SHOULDERS
from locate_core.geometry import length, yaw_matrices
from locate_core.motion.animation.animation import Animation
from locate_core.motion.cleanup.gaps import Gaps, ranges

_LEVEL = np.array([1.0, 0, 1])
_FIRST_S = 0.2  # over which the way that a clip starts facing is judged
_STRAIGHT_AHEAD = np.radians(15)  # Travel this near to the facing is made exactly forward.
_JOURNEY_M = 0.5
_OFF_THE_FLOOR_M = 0.1
_SMOOTHING_S = 0.35  # long enough to average out the sway of a stride
_STANDING_S = 1.0  # A foot that is down for longer is not walking.
_SWAY = np.array([0.25, 0.25, np.radians(25)])  # in x, z and heading: any less is not travel


def to_origin(animation: Animation, is_cycle: bool) -> Animation:
    """Starting above the origin and facing +Z, on a floor at zero."""
    joints, hub = animation.joints(), animation.character.hub
    start, journey = joints[0, 0] * _LEVEL, (joints[-1, 0] - joints[0, 0]) * _LEVEL
    first = joints if is_cycle else joints[: max(1, round(_FIRST_S * animation.fps))]
    facing = float(headings(first.mean(0, keepdims=True))[0])
    veer = (np.arctan2(journey[0], journey[2]) - facing + np.pi) % (2 * np.pi) - np.pi
    if length(journey) > _JOURNEY_M and abs(veer) < _STRAIGHT_AHEAD:
        facing += veer
    if abs(animation.floor_m) > _OFF_THE_FLOOR_M:
        start[1] = animation.floor_m
    deltas, places = animation.pose([hub])
    turn = yaw_matrices(np.array(-facing))
    animation.place(hub, turn @ deltas[:, 0], (places[:, 0] - start) @ turn.T)
    return replace(animation, floor_m=animation.floor_m - start[1])


def travel_of(animation: Animation, contacts: list[Gaps], is_cycle: bool) -> tuple[Floats, Floats]:
    """The body's path on the floor [T, 3] and its turn from the start [T], without its sway.

    It begins under the pelvis. It rests wherever the body stands, so that taking it away leaves
    planted feet planted.
    """
    joints = animation.joints()
    course = np.c_[joints[:, 0, [0, 2]], np.unwrap(headings(joints))]
    if is_cycle:
        path = np.linspace(course[0], course[-1], len(course))
    else:
        path = _smoothed(course, _SMOOTHING_S * animation.fps)
        path = _resting(path, _standing(path, contacts, animation.fps))
        small = np.ptp(path, axis=0) < _SWAY
        path[:, [small[:2].all(), small[:2].all(), small[2]]] = 0
    x, z, yaw = (path - path[0]).T
    return np.c_[x, np.zeros_like(x), z] + joints[0, 0] * _LEVEL, yaw


def hold_in_place(animation: Animation, path: Floats) -> None:
    hub = animation.character.hub
    animation.place(hub, positions=animation.pose([hub])[1][:, 0] - path)


def carry_on_root(animation: Animation, path: Floats, yaw: Floats) -> Animation:
    """The root bone takes the travel. The body is where it was."""
    animation = animation.with_root()
    character, turns = animation.character, yaw_matrices(yaw)
    assert character.root is not None
    deltas, places = animation.pose([character.hub])
    at_rest = character.skeleton.rest_positions[character.root] * (1 - _LEVEL)
    animation.place(character.root, turns, path + at_rest)
    animation.place(character.hub, deltas[:, 0], places[:, 0])
    return animation


def headings(joints: Floats) -> Floats:
    """[T], in radians from +Z. Hips and shoulders swing opposite ways, so both are used."""
    left = (joints[:, [HIPS[0], SHOULDERS[0]]] - joints[:, [HIPS[1], SHOULDERS[1]]]).sum(1)
    return np.arctan2(-left[:, 2], left[:, 0])


def _smoothed(course: Floats, width: float) -> Floats:
    """A Gaussian average that keeps both ends, and the speed at them."""
    reach = int(3 * width) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    padded = np.pad(course, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return np.stack([np.convolve(part, kernel / kernel.sum(), "valid") for part in padded.T], 1)


def _standing(path: Floats, contacts: list[Gaps], fps: float) -> Gaps:
    """The stretches in which a foot stays down and the body goes nowhere."""
    standing = np.zeros(len(path), bool)
    for first, stop in (contact for foot in contacts for contact in foot):
        standing[first:stop] |= stop - first >= min(_STANDING_S * fps, len(path))
    return tuple(
        (first, stop)
        for first, stop in ranges(standing)
        if length(np.ptp(path[first:stop, :2], axis=0)) < 1.5 * _JOURNEY_M
    )


def _resting(path: Floats, rests: Gaps) -> Floats:
    """`path`, held at its mean through each of `rests`, and bent between them to meet."""
    if not rests:
        return path
    known = np.concatenate([np.arange(first, stop) for first, stop in rests])
    changes = np.concatenate([path[a:b].mean(0) - path[a:b] for a, b in rests])
    frames = np.arange(len(path))
    return path + np.stack([np.interp(frames, known, change) for change in changes.T], 1)
