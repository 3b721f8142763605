"""Times as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

from locate_core.errors import InputError

_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")  # 1,234: about one, or over a thousand
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,' ’])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]*)?")
_TIME = re.compile(
    r"(?:(?:([0-9]{1,4}):(?=[0-5]?[0-9]:))?([0-9]{1,6}):(?=[0-5]?[0-9](?:\.|$)))?"
    r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,2})?)"
)


class Numerals:
    """The cells of one table, which between them tell its decimal mark."""

    def __init__(self, cells: Iterable[str]) -> None:
        telling = (cell for cell in cells if not _EITHER.fullmatch(cell[:40]))
        self._decimal_marks = {cell.rstrip("0123456789")[-1:] for cell in telling} & {".", ","}

    def time(self, cell: str, unit: str) -> float:
        """Seconds, unless `unit` is "frames"."""
        text = re.sub(
            r"\s*(s|secs?|seconds?)$" if unit == "s" else "$",
            "",
            unicodedata.normalize("NFKC", cell[:64]).lower(),
        )
        if (grouped := _GROUPED.fullmatch(text)) and self._is_grouped(text, unit):
            text = text.replace(grouped[1], "")
        parts = _TIME.fullmatch(text.replace(",", "."))
        if not parts or len(cell) > 64 or (parts[2] and unit != "s"):
            example = "a number of seconds, or mm:ss.ms" if unit == "s" else f"a number of {unit}"
            raise InputError(f"{cell[:40]!r} is not {example}")
        hours, minutes, rest = (float(part or 0) for part in parts.groups())
        if unit == "frames" and not rest.is_integer():
            raise InputError(f"{cell!r} is not a whole number of frames")
        return rest / 1000 if unit == "ms" else 3600 * hours + 60 * minutes + rest

    def _is_grouped(self, text: str, unit: str) -> bool:
        either = _EITHER.fullmatch(text)
        if not either or unit == "frames":
            return True
        if self._decimal_marks == {either[1]} or (not self._decimal_marks and unit == "s"):
            return False
        if len(self._decimal_marks) == 1 and unit == "ms":
            return True
        raise InputError(
            f"{text!r} may have a decimal mark or a thousands separator; write it with no separator"
        )
