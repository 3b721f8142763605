"""Tubes JSON, which `actors` writes and `evaluate` scores: a row for each box, frames from 0."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from locate_core.errors import InputError, blame
from locate_core.labels.formats.documents import Record, load_json, validate
from locate_core.labels.track_formats.records import TrackSet
from locate_core.labels.tracks import Track
from locate_core.video.video import VideoInfo


class Tube(Record):
    boxes: list[tuple[int, float, float, float, float]]  # frame, x1, y1, x2, y2
    score: float = 1.0
    label: str | None = None


class TubeClip(Record):
    file: str
    tracks: list[Tube]
    split: dict[str, str] = {}  # "train" or "test", in each official split


class _Document(Record):
    clips: list[TubeClip]


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("clips"), list)


def read_tubes(path: Path) -> list[TubeClip]:
    with blame(path):
        document = load_json(path)
        if not recognises(document):
            raise InputError('is not a file of tubes, which has a list of "clips"')
        return validate(_Document, document, "a file of tubes").clips


def dumps(contents: TrackSet) -> str:
    clips = [
        {
            "file": video.name,
            "width": video.width,
            "height": video.height,
            "frames": video.frames,
            "tracks": [_tube(number, track, video) for number, track in enumerate(tracks)],
        }
        for video, tracks, _ in contents.videos
    ]
    return json.dumps({"clips": clips})


def _tube(number: int, track: Track, video: VideoInfo) -> dict[str, Any]:
    """A tube has one label at most: the action that lasts longest."""
    lengths_s: dict[str, float] = defaultdict(float)
    for span in track.actions:
        lengths_s[span.label] += span.end_s - span.start_s
    label = {"label": max(lengths_s, key=lengths_s.__getitem__)} if lengths_s else {}
    rows = [
        [frame, *(round(value, 2) for value in box)]
        for frame, box in track.boxes(video.frames).items()
    ]
    return {"id": number, "score": track.score, **label, "boxes": rows}
