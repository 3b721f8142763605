"""What to take from a take, and how to change it."""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats
from locate_core.motion import edits
from locate_core.motion.limits import check_rate, check_size
from locate_core.motion.motion import Motion


@dataclass(frozen=True)
class ExportOptions:
    start_s: float = 0
    end_s: float | None = None
    fps: float | None = None  # the take's own, unless a preview cannot play that fast
    mirror: bool = False
    in_place: bool = False
    joints: bool = False  # an .npz holds joint positions, in place of AMASS poses
    size: tuple[int, int] | None = None  # a preview's width and height

    def clock(self, motion: Motion) -> tuple[Floats, float]:
        """Where each new frame falls among the take's, and the new rate."""
        frames = motion.frame_range(self.start_s, self.end_s)
        fps = motion.fps if self.fps is None else self.fps
        check_rate(fps)
        count = max(1, round(len(frames) * fps / motion.fps))
        check_size(count)
        places = (frames.start + np.arange(count) * motion.fps / fps).round(6)
        return np.minimum(places, frames[-1]), fps

    def apply(self, motion: Motion) -> Motion:
        motion = edits.sampled(motion, *self.clock(motion))
        motion = edits.mirrored(motion) if self.mirror else motion
        return edits.in_place(motion) if self.in_place else motion
