"""A recording's sound, in mono and on the clock of its pictures."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from locate_core.arrays import Floats
from locate_core.errors import InputError, blame
from locate_core.video.paths import SOUND_SUFFIXES
from locate_core.video.stream import OPTIONS

RATE = 32_000
PEAK_RATE = 500
MAX_SECONDS = 24 * 3600
_OPTIONS = OPTIONS | {"format_whitelist": f"{OPTIONS['format_whitelist']},wav,mp3,aac,flac,aiff"}
_JITTER = RATE // 100  # A timestamp further than this from where the samples have got to is a gap.
_BLOCK = RATE // PEAK_RATE


@dataclass(frozen=True, eq=False)
class Sound:
    samples: NDArray[np.int16]  # at `RATE`, in a temporary file
    peaks: Floats  # the loudest of each block, from 0 to 1, at `PEAK_RATE`

    def at(self, times_s: Floats) -> Floats:
        """From -1 to 1, and silent outside the recording."""
        places = times_s * RATE
        before = np.clip(np.floor(places), 0, len(self.samples) - 2).astype(int)
        share = places - before
        level = self.samples[before] * (1 - share) + self.samples[before + 1] * share
        return np.where((share >= 0) & (share < 1), level / 2**15, 0)


def read_sound(path: Path, check: Callable[[], object] = lambda: None) -> Sound | None:
    """None if it has none. `check` is called often, and may raise to give up."""
    if path.is_dir():
        return None
    with blame(path), closing(_open(path)) as container, TemporaryFile() as file:
        if not container.streams.audio:
            return None
        written = 0
        for first, samples in _pieces(container, _start_s(path)):
            check()
            if first + len(samples) > MAX_SECONDS * RATE:
                break
            start = written if abs(first - written) <= _JITTER and written else first
            file.seek(2 * max(start, 0))
            file.write(samples[max(-start, 0) :].tobytes())
            written = max(start + len(samples), 0)
        file.flush()
        if written < _BLOCK:
            return None
        mapped = np.memmap(file, np.int16, "r", shape=written // _BLOCK * _BLOCK)
    blocks = mapped.reshape(-1, _BLOCK)
    peaks = np.maximum(blocks.max(1) / 2**15, blocks.min(1) / -(2**15)).astype(np.float32)
    return Sound(mapped, np.asarray(peaks))


def _open(path: Path) -> InputContainer:
    try:
        return av.open(f"file:{path.absolute()}", options=_OPTIONS)
    except OSError:
        raise
    except av.FFmpegError as error:
        raise InputError("is not a known kind of sound or video file") from error


def _start_s(path: Path) -> float | None:
    """The timestamp of a video's first picture, which is time 0."""
    if path.suffix.lower() in SOUND_SUFFIXES:
        return None
    with closing(_open(path)) as container, suppress(av.FFmpegError):
        for frame in container.decode(video=0) if container.streams.video else ():
            return frame.time
    return None


def _pieces(
    container: InputContainer, start_s: float | None
) -> Iterator[tuple[int, NDArray[np.int16]]]:
    """Samples, each run with the number of its first. Damaged packets are left silent."""
    resampler = av.AudioResampler("s16", "mono", RATE)
    with suppress(av.FFmpegError):
        for packet in container.demux(container.streams.audio[0]):
            with suppress(av.FFmpegError, ValueError):
                for frame in (out for raw in packet.decode() for out in resampler.resample(raw)):
                    if (time_s := frame.time) is not None:
                        start_s = time_s if start_s is None else start_s
                        samples = frame.to_ndarray()[0].astype(np.int16)
                        yield round((time_s - start_s) * RATE), samples
