"""ActivityNet's JSON: true labels under `database`, a model's under `results`."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from locate_core.errors import blame
from locate_core.files import write_text
from locate_core.labels.formats import babel
from locate_core.labels.formats.documents import Record, SpanCollector, load_json, validate
from locate_core.labels.span import ClipLabels, LabelSet, Span

_SUBSETS = {"train": "training", "val": "validation", "valid": "validation", "test": "testing"}


class _Annotation(Record):
    label: str = Field(min_length=1)
    segment: tuple[float, float]


class _Detection(_Annotation):
    score: float


class _Clip(Record):
    annotations: list[_Annotation]
    duration: float | None = None
    subset: str | None = None
    maybe_truncated: bool = False
    feat_p: str = ""  # kept by sets that were made from BABEL


class _Node(Record):
    name: str = Field(alias="nodeName")


class _Truth(Record):
    database: dict[str, _Clip]
    taxonomy: list[_Node] = []


class _Results(Record):
    results: dict[str, list[_Detection]]


def parse(document: Any) -> LabelSet:
    truth = validate(_Truth, document, "ActivityNet or BABEL labels")
    collector, clips = SpanCollector(), {}
    for key, clip in truth.database.items():
        spans = collector.spans(key, [(a.label, *a.segment, 1.0) for a in clip.annotations])
        subset = (clip.subset or "training").lower()
        reached = (
            max((span.end_s for span in spans), default=0) if clip.maybe_truncated else math.inf
        )
        clips[key] = ClipLabels(
            spans, clip.duration, _SUBSETS.get(subset, subset), reached, clip.feat_p
        )
    used = (span.label for clip in clips.values() for span in clip.spans)
    classes = dict.fromkeys([*(node.name for node in truth.taxonomy), *used])
    from_babel = any(clip.source for clip in clips.values())
    return LabelSet(list(classes), clips, collector.notes(), [babel.TERMS] * from_babel)


def dumps(labels: LabelSet) -> str:
    taxonomy = [{"nodeId": index, "nodeName": name} for index, name in enumerate(labels.classes)]
    database = {
        key: {
            "subset": clip.subset,
            "duration": clip.duration_s,
            "annotations": [
                {"label": s.label, "segment": [s.start_s, s.end_s]} for s in clip.spans
            ],
        }
        for key, clip in labels.clips.items()
    }
    document = {"version": "LocATe Studio", "taxonomy": taxonomy, "database": database}
    return json.dumps(document, indent=1)


def read_results(path: Path) -> dict[str, list[Span]]:
    with blame(path):
        results = validate(_Results, load_json(path), "ActivityNet results").results
    collector = SpanCollector()
    return {
        key: collector.spans(key, [(d.label, *d.segment, d.score) for d in detections])
        for key, detections in results.items()
    }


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
