"""The label file of LocATe's authors, `BT_action.json` (Sun et al., 2022).

It knows a take by BABEL's number for it, and gives times in percent of the take.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import RootModel

from locate_core.errors import InputError, blame
from locate_core.labels.formats import babel
from locate_core.labels.formats.documents import (
    Many,
    RawSpan,
    Record,
    SpanCollector,
    load_json,
    subset_named,
    validate,
)
from locate_core.labels.span import ClipLabels, LabelSet

CLASSES = (
    *("walk", "hit", "kick", "run", "jump", "throw", "catch", "step", "greet", "dance", "stretch"),
    *("turn", "bend", "stand", "sit", "kneel", "place something", "grasp object"),
    *("lift something", "touch body part"),
)
_LAST_PERCENT = 99  # Ends were cut here, so it stands for the take's end.


class _Take(Record):
    subset: str | None = None
    actions: Many[tuple[int, float, float]]


def recognises(document: Any) -> bool:
    first = next(iter(document.values()), None) if isinstance(document, dict) else None
    return isinstance(first, dict) and isinstance(first.get("actions"), list)


def parse(document: Any, folder: Path) -> LabelSet:
    """BABEL's own files, if they lie in `folder`, give each take's file and its length."""
    takes = validate(RootModel[dict[str, _Take]], document, "LocATe's labels").root
    collector, known, clips = SpanCollector(), _babel_takes(folder), {}
    for name, take in takes.items():
        number = re.search(r"(\d{1,9})\.mp4", name)
        key = number[1] if number else name
        if not all(0 <= index < len(CLASSES) for index, _, _ in take.actions):
            raise InputError(f"{key!r} has a class that is not one of BT20's, 0 to 19")
        rows = [RawSpan(CLASSES[index], start, end) for index, start, end in take.actions]
        spans = [
            replace(span, end_s=100) if span.start_s < _LAST_PERCENT <= span.end_s else span
            for span in collector.spans(key, rows)
        ]
        clip = ClipLabels(spans, subset=subset_named(take.subset), unit="percent")
        source = known.get(str(int(number[1]))) if number else None
        if source and source.dur:
            key, clip = source.key, replace(clip.lasting(source.dur), source=source.feat_p)
        clips[key] = clip
    return LabelSet(CLASSES, clips, collector.notes(), [babel.TERMS])


def _babel_takes(folder: Path) -> dict[str, babel.BabelSequence]:
    takes: dict[str, babel.BabelSequence] = {}
    for path in filter(Path.is_file, (folder / "train.json", folder / "val.json")):
        with blame(path):
            if babel.recognises(document := load_json(path)):
                takes |= babel.sequences_in(document)
    return takes
