"""BABEL's JSON (Punnakkal et al., 2021)."""

import json
import math
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from pydantic import RootModel

from locate_core.labels.formats.documents import Many, RawSpan, Record, SpanCollector, validate
from locate_core.labels.pairing import without_ending
from locate_core.labels.span import ClipLabels, LabelSet

TERMS = (
    "Labels by BABEL's annotators (Punnakkal et al., 2021, MPI-IS), for non-commercial research. "
    "Weights trained on them are non-commercial too."
)


class _Label(Record):
    act_cat: Many[str] | None = None
    author: str = ""


class _TimedLabel(_Label):
    start_t: float
    end_t: float


class _SequenceLabels(Record):
    anntr_id: str | None = None
    mul_act: bool = True
    labels: Many[_Label] | None = None


class _FrameLabels(Record):
    anntr_id: str | None = None
    labels: Many[_TimedLabel] | None = None


class BabelSequence(Record):
    feat_p: str
    dur: float | None
    clip: str = ""  # its key, in a project's export
    url: str | None = None
    seq_ann: _SequenceLabels | None = None
    frame_ann: _FrameLabels | None = None
    # The extra files have several people's annotations of a take.
    seq_anns: Many[_SequenceLabels] | None = None
    frame_anns: Many[_FrameLabels] | None = None

    @property
    def key(self) -> str:
        return self.clip or without_ending(self.feat_p)


def sequences_in(document: Any) -> dict[str, BabelSequence]:
    return validate(RootModel[dict[str, BabelSequence]], document, "BABEL labels").root


def recognises(document: Any) -> bool:
    first = next(iter(document.values()), None) if isinstance(document, dict) else None
    return isinstance(first, dict) and "feat_p" in first


def parse(document: Any) -> LabelSet:
    """A span for each of a segment's categories. Takes are keyed by `feat_p`, less its ending."""
    collector, takes = SpanCollector(), sequences_in(document).values()
    clips: dict[str, ClipLabels] = {}
    for take in takes:
        key = take.key if take.key not in clips else f"{take.key} ({len(clips)})"
        rows, reached = _rows(take, take.frame_ann, take.seq_ann, ""), 0.0
        for number, frames in enumerate(take.frame_anns or [], 1):
            rows += _rows(take, frames, None, frames.anntr_id or f"annotator {number}")
        for number, whole in enumerate([] if take.frame_anns else take.seq_anns or [], 1):
            rows += _rows(take, None, whole, whole.anntr_id or f"annotator {number}")
        if take.frame_anns or (take.frame_ann and take.frame_ann.labels is not None):
            reached = math.inf
        clips[key] = ClipLabels(
            collector.spans(key, rows), take.dur, labelled_s=reached, source=take.feat_p
        )
    classes = dict.fromkeys(span.label for clip in clips.values() for span in clip.spans)
    published = any(take.url for take in takes)  # A user's own export links to no video.
    return LabelSet(list(classes), clips, collector.notes(), [TERMS] if published else [])


def _rows(
    take: BabelSequence, frames: _FrameLabels | None, whole: _SequenceLabels | None, author: str
) -> list[RawSpan]:
    timed = frames.labels if frames else None
    segments: list[tuple[_Label, float, float]] = [(a, a.start_t, a.end_t) for a in timed or []]
    if timed is None and whole and not whole.mul_act:
        # BABEL asked for times only where a take has several actions.
        segments = [(label, 0, take.dur or 0) for label in whole.labels or []]
    return [
        RawSpan(name, start, end, author=label.author or author)
        for label, start, end in segments
        for name in label.act_cat or []
        if name
    ]


def dumps(labels: LabelSet) -> str:
    takes = {str(sid): _take(sid, *item) for sid, item in enumerate(labels.clips.items())}
    return json.dumps(takes, indent=1)


def _take(sid: int, key: str, clip: ClipLabels) -> dict[str, Any]:
    def identifier(part: object) -> str:
        return str(uuid5(NAMESPACE_OID, f"{key}/{part}"))

    def label(name: str, part: object) -> dict[str, Any]:
        return {
            "raw_label": name,
            "proc_label": name,
            "seg_id": identifier(part),
            "act_cat": [name],
        }

    def annotation(part: str, labels: list[dict[str, Any]]) -> dict[str, Any]:
        # One action means "all through the take" to BABEL's readers, so the times must rule.
        return {"babel_lid": identifier(part), "anntr_id": "", "mul_act": True, "labels": labels}

    names = dict.fromkeys(span.label for span in clip.spans)
    timed = [
        label(span.label, index)
        | {"start_t": span.start_s, "end_t": span.end_s, "author": span.author}
        for index, span in enumerate(clip.spans)
    ]
    return {
        "babel_sid": sid,
        "url": "",
        "feat_p": clip.source or key,
        "clip": key,
        "dur": clip.duration_s,
        "seq_ann": annotation("seq", [label(name, f"seq/{name}") for name in names]),
        "frame_ann": annotation("frame", timed),
    }
