"""The rows of numbers that text formats keep their frames in."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.motion import check_frames


def parse_rows(text: str, width: int) -> Floats:
    """[frames, width], from a line for each frame. Empty lines do not count."""
    lines = [line for line in text.splitlines() if line and not line.isspace()]
    if not lines:
        raise InputError("has no frames")
    try:
        values = np.loadtxt(lines, np.float32, comments=None, ndmin=2)
    except ValueError as error:
        raise InputError(_first_fault(lines, width) or str(error)) from error
    if values.shape[1] != width:
        raise InputError(_first_fault(lines, width))
    check_frames(values, "value")
    return values


def _first_fault(lines: list[str], width: int) -> str:
    for frame, line in enumerate(lines):
        words = line.split()
        if len(words) != width:
            cut = "cut short: " if frame == len(lines) - 1 and len(words) < width else ""
            return f"{cut}frame {frame} has {len(words)} values, not {width}"
        try:
            np.array(words, float)
        except ValueError as error:
            return f"frame {frame}: {error}"
    return ""
