"""Finding the places where one recording was joined to another."""

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.geometry import length

_JUMP_M = 0.01  # the joints' mean move in one frame, beyond what the frames around it explain
_CALM_FRAMES = 3


def find_cuts(joints: Floats) -> Ints:
    """The frames that do not follow from the one before: the body jumps, and then stays there."""
    moves = length(np.diff(joints, axis=0)).mean(1)
    if not len(moves):
        return np.zeros(0, int)
    padded = np.pad(moves, _CALM_FRAMES)
    around = np.sort(np.lib.stride_tricks.sliding_window_view(padded, 2 * _CALM_FRAMES + 1))
    # The third largest is ordinary motion, even when resampling has spread a jump over two frames.
    jumps = (moves == around[:, -1]) & (moves > _JUMP_M + 5 * around[:, -3])
    return np.flatnonzero(jumps) + 1
