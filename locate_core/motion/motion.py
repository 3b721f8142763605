"""The one type that every motion file is read into."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locate_core.arrays import Floats, all_finite, non_finite_rows
from locate_core.body.poses import SmplPoses
from locate_core.body.skeleton import FEET, JOINT_COUNT
from locate_core.errors import InputError
from locate_core.geometry import length
from locate_core.motion.cleanup.gaps import Gaps
from locate_core.motion.limits import MAX_DURATION_S, check_rate, check_size
from locate_core.motion.resample import resample
from locate_core.motion.rigs.mapped import MappedRig

SOLE_M = 0.02  # from the lowest foot joint down to the floor


@dataclass(frozen=True, eq=False)
class Motion:
    """One person's take: metres, Y up, right-handed. Frame n starts at n / fps seconds."""

    joints: Floats  # [T, 22, 3], in SMPL's order
    fps: float
    smpl: SmplPoses | None = None
    turns: Floats | None = None  # [T, 52, 3, 3], for an edited take: see `posing.turns`
    others: tuple["Motion", ...] = ()  # the file's other people, on the same frames and axes
    gaps: Gaps = ()  # frames that were bridged: first, and one past the last
    rig: str = ""  # the id under which a RigMapping for this file is kept
    doubts: tuple[str, ...] = ()  # why the mapping, units or up axis may be wrong, a line each
    upright: Floats | None = None  # [3, 3], from a rig's own axes and units to these
    skeleton: MappedRig | None = None  # the file's own rig, with all its bones' rotations

    def __post_init__(self) -> None:
        shape = self.joints.shape
        if shape[1:] != (JOINT_COUNT, 3):
            raise InputError(f"joints must have the shape [frames, 22, 3], not {list(shape)}")
        check_frames(self.joints, "joint position")
        check_rate(self.fps)
        if self.duration_s > MAX_DURATION_S:
            raise InputError(f"lasts {self.duration_s / 3600:.0f} hours; the limit is 24")

    @property
    def frames(self) -> int:
        return len(self.joints)

    @property
    def duration_s(self) -> float:
        return self.frames / self.fps

    @property
    def people(self) -> int:
        return 1 + len(self.others)

    @property
    def partner(self) -> "Motion | None":
        """The other person of a take that has two. A partner's own partner is None."""
        return self.others[0] if len(self.others) == 1 else None

    @cached_property
    def floor_m(self) -> float:
        return float(np.percentile(self.joints[:, FEET, 1].min(1), 5)) - SOLE_M

    def frame_at(self, time_s: float) -> int:
        return min(max(int(time_s * self.fps + 1e-6), 0), self.frames - 1)

    def joints_at(self, fps: float) -> Floats:
        return resample(self.joints, self.fps, fps)

    def frame_range(self, start_s: float = 0, end_s: float | None = None) -> range:
        """The frames from `start_s` up to `end_s`."""
        end_s = self.duration_s if end_s is None else end_s
        inside = 0 <= start_s < end_s < self.duration_s + 1 / self.fps
        first, stop = (round(time * self.fps) if inside else 0 for time in (start_s, end_s))
        if first >= min(stop, self.frames):
            raise InputError(
                f"{start_s:g} s to {end_s:g} s is not a stretch of this {self.duration_s:g} s take"
            )
        return range(first, min(stop, self.frames))

    def cut(
        self, start_s: float = 0, end_s: float | None = None, fps: float | None = None
    ) -> "Motion":
        """Everyone's joints from `start_s` up to `end_s`, at `fps`."""
        frames, fps = self.frame_range(start_s, end_s), fps or self.fps
        check_rate(fps)
        joints = resample(self.joints[frames.start : frames.stop], self.fps, fps)
        others = tuple(other.cut(start_s, end_s, fps) for other in self.others)
        return Motion(joints, fps, others=others)

    def energy(self, fps: float) -> Floats:
        """The joints' mean speed in m/s, sampled at `fps`."""
        joints = self.joints_at(fps)
        return length(np.diff(joints, axis=0, append=joints[-1:])).mean(1) * fps


def check_frames(values: Floats, what: str) -> None:
    """Refuse a take that is empty, too long, or has a value that is not a number."""
    if not len(values):
        raise InputError("has no frames")
    check_size(len(values))
    if not all_finite(values):
        raise InputError(
            f"frame {non_finite_rows(values).argmax()} has a {what} that is not a finite number"
        )
