"""Candidate spans, in cells, and the vector that describes each."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.geometry import length, unit
from locate_core.motion.resample import interpolate

_PARTS, _CONTEXT_CELLS = 4, 3
_SETTING_CELLS, _SETTING_WEIGHT = 16, 0.7
_GROWTH, _STRIDE = 1.3, 0.2  # from one length to the next, and as a share of the length
_SHORTEST_CELLS = 1.5


def sliding_windows(cells: float, shortest: float, longest: float) -> Floats:
    """[M, 2]: starts and ends all over a take of so many cells. The whole of a short take is one."""
    powers = np.log(np.clip([shortest, longest], _SHORTEST_CELLS, None)) / np.log(_GROWTH)
    lengths = _GROWTH ** np.arange(np.floor(powers[0]), np.ceil(powers[1]) + 1)
    rows = []
    for size in np.unique(lengths.clip(max=cells)):
        starts = np.linspace(0, cells - size, 1 + round((cells - size) / max(1, _STRIDE * size)))
        rows.append(np.c_[starts, starts + size])
    return np.concatenate(rows)


def means_between(rows: Floats, edges: Floats) -> Floats:
    """[M, K - 1, F]: the mean of `rows` [N, F] between each two of `edges` [M, K].

    The first and last rows are held for a little beyond the take, and then there are zeros.
    """
    held = np.pad(rows, ((_CONTEXT_CELLS + 1,) * 2, (0, 0)), "edge")
    sums = interpolate(held.cumsum(0), edges.ravel() + _CONTEXT_CELLS)
    widths = np.diff(edges).clip(0.01).astype(np.float32)[..., None]
    return np.diff(sums.reshape(*edges.shape, rows.shape[1]), axis=1) / widths


def describe(rows: Floats, windows: Floats) -> Floats:
    """[M, 8 F] unit vectors: the means of each window's quarters, and near and far on each side."""
    inner = np.linspace(windows[:, 0], windows[:, 1], _PARTS + 1, axis=1)
    edges = np.c_[windows[:, 0] - _CONTEXT_CELLS, inner, windows[:, 1] + _CONTEXT_CELLS]
    parts = means_between(rows, edges)
    parts /= (
        length(parts)[..., None] + 0.05
    ) ** 0.7  # so that a slight gesture is like a large one
    parts[:, 1:-1] -= 0.2 * parts[:, 1:-1].mean(1, keepdims=True)
    wide = np.c_[windows[:, 0] - _SETTING_CELLS, windows, windows[:, 1] + _SETTING_CELLS]
    parts = np.concatenate([parts, _SETTING_WEIGHT * means_between(rows, wide)[:, ::2]], axis=1)
    return unit(parts.reshape(len(windows), parts.shape[1] * parts.shape[2]))
