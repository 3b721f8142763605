"""The temporal segments of VGG Image Annotator 3: its CSV exports and its projects."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import Field

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation
from locate_core.labels.formats.documents import Many, Record, SpanCollector, validate
from locate_core.labels.pairing import stem
from locate_core.labels.span import ClipLabels, LabelSet

_HEADER = re.compile(r'^"?# CSV_HEADER = (.*)', re.MULTILINE | re.IGNORECASE)


class _Attribute(Record):
    aname: str = ""
    options: dict[str, str] = Field(default_factory=dict)


class _Segment(Record):
    vid: str  # the view, or in a CSV file the recording
    z: Many[float] = []
    xy: list[Any] = Field(default_factory=list)
    av: dict[str, str] = Field(default_factory=dict)


class _File(Record):
    fname: str


class _View(Record):
    fid_list: Many[str] = Field(min_length=1)


class _Project(Record):
    attribute: dict[str, _Attribute] = Field(default_factory=dict)
    file: dict[str, _File] = Field(default_factory=dict)
    view: dict[str, _View] = Field(default_factory=dict)
    metadata: dict[str, _Segment] = Field(default_factory=dict)


def recognises_table(start: str) -> bool:
    return "VGG Image Annotator" in start or bool(_HEADER.search(start))


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and {"file", "metadata", "attribute"} <= document.keys()


def parse(document: Any) -> LabelSet:
    project = validate(_Project, document, "a VIA project")
    files = {
        name: project.file[view.fid_list[0]].fname
        for name, view in project.view.items()
        if view.fid_list[0] in project.file
    }
    return _labels(project.metadata, project.attribute, files, SpanCollector())


def parse_table(text: str) -> LabelSet:
    text = re.sub(r"\r\n?", "\n", text)
    if not (header := _HEADER.search(text)):
        raise InputError("has no line that starts with “# CSV_HEADER”, as VIA's exports do")
    names, collector, segments = re.findall(r"\w+", header[1].lower()), SpanCollector(), {}
    try:
        described = re.search(r"^# ATTRIBUTE = (\{.*\})", text, re.MULTILINE)
        given = {"attribute": json.loads(described[1])} if described else {}
        rows = list(_rows(text))
    except (ValueError, RecursionError, csv.Error) as error:
        raise InputError(f"not a VIA export: {error}") from error
    for line, row in rows:
        try:
            segments[f"line {line}"] = _segment(dict(zip(names, row, strict=False)))
        except (ValueError, LookupError, TypeError, RecursionError):
            collector.leave_out(f"line {line}", "it is not a segment as VIA writes one")
    return _labels(segments, validate(_Project, given, "a VIA export").attribute, {}, collector)


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """A spreadsheet may have changed the separator, which shows before the first list."""
    found = re.search(r'^[^#\n]*?([,;\t]) *"?\[', text, re.MULTILINE)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=found[1] if found else ",", skipinitialspace=True)
    for row in reader:
        if any(row[1:]) and not row[0].lstrip().startswith("#"):
            yield reader.line_num, row


def _segment(cells: Mapping[str, str]) -> _Segment:
    if "temporal_coordinates" in cells:
        times = json.loads(cells["temporal_coordinates"])
    else:
        times = [cells[f"temporal_segment_{side}"].replace(",", ".") for side in ("start", "end")]
    return _Segment(
        vid=json.loads(cells["file_list"])[0],
        z=times,
        xy=json.loads(cells.get("spatial_coordinates", "[]")),
        av=json.loads(cells["metadata"]),
    )


def _labels(
    segments: Mapping[str, _Segment],
    attributes: Mapping[str, _Attribute],
    files: Mapping[str, str],
    collector: SpanCollector,
) -> LabelSet:
    """A segment's first value is its class, and the others are its attributes."""
    by_file: dict[str, list[Annotation]] = defaultdict(list)
    for where, segment in segments.items():
        values = _values(segment, attributes)
        if segment.xy or not segment.z or not values:
            collector.leave_out(where, "it is a region, or has no time or no value")
            continue
        (_, name), *others = values
        by_file[files.get(segment.vid, segment.vid)].append(
            Annotation(name, segment.z[0], segment.z[-1], attributes=dict(others))
        )
    clips = {
        stem(file): ClipLabels.of(collector.annotations(file, own), source=file)
        for file, own in by_file.items()
    }
    return LabelSet.of(clips, collector.notes())


def _values(segment: _Segment, known: Mapping[str, _Attribute]) -> Sequence[tuple[str, str]]:
    described = ((known.get(key) or _Attribute(aname=key), v) for key, v in segment.av.items())
    return [(a.aname, a.options.get(value, value)) for a, value in described if value]
