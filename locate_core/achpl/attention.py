"""From the error map to boxes (section 3.5). Boxes are shares of the picture's sides."""

import cv2
import numpy as np

from locate_core.achpl.config import Preset
from locate_core.arrays import Bools, Floats
from locate_core.labels.boxes import area, centre

_CELLS = 16 * 16  # Finer maps are pooled to the paper's, so that K means the same in any preset.


def surprise(error: Floats, boxes: Floats) -> Floats:
    """Each box's share of the error, over the root of its area: no speck wins, nor the whole view."""
    shares = (error + 1e-6) / (error + 1e-6).sum()
    return _totals(shares, boxes) / np.sqrt(area(boxes))


def select(error: Floats, boxes: Floats, confidence: Floats, preset: Preset) -> Bools:
    """The boxes that the K cells of highest error point to, or the best N of them."""
    scale = min((_CELLS / error.size) ** 0.5, 1)
    grid = cv2.resize(error, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    top = np.zeros(grid.shape)
    top.flat[np.argsort(-grid, axis=None, kind="stable")[: preset.cells]] = 1
    if not error.any():  # A still picture gives no reason to prefer any cell.
        top[:] = 1
    if preset.by_centre:
        column, row = (centre(boxes) * top.shape[::-1]).astype(int).T
        chosen = top[row, column] > 0
    else:
        chosen = _totals(top, boxes) > 0.1
    chosen &= confidence >= preset.min_confidence * confidence[chosen].max(initial=0)
    merit = chosen * confidence * surprise(error, boxes)
    chosen[np.argsort(-merit, kind="stable")[preset.boxes :]] = False
    return np.asarray(chosen)


def _totals(grid: Floats, boxes: Floats) -> Floats:
    """The sum of the cells in each box. One that it partly covers counts in part."""

    def covered(low: Floats, high: Floats, count: int) -> Floats:
        edges = np.arange(count)
        return (high[:, None] * count - edges).clip(0, 1) - (low[:, None] * count - edges).clip(
            0, 1
        )

    rows = covered(boxes[:, 1], boxes[:, 3], grid.shape[0])
    columns = covered(boxes[:, 0], boxes[:, 2], grid.shape[1])
    return np.asarray(((rows @ grid) * columns).sum(1))
