"""Looking for more like a stretch of a take."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.motion.geometry import unit
from locate_core.search.model import LIKENESS, SIDED
from locate_core.search.moments import Moments, running_max
from locate_core.search.shelf import Sheet, Shelf

_PACES = (1, 0.7, 1.4)  # a hit's length, over the example's
_OTHER_PACE = 0.98
_PART_CELLS, _MOST_PARTS = 2, 6


def likeness(cells: Floats) -> Floats:
    """[WIDTH]: weights that give a cell's cosine with the mean of `cells`, on either side."""
    return np.pad(unit(cells[:, :LIKENESS].mean(0)), (0, SIDED))


class ExampleFinder:
    """The example is cut into a few parts, which a hit must show in the same order."""

    weakest = 0.5
    swayed = 0.5

    def __init__(self, cells: Floats, shelf: Shelf) -> None:
        self._shelf, self._size, self._whole = shelf, len(cells), likeness(cells)
        count = int(np.clip(len(cells) // _PART_CELLS, 1, _MOST_PARTS))
        self._parts = np.array([likeness(part) for part in np.array_split(cells, count)])

    def promise(self) -> Floats:
        return self._shelf.best_blocks(self._whole[None])[:, 0]

    def moments(self, sheet: Sheet) -> Moments:
        sums = np.pad(sheet.dot(self._parts).cumsum(1, dtype=float), ((0, 0), (1, 0)))
        found = []
        for pace in _PACES:
            size = min(max(len(self._parts), round(self._size * pace)), len(sheet))
            count = len(sheet) - size + 1
            edges = np.linspace(0, size, len(self._parts) + 1).round().astype(int)
            scores = np.zeros(len(sheet), np.float32)  # of the window that starts on each cell
            for row, first, stop in zip(sums, edges, edges[1:], strict=False):
                scores[:count] += row[stop : stop + count] - row[first : first + count]
            scores[:count] *= sheet.real[size - 1 :] & (sheet.takes[size - 1 :] == sheet.takes[:count])
            scores *= (1 if pace == 1 else _OTHER_PACE) / size
            peaks = running_max(scores, sheet, min(size // 2 + 1, len(sheet) - 1))
            starts = np.flatnonzero((scores >= self.weakest) & (scores == peaks))
            found.append(Moments.guessed(starts, starts + size, scores[starts].clip(max=1)))
        return Moments.joined(found)
