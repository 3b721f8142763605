"""Turning takes into entries of the index."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import Tensor

from locate_core.arrays import Floats, Ints
from locate_core.body.skeleton import Joint
from locate_core.compute import choose_device, mixed_precision
from locate_core.features.body import FPS
from locate_core.features.windows import Window, windows
from locate_core.geometry import length
from locate_core.locate.batching import Batcher
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion
from locate_core.motion.signature import signature
from locate_core.scan import Scan, scan
from locate_core.search.model import CELL_S, WIDTH, SearchModel
from locate_core.search.network import load_network
from locate_core.search.store import CELL_UNIT, Entry


class Indexer:
    """`add` takes as they are read, and then `finish`. Takes share batches."""

    def __init__(self, model: SearchModel, device: str | None = None) -> None:
        self.model, self._device = model, choose_device(device)
        self._network = load_network(model).to(self._device)
        self._batcher = Batcher(self._device, self._embed)
        self._entries: list[Entry] = []

    def add(self, motion: Motion, cut: Sequence[Window] | None = None) -> None:
        """`cut` is the take's windows of steps, if a proposer has made them already."""
        count = max(1, math.ceil(motion.duration_s / CELL_S - 0.25))
        cells = np.zeros((count, WIDTH), np.int8)
        facts = (motion.frames, motion.fps, signature(motion), _speeds(motion, count))
        self._entries.append(Entry(self.model.identity, "", "", *facts, cells))
        for window in windows(motion.joints_at(FPS)) if cut is None else cut:
            self._batcher.add(cells, window)

    def finish(self, scans: Iterable[Scan]) -> list[Entry]:
        """An entry for each scan. Those with no error are the takes that were added, in order."""
        self._batcher.flush()
        entries, self._entries = iter(self._entries), []
        return [
            Entry(self.model.identity, read.stamp, read.rig, error=read.error)
            if read.error
            else replace(next(entries), stamp=read.stamp, rig=read.rig)
            for read in scans
        ]

    def index_files(self, files: Iterable[tuple[Path, ReadOptions]]) -> list[Entry]:
        scans = []
        for file in files:
            read, motion = scan(*file)
            scans.append(read)
            if motion:
                self.add(motion)
        return self.finish(scans)

    def _embed(self, batch: list[tuple[Ints, Window]], features: Tensor) -> None:
        with mixed_precision(self._device, training=False):
            embedded = (self._network(features) * CELL_UNIT).round().cpu().numpy()
        for (cells, window), rows in zip(batch, embedded, strict=True):
            first, stop = (time_s / CELL_S for time_s in window.owns_s)
            owned = np.arange(round(first), min(len(cells), math.ceil(stop)))
            cells[owned] = rows[owned - round(window.origin_s / CELL_S)]


def _speeds(motion: Motion, count: int) -> Floats:
    """Over the ground. The hips are sampled a second apart, so that their sway does not count."""
    middles = (np.arange(count) + 0.5) * CELL_S
    frames = (
        (np.array([middles - 0.5, middles + 0.5]) * motion.fps).round().clip(0, motion.frames - 1)
    )
    before, after = motion.joints[frames.astype(int), Joint.PELVIS][..., ::2]
    return (length(after - before) * motion.fps / (frames[1] - frames[0]).clip(1)).clip(max=99)
