"""Finding the best cycle in a motion, and closing it so that it repeats without a seam."""

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.skeleton import FEET, LEGS
from locate_core.errors import InputError
from locate_core.geometry import (
    length,
    rotation_matrices,
    rotation_vectors,
    split_scale,
    yaw_matrices,
)
from locate_core.motion.animation.animation import Animation
from locate_core.motion.animation.contacts import foot_contacts
from locate_core.motion.animation.legs import plant_feet
from locate_core.motion.animation.travel import headings
from locate_core.motion.cleanup.conventions import leg_length

_SHORTEST_S = 0.4
_MOST_STARTS = 240
_LOOKAHEAD_S = 0.1  # Speeds count as the distance that they cover in this time.
_COVERAGE = 0.6  # of the whole motion's range, so that a pause beside the action is no cycle
_WIDEST_SEAM = 0.4  # of the cycle's own range
_STILL = 0.02  # of a leg: poses no further apart than this are as good as the same
_EASING_S = 0.2
_LEVEL = np.array([1.0, 0, 1])


class NoCycleError(InputError):
    """The motion never comes back to an earlier pose."""


def find_cycle(joints: Floats, fps: float) -> range:
    """The frames of the cycle that closes best, up to and including the one that repeats the first."""
    frames, shortest = len(joints), max(round(_SHORTEST_S * fps), 3)
    if frames <= shortest:
        raise NoCycleError(f"has no cycle to loop: a cycle lasts at least {_SHORTEST_S:g} s")
    joints = joints.astype(float) / leg_length(joints)
    starts = np.arange(0, frames - shortest, -(-frames // _MOST_STARTS))
    poses = joints - joints[:, :1] * _LEVEL
    apart = _distances(poses, starts)
    seams = np.hypot(apart, _distances(np.gradient(joints, axis=0) * fps * _LOOKAHEAD_S, starts))
    # Turning widens a seam, but adds no range: a walk round a corner loops on a straight stride.
    apart = np.minimum(apart, _distances(poses @ yaw_matrices(headings(joints)), starts))
    ahead = np.arange(frames) - starts[:, None]
    ranges = np.maximum.accumulate(apart * (ahead > 0), axis=1) + _STILL
    whole = np.median(apart.max(1))
    costs = np.where((ahead >= shortest) & (ranges >= _COVERAGE * whole), seams / ranges, np.inf)
    if costs.min() > _WIDEST_SEAM:
        raise NoCycleError(
            "has no cycle to loop: the body never returns to an earlier pose. "
            "Choose a stretch with a whole stride or repeat in it"
        )
    upheaval = _upheaval(joints)
    costs[costs > _WIDEST_SEAM] = np.inf
    costs *= 1 + upheaval[starts, None] + upheaval
    start, end = np.unravel_index(costs.argmin(), costs.shape)
    return range(starts[start], end + 1)


def _upheaval(joints: Floats) -> Floats:
    """[T]: high around the frames of most speed or acceleration, where a seam would show most."""
    speed = np.gradient(joints, axis=0)
    change = np.pad(length(np.diff(joints, 2, axis=0)).mean(1), 2, "edge")
    peaks = length(speed).mean(1), np.maximum.reduce([change[:-2], change[1:-1], change[2:]])
    return np.sum([(peak / (np.percentile(peak, 90) + 1e-9)) ** 4 for peak in peaks], axis=0)


def _distances(joints: Floats, starts: Ints) -> Floats:
    """[starts, T]: the root of the joints' mean squared distance between two frames."""
    rows = joints.reshape(len(joints), -1)
    squares = (rows**2).sum(1)
    gaps = squares[starts, None] + squares - 2 * rows[starts] @ rows.T
    return np.sqrt(np.maximum(gaps, 0) / joints.shape[1])


def close_cycle(cycle: Animation) -> None:
    """Make the last frame repeat the first, one stride further on, and at the same speed.

    The body's mismatch is spread over the whole cycle. Each foot's is made up while that foot
    moves, so a planted foot does not slide.
    """
    cycle.still_the_root()
    character, frames = cycle.character, cycle.frames
    ankles = [character.skeleton.nodes[leg[2]] for leg in LEGS]
    deltas, places = cycle.pose([*ankles, character.hub])
    evenly, easing = np.linspace(0, 1, frames)[:, None], _easing(frames, cycle.fps)
    stride = (places[-1, :2] - places[0, :2]).mean(0) * _LEVEL
    stepping = _stepping(cycle)

    rotations, scales = split_scale(cycle.turns)
    cycle.turns[:] = _closed_turns(rotations, evenly, easing) * scales[..., None, :]
    cycle.offsets[:] = _closed(cycle.offsets, evenly, easing)
    cycle.place(character.hub, positions=_closed(places[:, 2:], evenly, easing, stride)[:, 0])
    feet = _closed_turns(deltas[:, :2], stepping, easing)
    plant_feet(cycle, _closed(places[:, :2], stepping, easing, stride), feet)
    cycle.attach_followers()


def _stepping(cycle: Animation) -> Floats:
    """[T, 2], rising from 0 to 1 as each foot swings: fastest in mid-air, and not while it is down."""
    joints = cycle.joints()
    speeds = length(np.diff(joints[:, FEET], axis=0)).reshape(-1, 2, 2).min(1)
    for side, contacts in enumerate(foot_contacts(joints, cycle.fps, cycle.floor_m)):
        for first, stop in contacts:
            speeds[first:stop, side] = 0
    effort = speeds**2 + 1e-12
    return np.insert(effort.cumsum(0) / effort.sum(0), 0, 0, axis=0)


def _easing(frames: int, fps: float) -> Floats:
    """[T]: a brief swell that is 0 at the first frame, 1 at the second, and soon 0 again."""
    steps, width = np.arange(frames), min(max(_EASING_S * fps, 2), frames / 2)
    swell = steps * np.maximum(1 - steps / width, 0) ** 2
    return swell / swell[1]


def _closed(values: Floats, progress: Floats, easing: Floats, gain: Floats | float = 0) -> Floats:
    """`values` [T, n, k], changed as `progress` [T, n] rises to end `gain` beyond their start."""
    values = values + (progress[..., None] - 0.5) * (values[0] + gain - values[-1])
    return values + _smoothing(np.diff(values, axis=0), easing)


def _closed_turns(turns: Floats, progress: Floats, easing: Floats) -> Floats:
    """The same for rotations [T, n, 3, 3], as rotation vectors of the change that each needs."""
    gap = rotation_vectors(turns[0] @ turns[-1].swapaxes(1, 2))
    turns = rotation_matrices((progress[..., None] - 0.5) * gap) @ turns
    steps = rotation_vectors(turns[1:] @ turns[:-1].swapaxes(2, 3))
    return rotation_matrices(_smoothing(steps, easing)) @ turns


def _smoothing(steps: Floats, easing: Floats) -> Floats:
    """What to add near both ends for the seam to accelerate as the frames beside it do."""
    beside = (steps[1] - steps[0] + steps[-1] - steps[-2]) / 2
    kink = steps[0] - steps[-1] - beside
    # The swell accelerates the seam by 2, and the frames beside it by `easing[2] - 2`.
    return (easing + easing[::-1])[:, None, None] * -kink / (4 - easing[2])
