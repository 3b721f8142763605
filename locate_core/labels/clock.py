"""Between a clip's frames and its seconds."""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Clock:
    """Edge n is where frame n starts, and the last edge is where the clip ends."""

    frames: int
    fps: float
    edges_s: Floats | None = None  # [frames + 1] for a video, whose rate may vary

    @property
    def duration_s(self) -> float:
        return self.time_s(self.frames)

    def time_s(self, edge: int) -> float:
        edge = min(max(edge, 0), self.frames)
        return edge / self.fps if self.edges_s is None else float(self.edges_s[edge])

    def edge(self, time_s: float) -> int:
        """The one nearest to a time."""
        if self.edges_s is None:
            return min(max(round(time_s * self.fps), 0), self.frames)
        after = min(max(int(np.searchsorted(self.edges_s, time_s)), 1), self.frames)
        return after - int(time_s - self.edges_s[after - 1] < self.edges_s[after] - time_s)
