"""Spans, and sets of them. Times are seconds, and a span does not include its end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation, Media, Reading
from locate_core.labels.scheme import Scheme
from locate_core.text import counted

WEAKEST_PROPOSAL = 0.05  # a weaker span is only an entry of a ranked list, and is not stored
UNNAMED = "unnamed"  # the label of a proposal for a distinct movement that fits no class
Unit: TypeAlias = Literal["seconds", "frames", "percent", "timecode", "drop-frame timecode"]
_POINT_REACH_S = 0.375  # Two point events a quarter of a second apart then have a tIoU of a half.


@dataclass(frozen=True, slots=True)
class Span:
    label: str
    start_s: float
    end_s: float
    score: float = 1.0  # a model's estimate of the chance that it is right
    author: str = field(default="", compare=False)  # who drew it, where that is known
    line: int | None = field(default=None, compare=False)  # of the table that it was read from

    def __post_init__(self) -> None:
        if not 0 <= self.start_s < self.end_s < math.inf:
            raise InputError(
                f"{self.label!r} from {self.start_s:g} s to {self.end_s:g} s is not a span"
            )

    @staticmethod
    def of(annotation: Annotation) -> "Span":
        """A point event is given a length, so that it can be compared with others."""
        a, reach_s = annotation, _POINT_REACH_S if annotation.is_point else 0
        return Span(
            a.value, max(a.start_s - reach_s, 0), a.end_s + reach_s, a.score, a.author, a.line
        )


@dataclass(frozen=True)
class ClipLabels:
    spans: Sequence[Span]
    duration_s: float | None = None
    subset: str = "training"
    labelled_s: float = math.inf  # how far the labeller got; past it, no label says nothing
    source: str = ""  # the motion file, as the label file names it
    rejected: Sequence[Span] = ()  # proposals that a person turned down
    unit: Unit = "seconds"  # of the spans, until the clip is at hand to convert them
    reviewed: frozenset[str] | None = None  # the classes that `labelled_s` holds for; None for all
    # The spans again with all that they say, and point events and text, where a format has those.
    annotations: Sequence[Annotation] = field(default=(), compare=False)
    media: Sequence[Media] = ()  # recordings of the event, for formats that link to them
    origin_s: float | None = None  # where on the labels' clock an ELAN file's timeline starts
    after: Sequence[str] = ()  # the recordings that were played first, and that the times include

    @staticmethod
    def of(annotations: Sequence[Annotation], **facts: Any) -> "ClipLabels":
        spans = [Span.of(annotation) for annotation in annotations if annotation.is_span]
        return ClipLabels(spans, annotations=annotations, **facts)

    def holding(self, annotations: Sequence[Annotation]) -> "ClipLabels":
        return replace(self, spans=ClipLabels.of(annotations).spans, annotations=annotations)

    def everything(self) -> Sequence[Annotation]:
        return self.annotations or [
            Annotation(s.label, s.start_s, s.end_s, author=s.author, score=s.score, line=s.line)
            for s in self.spans
        ]

    def lasting(self, duration_s: float) -> "ClipLabels":
        """In seconds, from percent of a take that lasts so long."""
        per_cent_s = duration_s / 100
        spans = [
            replace(span, start_s=span.start_s * per_cent_s, end_s=span.end_s * per_cent_s)
            for span in self.spans
        ]
        return replace(self, spans=spans, duration_s=duration_s, unit="seconds")

    def fits(self, duration_s: float) -> bool:
        """Whether these can be the labels of a take that lasts so long."""
        stated_s = self.duration_s or duration_s
        agrees = abs(stated_s - duration_s) <= 0.25 + 0.02 * stated_s
        return agrees and all(span.start_s < duration_s + 0.5 for span in self.spans)


@dataclass(frozen=True)
class LabelSet:
    classes: Sequence[str]
    clips: dict[str, ClipLabels]
    notes: Sequence[str] = ()  # what the reader had to leave out
    terms: Sequence[str] = ()  # what the labels' makers ask of anyone who trains on them
    model: str | None = None  # set if the spans are a model's results, and not people's labels
    scheme: Scheme = field(default_factory=Scheme)
    readings: Sequence[Reading] = ()  # how the file's tiers or columns were taken

    @staticmethod
    def of(clips: dict[str, ClipLabels], notes: Sequence[str], **facts: Any) -> "LabelSet":
        """Its classes are those that its spans use."""
        classes = dict.fromkeys(span.label for clip in clips.values() for span in clip.spans)
        return LabelSet(list(classes), clips, notes, **facts)

    def subset(self, name: str) -> dict[str, ClipLabels]:
        return {key: clip for key, clip in self.clips.items() if clip.subset == name}

    def summary(self) -> str:
        spans = sum(len(clip.annotations or clip.spans) for clip in self.clips.values())
        return f"{counted(spans, 'label')} of {counted(len(self.clips), 'clip')}"


def bounds(spans: Sequence[Span]) -> Floats:
    return np.array([(span.start_s, span.end_s) for span in spans]).reshape(-1, 2)


def overlap(a: Floats, b: Floats) -> Floats:
    """Temporal IoU of [..., 2] starts and ends, with broadcasting."""
    inner = np.minimum(a[..., 1], b[..., 1]) - np.maximum(a[..., 0], b[..., 0])
    hull = np.maximum(a[..., 1], b[..., 1]) - np.minimum(a[..., 0], b[..., 0])
    return np.maximum(inner, 0) / np.maximum(hull, 1e-12)
