"""What one pass of the network leaves of a subject. Search and naming need nothing else."""

import math
from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.features.pose import POSE_SIZE
from locate_core.labels.span import Span
from locate_core.locate.config import CELL_S

CELL_UNIT = 127  # cells are stored as bytes


@dataclass(frozen=True, eq=False)
class Encoding:
    frames: int
    fps: float
    cells: Ints  # [N, cell size] bytes: the embedding that text shares, one for each `CELL_S`
    poses: Ints  # [N, POSE_SIZE] bytes
    segments: Floats  # [S, 3]: where whole actions may start and end, in seconds, and how likely

    @classmethod
    def blank(cls, frames: int, fps: float, cell_size: int) -> "Encoding":
        count = cell_count(frames / fps)
        cells, poses = (np.zeros((count, size), np.int8) for size in (cell_size, POSE_SIZE))
        return cls(frames, fps, cells, poses, np.zeros((0, 3), np.float32))

    @property
    def duration_s(self) -> float:
        return self.frames / self.fps

    def cut(self, start_s: float, end_s: float) -> slice:
        """The cells of a stretch, of which there is at least one."""
        first = min(round(max(0, start_s) / CELL_S), len(self.cells) - 1)
        return slice(first, min(max(round(end_s / CELL_S), first + 1), len(self.cells)))

    def spans(self, label: str, times_s: Floats, scores: Floats, min_score: float) -> list[Span]:
        """Those of `times_s` [M, 2] that score enough, with their ends moved onto frames."""
        ends = (times_s * self.fps).round().clip(0, self.frames) / self.fps
        rows = np.c_[ends, scores.round(5)][(scores >= min_score) & (ends[:, 0] < ends[:, 1])]
        return [Span(label, *row) for row in rows.tolist()]


def cell_count(duration_s: float) -> int:
    return max(1, math.ceil(duration_s / CELL_S - 0.25))
