"""Filling triangles in NumPy alone: every row of every triangle at once."""

import numpy as np

from locate_core.arrays import Floats, Ints

_DEPTH_STEPS = 2**24


def rasterise(points: Floats, faces: Ints, width: int, height: int) -> tuple[Ints, Floats]:
    """The pixels that a mesh covers, as `y * width + x`, and the value of the nearest face at each.

    `points` [4, V] are x and y in pixels, depth and the value. Faces that point away are left out.
    """
    x, y = points[:2, faces.T]
    faces = faces[(x[1] - x[0]) * (y[2] - y[0]) < (x[2] - x[0]) * (y[1] - y[0])]
    faces = np.take_along_axis(faces, points[1, faces].argsort(1), axis=1)
    top, middle, bottom = (points.take(corner, axis=1) for corner in faces.T)  # each [4, F]

    face, row = _runs(top[1], bottom[1], height)
    top, middle, bottom = (corner.take(face, axis=1) for corner in (top, middle, bottom))
    is_upper = row < middle[1]
    long = _at_row(top, bottom, row)
    short = _at_row(np.where(is_upper, top, bottom), middle, row)
    span, column = _runs(np.minimum(long[0], short[0]), np.maximum(long[0], short[0]), width)
    if not len(span):
        return span, column

    slopes = (short[2:] - long[2:]) / _nonzero(short[0] - long[0])
    depth, value = long[2:].take(span, axis=1) + slopes.take(span, axis=1) * (
        column - long[0, span]
    )
    pixels = (row.astype(int) * width)[span] + column.astype(int)
    steps = (depth - depth.min()) * ((_DEPTH_STEPS - 2) / (np.ptp(depth) + 1e-6))
    order = np.argsort(pixels * _DEPTH_STEPS + steps.astype(int))
    nearest = order[np.diff(pixels[order], prepend=-1) > 0]
    return pixels[nearest], value[nearest]


def _runs(low: Floats, high: Floats, limit: int) -> tuple[Ints, Floats]:
    """The middles of the pixels within each range, each with the index of its range."""
    first, stop = (np.ceil(ends - 0.5).clip(0, limit).astype(int) for ends in (low, high))
    counts = stop - first
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, (np.arange(len(owners)) + (stop - counts.cumsum())[owners]).astype(
        np.float32
    ) + 0.5


def _at_row(start: Floats, end: Floats, row: Floats) -> Floats:
    return start + (end - start) * ((row - start[1]) / _nonzero(end[1] - start[1]))


def _nonzero(values: Floats) -> Floats:
    return np.where(values == 0, 1, values)
