"""ActivityNet's JSON: true labels under `database`, a model's under `results`."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from locate_core.errors import blame
from locate_core.files import write_text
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
from locate_core.labels.span import ClipLabels, LabelSet, Span


class _Annotation(Record):
    label: str = Field(min_length=1)
    segment: tuple[float, float]
    author: str = ""


class _Detection(_Annotation):
    score: float


class _Clip(Record):
    annotations: Many[_Annotation]
    duration: float | None = None
    subset: str | None = None
    maybe_truncated: bool = False
    feat_p: str = ""  # kept by sets that were made from BABEL


class _Node(Record):
    name: str = Field(alias="nodeName")
    id: str | None = Field(None, alias="nodeId")
    parent_id: str | None = Field(None, alias="parentId")


class _Truth(Record):
    database: dict[str, _Clip]
    taxonomy: Many[_Node] = []
    terms: Many[str] = []


class _Results(Record):
    results: dict[str, Many[_Detection]]
    external_data: Any = None


def parse(document: Any) -> LabelSet:
    truth = validate(_Truth, document, "ActivityNet or BABEL labels")
    collector, clips = SpanCollector(), {}
    for key, clip in truth.database.items():
        spans = collector.spans(
            key, [RawSpan(a.label, *a.segment, author=a.author) for a in clip.annotations]
        )
        reached = (
            max((span.end_s for span in spans), default=0) if clip.maybe_truncated else math.inf
        )
        clips[key] = ClipLabels(
            spans, clip.duration, subset_named(clip.subset), reached, clip.feat_p
        )
    used = (span.label for clip in clips.values() for span in clip.spans)
    parents = {node.parent_id for node in truth.taxonomy} - {None}
    classes = dict.fromkeys([*(n.name for n in truth.taxonomy if n.id not in parents), *used])
    from_babel = any(clip.source for clip in clips.values())
    terms = dict.fromkeys([*truth.terms, babel.TERMS] if from_babel else truth.terms)
    return LabelSet(list(classes), clips, collector.notes(), list(terms))


def recognises_results(document: Any) -> bool:
    return isinstance(document, dict) and "results" in document and "database" not in document


def parse_results(document: Any, file_name: str) -> LabelSet:
    """The model is known by the file's name, unless this product wrote the file."""
    parsed, collector = validate(_Results, document, "ActivityNet results"), SpanCollector()
    clips = {
        key: ClipLabels(
            collector.spans(key, [RawSpan(d.label, *d.segment, d.score) for d in detections]),
            labelled_s=0,
        )
        for key, detections in parsed.results.items()
    }
    source = parsed.external_data if isinstance(parsed.external_data, dict) else {}
    named = re.fullmatch(r"Model-labelled by LocATe \((.+)\)", str(source.get("details")))
    classes = dict.fromkeys(span.label for clip in clips.values() for span in clip.spans)
    return LabelSet(list(classes), clips, collector.notes(), model=named[1] if named else file_name)


def dumps(labels: LabelSet) -> str:
    taxonomy = [{"nodeId": index, "nodeName": name} for index, name in enumerate(labels.classes)]
    database = {
        key: {
            "subset": clip.subset,
            "duration": clip.duration_s,
            "annotations": [
                {"label": s.label, "segment": [s.start_s, s.end_s], "author": s.author}
                for s in clip.spans
            ],
        }
        for key, clip in labels.clips.items()
    }
    document = {"version": "LocATe Studio", "taxonomy": taxonomy, "database": database}
    return json.dumps(document | {"terms": labels.terms}, indent=1)


def read_results(path: Path) -> dict[str, list[Span]]:
    with blame(path):
        clips = parse_results(load_json(path), path.name).clips
    return {key: list(clip.spans) for key, clip in clips.items()}


def write_results(path: Path, results: Mapping[str, Sequence[Span]], model: str) -> None:
    detections = {
        key: [{"label": s.label, "segment": [s.start_s, s.end_s], "score": s.score} for s in spans]
        for key, spans in results.items()
    }
    source = {"used": False, "details": f"Model-labelled by LocATe ({model})"}
    write_text(
        path,
        json.dumps({"version": "LocATe Studio", "results": detections, "external_data": source}),
    )
