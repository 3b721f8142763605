"""What reading a take's file gave, small enough to pass between processes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion


@dataclass(frozen=True)
class Scan:
    stamp: str
    frames: int = 0
    fps: float = 0
    error: InputError | None = None
    model: str | None = None  # set once a model has proposed `spans`
    spans: Sequence[Span] = ()


def stamp(path: Path, options: ReadOptions) -> str:
    """Changes whenever reading the file might give something else."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {options.fps} {options.up}"


def scan(path: Path, options: ReadOptions) -> tuple[Scan, Motion | None]:
    before = stamp(path, options)
    try:
        motion = read_motion(path, options)
    except InputError as error:
        return Scan(before, error=error), None
    return Scan(before, motion.frames, motion.fps), motion
