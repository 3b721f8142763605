"""When each foot is planted, and keeping it so."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import FEET
from locate_core.geometry import length
from locate_core.motion.cleanup.conventions import leg_length
from locate_core.motion.cleanup.gaps import Gaps, ranges
from locate_core.motion.resample import interpolate

# In lengths of the leg, for the ankles and then the toes.
_HIGHEST = np.array([0.22, 0.22, 0.12, 0.12])
_FASTEST_PER_S = 0.5
_SHORTEST_S = 0.06  # of a contact, and of a break in one


def foot_contacts(joints: Floats, fps: float, floor_m: float) -> list[Gaps]:
    """For the left foot and then the right: each contact's first frame, and one past its last."""
    feet, leg_m, frames = joints[:, FEET], leg_length(joints), np.arange(len(joints))
    reach = max(1, round(fps / 60))
    before, after = np.maximum(frames - reach, 0), np.minimum(frames + reach, frames[-1])
    speeds = length(feet[after] - feet[before]) * fps / np.maximum(after - before, 1)[:, None]
    down = (speeds < _FASTEST_PER_S * leg_m) & (feet[..., 1] - floor_m < _HIGHEST * leg_m)
    contacts = []
    for planted in (down[:, :2] | down[:, 2:]).T:
        for first, stop in ranges(~planted):
            planted[first:stop] = (
                first > 0 and stop < len(planted) and stop - first < _SHORTEST_S * fps
            )
        contacts.append(tuple((a, b) for a, b in ranges(planted) if b - a >= _SHORTEST_S * fps))
    return contacts


def slide_corrections(feet: Floats, source: Floats, contacts: list[Gaps]) -> Floats:
    """How to move each foot [T, 2, 3] so that in its contacts it slides no further than `source`'s.

    Both are [T, 4, 3], in the order of FEET. Captured feet always creep a little, and longer legs
    would magnify that. Each correction is given back while the foot swings.
    """
    corrections, frames = np.zeros((len(feet), 2, 3)), np.arange(len(feet))
    for side, planted in enumerate(contacts):
        own, allowed = (_pivot_steps(each[:, [side, 2 + side]]) for each in (feet, source))
        excess = own * np.maximum(1 - length(allowed) / (length(own) + 1e-12), 0)[:, None]
        drift = np.insert(excess.cumsum(0), 0, 0, axis=0)
        if planted:
            known = np.concatenate([frames[first:stop] for first, stop in planted])
            held = np.concatenate([drift[a:b].mean(0) - drift[a:b] for a, b in planted])
            corrections[:, side] = interpolate(held, np.interp(frames, known, range(len(known))))
    return corrections


def _pivot_steps(foot: Floats) -> Floats:
    """[T - 1, 3]: the moves along the floor of whichever of ankle and toes is stiller."""
    steps = np.diff(foot, axis=0) * [1, 0, 1]
    return steps[np.arange(len(steps)), length(steps).argmin(1)]
