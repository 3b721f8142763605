"""Label Studio's JSON export: timeline labels on video, and labelled regions of sound or video."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pydantic import Field, RootModel

from locate_core.labels.annotation import Annotation
from locate_core.labels.formats.documents import Many, Record, SpanCollector, validate
from locate_core.labels.pairing import stem
from locate_core.labels.span import ClipLabels, LabelSet

_UPLOAD_PREFIX = re.compile(r"(?<=/)[0-9a-f]{8}-(?=[^/]+$)")


class _Range(Record):
    start: Any = None
    end: Any = None


class _Value(Record):
    ranges: Many[_Range] = []  # in frames from 1, with the end included
    timelinelabels: Many[str] = []
    start: Any = None  # in seconds
    end: Any = None
    labels: Many[str] = []


class _Result(Record):
    type: str = ""
    value: _Value = _Value()


class _Completion(Record):
    result: Many[_Result] = []
    completed_by: Any = None
    was_cancelled: bool = False

    @property
    def author(self) -> str:
        who = self.completed_by
        return str(who.get("email", "") if isinstance(who, dict) else f"user {who}" if who else "")


class _Task(Record):
    data: dict[str, Any] = Field(default_factory=dict)
    annotations: Many[_Completion] = []


def recognises(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else document
    return isinstance(first, dict) and {"data", "annotations"} <= first.keys()


def parse(document: Any) -> LabelSet:
    listed = document if isinstance(document, list) else [document]
    collector, clips = SpanCollector(), dict[str, ClipLabels]()
    for task in validate(RootModel[Many[_Task]], listed, "a Label Studio export").root:
        source = _recording(task)
        done = [completion for completion in task.annotations if not completion.was_cancelled]
        in_frames = any(result.value.ranges for c in done for result in c.result)
        found = [a for c in done for a in _annotations(c, source, in_frames, collector)]
        key = stem(source) if stem(source) not in clips else f"{stem(source)} ({len(clips)})"
        clips[key] = ClipLabels.of(
            collector.annotations(key, found),
            source=source,
            unit="frames" if in_frames else "seconds",
            labelled_s=float("inf") if done else 0,
        )
    notes = collector.notes()
    if any(clip.unit == "frames" for clip in clips.values()):
        notes.append("Frames were counted at each video's own rate, as Label Studio must have been")
    return LabelSet.of(clips, notes)


def _recording(task: _Task) -> str:
    addresses = [value for value in task.data.values() if isinstance(value, str)]
    address = next((a for a in addresses if re.search(r"\.\w{2,4}(\?|$)", a)), "")
    path = re.sub(r"\?.*", "", re.sub(r".*\?d=", "", address))
    return _UPLOAD_PREFIX.sub("", unquote(path))


def _annotations(
    completion: _Completion, source: str, in_frames: bool, collector: SpanCollector
) -> Iterator[Annotation]:
    for result in completion.result:
        value = result.value
        if in_frames:
            names, first, given = value.timelinelabels, 1, [(r.start, r.end) for r in value.ranges]
        else:
            names, first, given = value.labels, 0, [(value.start, value.end)]
        times = [
            (start - first, end)
            for start, end in given
            if isinstance(start, int | float) and isinstance(end, int | float)
        ]
        if not (names and times) or len(times) < len(given):
            where = f"a {result.type} result of {stem(source)}"
            collector.leave_out(where, "it has no label or no times")
        for name in names:
            yield from (Annotation(name, *pair, author=completion.author) for pair in times)
