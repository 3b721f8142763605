"""What every video offers, wherever its pictures are kept."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from locate_core.arrays import Floats
from locate_core.errors import InputError

Picture: TypeAlias = NDArray[np.uint8]  # [height, width, RGB], as displayed
Report: TypeAlias = Callable[[float], object]  # told the share of a job that is done

MAX_FRAMES = 5_000_000  # 23 hours at 60 fps
MAX_PIXELS = 8192 * 8192


@dataclass(frozen=True, eq=False)
class VideoInfo:
    """All that labels need to know of a video."""

    name: str
    width: int
    height: int
    times: Floats  # [frames + 1]: each frame's start, from 0, and then the last one's end
    image_names: Sequence[str] = ()  # each frame's file, in a folder of images

    @property
    def frames(self) -> int:
        return len(self.times) - 1

    @property
    def duration_s(self) -> float:
        return float(self.times[-1])

    @property
    def fps(self) -> float:
        """The mean rate."""
        return self.frames / self.duration_s

    def frame_at(self, time_s: float) -> int:
        """The frame that is on screen at that time."""
        following = int(np.searchsorted(self.times, time_s + 1e-6, "right"))
        return min(max(following - 1, 0), self.frames - 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Video(VideoInfo, ABC):
    """Frame n is the same picture however it is reached. Any thread may ask for one."""

    path: Path
    notes: Sequence[str] = ()  # what is amiss with the file, for the user to read

    @property
    def info(self) -> VideoInfo:
        """A plain record, which can be pickled."""
        return VideoInfo(self.name, self.width, self.height, self.times, self.image_names)

    def frame(self, index: int) -> Picture:
        picture = self.frame_unless(index, lambda: False)
        assert picture is not None
        return picture

    def frame_unless(self, index: int, stale: Callable[[], bool]) -> Picture | None:
        """As `frame`, but a long seek is given up once `stale()` says that it is not wanted."""
        if not 0 <= index < self.frames:
            raise IndexError(f"there is no frame {index} among {self.frames}")
        return self._read(index, stale)

    @abstractmethod
    def _read(self, index: int, stale: Callable[[], bool]) -> Picture | None: ...

    def pictures(self, start: int = 0, end: int | None = None) -> Iterator[Picture]:
        """Frames in order, up to but not including `end`."""
        return self.pictures_at(range(self.frames)[start:end])

    @abstractmethod
    def pictures_at(self, indices: Iterable[int]) -> Iterator[Picture]:
        """Quickest with rising indices. It has a decoder of its own, and leaves `frame`'s alone."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the file and the cache, until a frame is next asked for."""

    def __iter__(self) -> Iterator[Picture]:
        return self.pictures()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_limits(width: int = 1, height: int = 1, frames: int = 1) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"its pictures are {width}×{height}; the limit is 8192×8192")
    if frames > MAX_FRAMES:
        raise InputError(f"has more than the limit of {MAX_FRAMES:,} frames")
