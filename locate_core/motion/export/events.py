"""A clip's foot contacts and labels, as a JSON file for an engine's animation events."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from locate_core.files import write_text
from locate_core.motion.export.clip import AnimationClip


class Event(NamedTuple):
    name: str
    start_s: float
    end_s: float


def events_path(out: Path) -> Path:
    return out.with_suffix(".events.json")


def write(path: Path, clips: Sequence[AnimationClip], labels: Sequence[Sequence[Event]]) -> None:
    """Each clip's `labels` are on its take's clock."""
    entries = [_entry(clip, own) for clip, own in zip(clips, labels, strict=True)]
    write_text(path, json.dumps({"clips": entries}, indent=1, ensure_ascii=False) + "\n")


def _entry(clip: AnimationClip, labels: Sequence[Event]) -> dict[str, Any]:
    fps = clip.animation.fps
    duration_s = (clip.animation.frames - 1) / fps
    timed = [
        ("contact", f"{side}_foot", first / fps, stop / fps)
        for side, contacts in zip(("left", "right"), clip.contacts, strict=True)
        for first, stop in contacts
    ]
    timed += [("label", name, a - clip.start_s, b - clip.start_s) for name, a, b in labels]
    events = [
        {
            "type": kind,
            "name": name,
            "start": round(max(a, 0), 4),
            "end": round(min(b, duration_s), 4),
        }
        for kind, name, a, b in sorted(timed, key=lambda event: event[2])
        if a <= duration_s and (b > 0 or a == b == 0)
    ]
    return {
        "name": clip.name,
        "duration": round(duration_s, 4),
        "loop": clip.is_cycle,
        "events": events,
    }
