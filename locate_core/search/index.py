"""The index in memory: every take's cells end to end, and coarse blocks to shortlist takes by.

Here a take is one person's: a file of two people gives two.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.features.pose import POSE_SIZE
from locate_core.geometry import length, unit
from locate_core.locate.config import CELL_S
from locate_core.locate.encoding import Encoding
from locate_core.motion.signature import SIGNATURE_SIZE, recordings
from locate_core.search.store import Entry

BLOCK_CELLS = 8
_SAMPLED_BLOCKS = 3000


class Place(NamedTuple):
    take: int
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class SearchIndex:
    """A take is known by its place here. It fills whole blocks, and ends in an empty cell."""

    serials: Ints  # [takes]
    frames: Ints  # [takes]
    rates: Floats  # [takes]
    sizes: Ints  # [takes], in cells
    signatures: Floats  # [takes, SIGNATURE_SIZE]
    segment_counts: Ints  # [takes]
    segments: Floats  # [segments, 3], as in an `Encoding`
    cells: Ints  # [blocks, BLOCK_CELLS, cell size]
    poses: Ints  # [blocks, BLOCK_CELLS, POSE_SIZE]
    blocks: Floats  # [blocks, cell size]: the direction of each one's mean

    @classmethod
    def of(cls, entries: Mapping[int, Entry], cell_size: int) -> "SearchIndex":
        """`entries` are by serial."""
        takes = [entry.encoding for entry in entries.values()]
        sizes = np.array([len(take.cells) for take in takes], int)
        ends = np.cumsum(np.r_[0, sizes // BLOCK_CELLS + 1]) * BLOCK_CELLS
        cells, poses = (np.zeros((ends[-1], size), np.int8) for size in (cell_size, POSE_SIZE))
        for take, first, size in zip(takes, ends.tolist(), sizes.tolist(), strict=False):
            cells[first : first + size], poses[first : first + size] = take.cells, take.poses
        blocked = cells.reshape(-1, BLOCK_CELLS, cell_size)
        return cls(
            np.array(list(entries), int),
            np.array([take.frames for take in takes], int),
            np.array([take.fps for take in takes], float),
            sizes,
            np.array([e.signature for e in entries.values()], "f4").reshape(-1, SIGNATURE_SIZE),
            np.array([len(take.segments) for take in takes], int),
            np.concatenate([np.zeros((0, 3), "f4"), *(take.segments for take in takes)]),
            blocked,
            poses.reshape(-1, BLOCK_CELLS, POSE_SIZE),
            unit(blocked.sum(1, np.int16).astype(np.float32)),
        )

    def changed(self, kept: Bools, added: "SearchIndex") -> "SearchIndex":
        if kept.all() and not len(added.serials):
            return self
        rows = dict.fromkeys(("cells", "poses", "blocks"), kept.repeat(np.diff(self.edges)))
        rows["segments"] = kept.repeat(self.segment_counts)

        def joined(name: str) -> Floats:
            old, new = getattr(self, name), getattr(added, name)
            old = old if kept.all() else old[rows.get(name, kept)]
            return np.concatenate([old, new]) if len(old) else new

        return SearchIndex(*(joined(field.name) for field in fields(self)))  # type: ignore[arg-type]

    @cached_property
    def edges(self) -> Ints:
        """[takes + 1]: the block that each take starts on."""
        return np.cumsum(np.r_[0, self.sizes // BLOCK_CELLS + 1])

    @cached_property
    def segment_edges(self) -> Ints:
        return np.cumsum(np.r_[0, self.segment_counts])

    @cached_property
    def durations_s(self) -> Floats:
        return self.frames / self.rates

    @cached_property
    def recordings(self) -> Ints:
        """[takes]: the first take that is the same recording."""
        return np.array(recordings(self.signatures), int)

    @cached_property
    def sample(self) -> Floats:
        """[N, cell size]: blocks that stand for the library at large."""
        blocks = self.blocks[:: -(-len(self.blocks) // _SAMPLED_BLOCKS)]
        return blocks[blocks.any(1) | (not blocks.any())]

    def best_blocks(self, weights: Floats) -> Floats:
        """[takes, K]: the most that a block of each take gives with each of the K `weights`."""
        return np.maximum.reduceat(self.blocks @ weights.T.astype(np.float32), self.edges[:-1])

    def encoding(self, take: int) -> Encoding:
        blocks, size = slice(*self.edges[take : take + 2]), self.sizes[take]
        cells, poses = (
            np.concatenate(values[blocks])[:size] for values in (self.cells, self.poses)
        )
        segments = self.segments[slice(*self.segment_edges[take : take + 2])]
        return Encoding(int(self.frames[take]), float(self.rates[take]), cells, poses, segments)

    def direction(self, place: Place) -> Floats:
        """The unit vector of a stretch."""
        encoding = self.encoding(place.take)
        return unit(encoding.cells[encoding.cut(*place[1:])].sum(0, np.float32))


class Shortlist:
    """Some takes, laid end to end to be looked at closely. Places on it are counted in cells."""

    def __init__(self, index: SearchIndex, takes: Ints) -> None:
        counts = np.diff(index.edges)[takes]
        blocks = ranges(index.edges[takes], counts)
        self.starts, self.sizes = (np.cumsum(counts) - counts) * BLOCK_CELLS, index.sizes[takes]
        self.origins = np.full(len(index.sizes), -1)  # [all takes]: where each starts, if here
        self.origins[takes] = self.starts
        self.takes = takes.repeat(counts * BLOCK_CELLS)  # [N]
        self.limits = (self.origins + index.durations_s / CELL_S)[self.takes]  # where its take ends
        self.real = np.arange(len(self.takes)) < (self.origins + index.sizes)[self.takes]
        self.poses = index.poses[blocks].reshape(-1, POSE_SIZE)
        self.cells = index.cells[blocks].reshape(len(self.takes), -1).astype(np.float32)
        segments = index.segments[ranges(index.segment_edges[takes], index.segment_counts[takes])]
        offsets = self.starts.repeat(index.segment_counts[takes])
        self.segments = np.c_[offsets[:, None] + segments[:, :2] / CELL_S, segments[:, 2]]

    def __len__(self) -> int:
        return len(self.takes)

    def dot(self, weights: Floats) -> Floats:
        """[K, N]: each cell's unit vector with each of the K `weights`."""
        return weights.astype(np.float32) @ self.cells.T / self._lengths

    def pooled(self, first: Ints, stop: Ints) -> Floats:
        """[M, cell size]: the unit vector of each stretch."""
        return unit(self._sums[stop] - self._sums[first])

    @cached_property
    def _lengths(self) -> Floats:
        return length(self.cells).clip(1)

    @cached_property
    def _sums(self) -> Floats:
        """Exact while they stay under 2 ** 24, and close enough beyond."""
        sums = np.zeros((len(self) + 1, self.cells.shape[1]), np.float32)
        blocked = sums[1:].reshape(-1, BLOCK_CELLS, sums.shape[1])
        blocked[:] = self.cells.reshape(blocked.shape)
        for cell in range(1, BLOCK_CELLS):  # many times faster than one long cumsum
            blocked[:, cell] += blocked[:, cell - 1]
        blocked[1:] += blocked[:-1, -1].cumsum(0)[:, None]
        return sums


def ranges(firsts: Ints, counts: Ints) -> Ints:
    """`range(first, first + count)` for each, end to end."""
    return (firsts - np.cumsum(counts) + counts).repeat(counts) + np.arange(counts.sum())
