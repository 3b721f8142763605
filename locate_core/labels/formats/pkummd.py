"""PKU-MMD's label files and split lists (Liu et al., 2017)."""

import math
import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.labels.formats.documents import RawSpan, SpanCollector, load_bytes
from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.motion.formats.pkummd import FPS

TERMS = "Motion and labels from PKU-MMD (Liu et al., 2017). Its makers' terms apply."
_MAX_BYTES = 2**20
CLASSES = [
    "bow",
    "brushing hair",
    "brushing teeth",
    "check time",
    "cheer up",
    "clapping",
    "cross hands in front",
    "drink water",
    "drop",
    "eat",
    "falling",
    "giving something to other person",
    "hand waving",
    "handshaking",
    "hopping",
    "hugging other person",
    "jump up",
    "kicking other person",
    "kicking something",
    "phone call",
    "pat on back of other person",
    "pickup",
    "playing with phone",
    "point finger at other person",
    "pointing to something",
    "punching other person",
    "pushing other person",
    "put on a hat",
    "put something inside pocket",
    "reading",
    "rub two hands together",
    "salute",
    "sitting down",
    "standing up",
    "take off a hat",
    "take off glasses",
    "take off jacket",
    "take out something from pocket",
    "taking a selfie",
    "tear up paper",
    "throw",
    "touch back",
    "touch chest",
    "touch head",
    "touch neck",
    "typing on a keyboard",
    "use a fan",
    "wear jacket",
    "wear on glasses",
    "wipe face",
    "writing",
]


def recognises(start: str) -> bool:
    """Whether a file that starts with this text is one of PKU-MMD's label files."""
    rows = (cells for _, cells in _rows(start))
    return len(next(rows, ())) in (3, 4)


def read(path: Path) -> LabelSet:
    collector = SpanCollector()
    spans = read_spans(path, collector)
    classes = list(dict.fromkeys(span.label for span in spans))
    return LabelSet(classes, {path.stem: ClipLabels(spans)}, collector.notes(), [TERMS])


def read_spans(path: Path, collector: SpanCollector) -> list[Span]:
    """Each line is a class from 1, a first and a last frame, and how well it was acted."""
    rows = []
    with blame(path):
        for number, cells in _rows(load_bytes(path, _MAX_BYTES).decode("utf-8-sig")):
            action, first, last = (_number(cell) for cell in [*cells, "", ""][:3])
            whole = first.is_integer() and last.is_integer()
            if not whole or len(cells) > 4 or action not in range(1, len(CLASSES) + 1):
                raise InputError(
                    f"line {number} is not 'class,start,end,confidence' with a class from 1 to 51"
                )
            rows.append(RawSpan(CLASSES[int(action) - 1], first / FPS, last / FPS))
        return collector.spans(path.stem, rows)


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells, less empty lines and any title."""
    lines = enumerate(
        (line.replace('"', "").strip().rstrip(",; \t") for line in text.splitlines()), 1
    )
    rows = (
        (number, re.split(r" *[,;\t] *| +", " ".join(filter(None, line.split(" ")))))
        for number, line in lines
        if line
    )
    return dropwhile(lambda row: _is_title(row[1]), rows)


def _is_title(cells: list[str]) -> bool:
    words = [math.isnan(_number(cell)) for cell in cells]
    return words[0] and words.count(False) < 2


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def read_split(path: Path) -> dict[str, str]:
    """Each take's subset."""
    with blame(path):
        # The published lists spell the second heading "Validataion videos".
        parts = re.split(r"valid\w* videos", path.read_text("utf-8-sig"), flags=re.IGNORECASE)
        if len(parts) != 2:
            raise InputError(
                "not a PKU-MMD split: it needs training videos, then validation videos"
            )
    return {
        take.upper(): subset
        for subset, part in zip(("training", "validation"), parts, strict=True)
        for take in re.findall(r"\d{4}-[LMR]", part, re.IGNORECASE)
    }
