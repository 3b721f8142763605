"""Times as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

from locate_core.errors import InputError
from locate_core.labels.span import Unit

_MAX_LENGTH = 64
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1,234: about one, or over a thousand
_GROUPED = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d\d?)?")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:\.\d*)?)")  # [hh:]mm:ss.ms
_TIMECODE = re.compile(r"(\d\d?):([0-5]\d):([0-5]\d)([:;])(\d{2,3})")


def timecode_unit(cell: str) -> Unit | None:
    if not (found := _TIMECODE.fullmatch(cell)):
        return None
    return "timecode" if found[4] == ":" else "drop-frame timecode"


def parse_timecode(cell: str) -> float:
    """Whole seconds, with the frames as thousandths, until the rate is at hand."""
    if not (found := _TIMECODE.fullmatch(cell)):
        raise InputError(f"{cell[:40]!r} is not a timecode, as this table's other times are")
    return 3600 * int(found[1]) + 60 * int(found[2]) + int(found[3]) + int(found[5]) / 1000


def timecode_frame(timecode: float, fps: float, *, drop_frame: bool) -> int:
    """The frame that a result of `parse_timecode` stands for."""
    seconds, frames = divmod(round(timecode * 1000), 1000)
    if frames >= round(fps):
        raise InputError(f"its timecode counts to frame {frames}, but the clip has {fps:.4g} fps")
    minutes = seconds // 60
    dropped = round(fps / 15) * (minutes - minutes // 10) if drop_frame else 0
    return seconds * round(fps) + frames - dropped


def mixes_decimal_marks(cells: Iterable[str]) -> bool:
    return {cell.rstrip("0123456789")[-1:] for cell in cells} >= {".", ","}


def parse_time(cell: str, unit: str, mixed_marks: bool) -> float:
    """Seconds, unless `unit` is "frames". In seconds, a lone point or comma is the decimal mark.

    `mixed_marks` says that the table has both, so that one may be a thousands separator.
    """
    text = unicodedata.normalize("NFKC", cell).lower() if len(cell) <= _MAX_LENGTH else ""
    if unit == "s":
        text = text.removesuffix("s").rstrip()
    if _AMBIGUOUS.fullmatch(text):
        if mixed_marks or unit != "s":
            raise InputError(
                f"{text!r} may have a decimal mark or a thousands separator; write it with no separator"
            )
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    if unit == "s" and (clock := _CLOCK.fullmatch(text)):
        hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        return 3600 * hours + 60 * minutes + seconds
    if not _NUMBER.fullmatch(text):
        example = "a number of seconds, or mm:ss.ms" if unit == "s" else f"a number of {unit}"
        raise InputError(f"{cell[:40]!r} is not {example}")
    if unit == "frames" and not float(text).is_integer():
        raise InputError(f"{cell!r} is not a whole number of frames")
    return float(text) / 1000 if unit == "ms" else float(text)
