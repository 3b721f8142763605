"""What to take from a take, and how to change it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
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
    loop: bool = False  # keep only the stretch's best cycle, closed so that it repeats
    origin: bool = False  # start above the origin, facing +Z
    root_motion: bool = False  # a root bone carries the travel
    character: Path | None = None  # a rigged file, whose skeleton acts the take
    events: bool = False  # also write foot contacts and labels, as NAME.events.json

    def __post_init__(self) -> None:
        if self.in_place and self.root_motion:
            raise InputError("a clip cannot both stay in place and travel on a root bone")

    @property
    def moves_the_body(self) -> bool:
        return self.in_place or self.loop or self.origin or self.root_motion

    def clock(self, motion: Motion) -> tuple[Floats, float]:
        """Where each new frame falls among the take's, and the new rate."""
        frames = motion.frame_range(self.start_s, self.end_s)
        fps = motion.fps if self.fps is None else self.fps
        check_rate(fps)
        count = max(1, round(len(frames) * fps / motion.fps))
        check_size(count)
        places = (frames.start + np.arange(count) * motion.fps / fps).round(6)
        return np.minimum(places, frames[-1]), fps

    def cut(self, motion: Motion) -> Motion:
        """The stretch at its new rate, mirrored if it is to be."""
        motion = edits.sampled(motion, *self.clock(motion))
        return edits.mirrored(motion) if self.mirror else motion
