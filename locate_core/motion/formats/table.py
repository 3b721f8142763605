"""The rows of numbers that text formats keep their frames in."""

import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np
from numpy.typing import DTypeLike

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.limits import check_size

_MAX_LINE = 2**20
_BLOCK_CHARACTERS = 2**22
_WINDOWS_NAN = re.compile(r"-?1\.#\w+|-?nan\(\w*\)", re.IGNORECASE)


def read_rows(
    stream: TextIO, width: int, dtype: DTypeLike = np.float32, start: str = "", stated: int = 0
) -> Floats:
    """[frames, width], from a line for each frame. `start` is what was already read of them.

    Past the `stated` count, a line of another width ends the frames: QAvimator lists keys there.
    """
    blocks: list[Floats] = []
    frames = 0
    for lines in _blocks(stream, start):
        surplus = range(max(stated - frames, 0), len(lines)) if stated else ()
        end = next((n for n in surplus if len(lines[n].split()) != width), None)
        if rows := lines[:end]:
            check_size(frames + len(rows), width)
            blocks.append(_parse(rows, width, dtype, frames))
            frames += len(rows)
        if end is not None:
            break
    if not blocks:
        raise InputError("has no frames")
    return np.concatenate(blocks) if len(blocks) > 1 else blocks[0]


def read_some_rows(stream: TextIO, width: int, frames: range, start: str = "") -> Floats:
    """[frames, width] in double precision. The lines before them are not parsed."""
    blocks, first = [], 0
    for lines in _blocks(stream, start):
        if wanted := lines[max(frames.start - first, 0) : frames.stop - first]:
            blocks.append(_parse(wanted, width, np.float64, max(first, frames.start)))
        first += len(lines)
        if first >= frames.stop:
            return np.concatenate(blocks)
    raise InputError("changed while it was being read")


def _blocks(stream: TextIO, start: str) -> Iterator[list[str]]:
    """A few megabytes at a time, so the text is never in memory whole. Empty lines do not count."""
    while text := start + stream.read(_BLOCK_CHARACTERS):
        start, end = "", stream.readline(_MAX_LINE)
        if len(end) == _MAX_LINE:
            raise InputError(f"has a line longer than the limit of {_MAX_LINE:,} characters")
        text = (text + end).replace(",", ".").strip()  # some exporters follow the locale
        if text:
            yield [line for line in text.split("\n") if line and not line.isspace()]


def _parse(lines: list[str], width: int, dtype: DTypeLike, first_frame: int) -> Floats:
    try:
        values = np.loadtxt(lines, dtype, comments=None, ndmin=2)
        if values.shape[1] == width:
            return values
    except ValueError:
        pass
    rows = []  # The slow way, which finds the fault and knows how Windows prints a NaN.
    for frame, line in enumerate(lines, first_frame):
        words = _WINDOWS_NAN.sub("nan", line).split()
        if len(words) != width:
            cut = "cut short: " if line is lines[-1] and len(words) < width else ""
            raise InputError(f"{cut}frame {frame} has {len(words)} values, not {width}")
        try:
            rows.append(np.array(words, dtype))
        except ValueError as error:
            raise InputError(f"frame {frame}: {str(error)[:80]}") from error
    return np.array(rows)
