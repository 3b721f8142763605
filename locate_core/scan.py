"""What reading a clip's file gave, small enough to pass between processes."""

import zlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from locate_core.arrays import Floats
from locate_core.errors import InputError, MissingRateError
from locate_core.files import fingerprint
from locate_core.labels.clock import Clock
from locate_core.motion.formats import read_motion, read_rig
from locate_core.motion.formats.humanml3d import ASSUMED_RATE
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind, kind_of
from locate_core.motion.motion import Motion
from locate_core.motion.rigs.mapping import UnmappedRigError
from locate_core.video import Video, open_video
from locate_core.video.video import Report


class Fault(StrEnum):
    """Why a clip cannot be read, told apart by what would mend it."""

    MISSING = "missing"
    NEEDS_RATE = "needs rate"
    NEEDS_MAPPING = "needs mapping"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Scan:
    stamp: str
    frames: int = 0
    fps: float = 0
    error: InputError | None = None
    content: str = ""  # the file's fingerprint
    rig: str = ""
    people: int = 1
    doubts: tuple[str, ...] = ()
    borrows_rate: bool = False  # the file states no rate, so `fps` is given or assumed
    size: tuple[int, int] | None = None  # a video's width and height
    edges_s: Floats | None = field(default=None, compare=False)  # a video's: see `Clock`

    @property
    def clock(self) -> Clock:
        return Clock(self.frames, self.fps, self.edges_s)

    @property
    def fault(self) -> Fault | None:
        if not self.error:
            return None
        if isinstance(self.error, MissingRateError):
            return Fault.NEEDS_RATE
        if isinstance(self.error, UnmappedRigError):
            return Fault.NEEDS_MAPPING
        return Fault.UNREADABLE if self.stamp else Fault.MISSING


def stamp(path: Path, options: ReadOptions, rig: str = "") -> str:
    """Changes whenever reading the file, whose rig is `rig`, might give something else."""
    try:
        status = path.stat()
    except OSError:
        return ""
    settings = f"{options.fps and float(options.fps)} {options.up} {options.person}"
    if options.animation is not None:
        settings += f" {options.animation!r}"
    return f"{status.st_size} {status.st_mtime_ns} {settings}{_mapped(options, rig)}"


def scan(path: Path, options: ReadOptions) -> tuple[Scan, Motion | None]:
    """Read a take or a video. A video is closed again: `scan_video` keeps it open."""
    if kind_of(path) == Kind.VIDEO:
        result, video = scan_video(path, options)
        if video:
            video.close()
        return result, None
    before = stamp(path, options)
    try:
        motion, content = read_motion(path, options), fingerprint(path)
    except InputError as error:
        mendable = isinstance(error, UnmappedRigError) or options.mappings
        rig = _rig_of(path, options) if mendable else ""
        return Scan(before + _mapped(options, rig), error=error, rig=rig), None
    result = Scan(
        before + _mapped(options, motion.rig),
        motion.frames,
        motion.fps,
        content=content,
        rig=motion.rig,
        people=motion.people,
        doubts=motion.doubts,
        borrows_rate=not _states_rate(path, options, motion),
    )
    return result, motion


def scan_video(
    path: Path, options: ReadOptions, report: Report | None = None
) -> tuple[Scan, Video | None]:
    before = stamp(path, options)
    try:
        content, video = fingerprint(path), open_video(path, options.fps, report)
    except InputError as error:
        return Scan(before, error=error), None
    result = Scan(
        before,
        video.frames,
        video.fps,
        content=content,
        doubts=tuple(video.notes),
        borrows_rate=path.is_dir(),
        size=(video.width, video.height),
        edges_s=video.times,
    )
    return result, video


def _mapped(options: ReadOptions, rig: str) -> str:
    used = "".join(m.to_json() for m in options.mappings if m.rig == rig)
    return f" {zlib.crc32(used.encode())}" if used else ""


def _rig_of(path: Path, options: ReadOptions) -> str:
    try:
        return read_rig(path, options).id
    except InputError:
        return ""


def _states_rate(path: Path, options: ReadOptions, motion: Motion) -> bool:
    """`motion` is the file as read with `options`."""
    try:
        if motion.fps in (options.fps, options.fallback_fps):
            motion = read_motion(path, replace(options, fps=None, fallback_fps=None))
    except InputError:
        return False
    return ASSUMED_RATE not in motion.doubts
