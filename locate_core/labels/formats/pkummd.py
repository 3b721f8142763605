"""PKU-MMD's label files and split lists (Liu et al., 2017)."""

import re
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.labels.formats.documents import RawSpan, SpanCollector, load_bytes
from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.motion.formats.pkummd import FPS

TERMS = "Motion and labels from PKU-MMD (Liu et al., 2017). Its makers' terms apply."
_MAX_BYTES = 2**20
_ROW = re.compile(r"\s*(\d{1,9})[,;\s]+(\d{1,9})[,;\s]+(\d{1,9})([,;\s]+\d)?[,;\s]*")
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
    return bool(
        _ROW.fullmatch(
            start.lstrip(",; \t\r\n").replace('"', "").partition("\n")[0].partition("\r")[0]
        )
    )


def read(path: Path) -> LabelSet:
    collector = SpanCollector()
    spans = read_spans(path, collector)
    classes = list(dict.fromkeys(span.label for span in spans))
    return LabelSet(classes, {path.stem: ClipLabels(spans)}, collector.notes(), [TERMS])


def read_spans(path: Path, collector: SpanCollector) -> list[Span]:
    """Each line is a class from 1, a first and a last frame, and how well it was acted."""
    rows = []
    with blame(path):
        for number, line in enumerate(
            load_bytes(path, _MAX_BYTES).decode("utf-8-sig").splitlines(), 1
        ):
            if not line.strip(",; \t"):
                continue
            row = _ROW.fullmatch(line.replace('"', ""))
            if not row or not 1 <= int(row[1]) <= len(CLASSES):
                raise InputError(
                    f"line {number} is not 'class,start,end,confidence' with a class from 1 to 51"
                )
            rows.append(RawSpan(CLASSES[int(row[1]) - 1], int(row[2]) / FPS, int(row[3]) / FPS))
    return collector.spans(path.stem, rows)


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
