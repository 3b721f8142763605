"""The index in memory: every take's cells end to end, and coarse blocks to shortlist takes by."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.geometry import length
from locate_core.motion.signature import SIGNATURE_SIZE, recordings
from locate_core.search.model import CELL_S, LIKENESS, WIDTH
from locate_core.search.store import CELL_UNIT, Entry

BLOCK_CELLS = 8
_BY_BLOCK = ("cells", "speeds", "blocks")
_SAMPLED_BLOCKS = 3000


class Place(NamedTuple):
    take: int
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Shelf:
    """A take is known by its place here. It fills whole blocks, and ends in an empty cell."""

    serials: Ints  # [takes]
    frames: Ints  # [takes]
    rates: Floats  # [takes]
    sizes: Ints  # [takes], in cells
    signatures: Floats  # [takes, SIGNATURE_SIZE]
    cells: Ints  # [blocks, BLOCK_CELLS, WIDTH]
    speeds: Floats  # [blocks, BLOCK_CELLS]
    blocks: Floats  # [blocks, WIDTH]: the mean of each, scaled like a cell

    @classmethod
    def of(cls, entries: Mapping[int, Entry]) -> "Shelf":
        """`entries` are by serial."""
        takes = entries.values()
        sizes = np.array([len(take.cells) for take in takes], int)
        ends = np.cumsum(np.r_[0, sizes // BLOCK_CELLS + 1]) * BLOCK_CELLS
        cells, speeds = np.zeros((ends[-1], WIDTH), np.int8), np.zeros(ends[-1], np.float16)
        for take, first, size in zip(takes, ends.tolist(), sizes.tolist(), strict=False):
            cells[first : first + size], speeds[first : first + size] = take.cells, take.speeds
        blocked = cells.reshape(-1, BLOCK_CELLS, WIDTH)
        sums = blocked.sum(1, np.int16).astype(np.float32)
        return cls(
            np.array(list(entries), int),
            np.array([take.frames for take in takes], int),
            np.array([take.fps for take in takes], float),
            sizes,
            np.array([take.signature for take in takes], "f4").reshape(-1, SIGNATURE_SIZE),
            blocked,
            speeds.reshape(-1, BLOCK_CELLS),
            sums / length(sums[:, :LIKENESS]).clip(1)[:, None],
        )

    def changed(self, kept: Bools, added: "Shelf") -> "Shelf":
        if kept.all() and not len(added.serials):
            return self
        kept_blocks = kept.repeat(np.diff(self.edges))

        def joined(name: str) -> Floats:
            old, new = getattr(self, name), getattr(added, name)
            rows = kept_blocks if name in _BY_BLOCK else kept
            return np.concatenate([old if rows.all() else old[rows], new]) if len(old) else new

        return Shelf(*(joined(field.name) for field in fields(self)))  # type: ignore[arg-type]

    @cached_property
    def edges(self) -> Ints:
        """[takes + 1]: the block that each take starts on."""
        return np.cumsum(np.r_[0, self.sizes // BLOCK_CELLS + 1])

    @cached_property
    def durations_s(self) -> Floats:
        return self.frames / self.rates

    @cached_property
    def recordings(self) -> Ints:
        """[takes]: the first take that is the same recording."""
        return np.array(recordings(self.signatures), int)

    @cached_property
    def sample(self) -> Floats:
        """[N, WIDTH]: blocks that stand for the library at large."""
        blocks = self.blocks[:: -(-len(self.blocks) // _SAMPLED_BLOCKS)]
        return blocks[blocks.any(1) | (not blocks.any())]

    def best_blocks(self, weights: Floats) -> Floats:
        """[takes, K]: the most that a block of each take gives with each of `weights` [K, WIDTH]."""
        return np.maximum.reduceat(self.blocks @ weights.T, self.edges[:-1])

    def stretch(self, take: int, start_s: float, end_s: float) -> Floats:
        """[N, WIDTH], with N at least 1."""
        first = min(round(start_s / CELL_S), self.sizes[take] - 1)
        stop = np.clip(round(end_s / CELL_S), first + 1, self.sizes[take])
        cells = self.cells[self.edges[take] : self.edges[take + 1]].reshape(-1, WIDTH)
        return cells[first:stop] / np.float32(CELL_UNIT)


class Sheet:
    """Some takes, laid end to end to be looked at closely. Places on it are counted in cells."""

    def __init__(self, shelf: Shelf, takes: Ints) -> None:
        counts = np.diff(shelf.edges)[takes]
        firsts = np.cumsum(counts) - counts
        blocks = (shelf.edges[takes] - firsts).repeat(counts) + np.arange(counts.sum())
        self.origins = np.full(len(shelf.sizes), -1)  # [all takes]: where each starts, if here
        self.origins[takes] = firsts * BLOCK_CELLS
        self.takes = takes.repeat(counts * BLOCK_CELLS)  # [N]
        self.real = np.arange(len(self.takes)) < (self.origins + shelf.sizes)[self.takes]
        self.speeds = shelf.speeds[blocks].ravel()
        self._cells = shelf.cells[blocks].reshape(-1, WIDTH).astype(np.float32)

    def __len__(self) -> int:
        return len(self.takes)

    def dot(self, weights: Floats) -> Floats:
        """[K, N], from [K, WIDTH]."""
        return (weights / CELL_UNIT).astype(np.float32) @ self._cells.T
