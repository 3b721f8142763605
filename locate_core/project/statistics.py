"""Counts, durations and time budgets of a project's labels."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import numpy as np

from locate_core.files import write_text
from locate_core.labels.annotation import Annotation
from locate_core.labels.formats.table import as_text
from locate_core.labels.scheme import MAIN_TIER
from locate_core.project import label_sets
from locate_core.project.project import Project
from locate_core.project.records import State

Grouping: TypeAlias = Literal["class", "actor", "clip"]
GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)
COLUMNS = (
    "clip", "actor", "tier", "class", "count", "per_minute",
    "total_s", "mean_s", "sd_s", "shortest_s", "longest_s", "percent_of_time",
)  # fmt: skip


@dataclass(frozen=True)
class Figures:
    """One row, in the order of `COLUMNS`. Point events have no durations."""

    clip: str
    actor: str
    tier: str
    name: str
    count: int
    per_minute: float | None
    total_s: float | None = None
    mean_s: float | None = None
    sd_s: float | None = None
    shortest_s: float | None = None
    longest_s: float | None = None
    percent_of_time: float | None = None  # overlapping labels count once


@dataclass(frozen=True)
class Observation:
    """A clip that someone has worked on."""

    clip_id: int
    key: str
    duration_s: float
    annotations: Sequence[Annotation]


def observations(project: Project, author: str | None = None) -> list[Observation]:
    """One author's labels, or everyone's with each action once. Text is left out."""
    with project.database.reading():
        keyed = project.keyed_subjects()
        entries = label_sets.annotations_by_entry(project.database, author)
        finished = {r["clip_id"] for r in project.database.rows("finishes", "author = ?", author)}
    found: dict[int, list[Annotation]] = defaultdict(list)
    for clip, subject in keyed.values():
        person = subject.name if clip.people > 1 else ""
        for own in entries.get(subject.id, {}).values():
            once = label_sets.each_action_once([a for a in own if not a.is_text])
            found[clip.id] += [a if a.actor or not person else a.by(person) for a in once]
    return [
        Observation(
            clip.id,
            clip.key,
            clip.duration_s or max((a.end_s for a in found[clip.id]), default=0),
            found[clip.id],
        )
        for clip in {clip.id: clip for clip, _ in keyed.values()}.values()
        if found[clip.id] or (clip.id in finished if author else clip.state == State.DONE)
    ]


def summarise(observed: Sequence[Observation], by: Collection[Grouping]) -> list[Figures]:
    """Rates and shares are of the row's clip, or else of all the clips that its actor is in."""
    groups: dict[tuple[str, ...], dict[str, list[Annotation]]] = defaultdict(dict)
    seen_in: dict[str, set[str]] = defaultdict(set)
    for clip in observed:
        for a in clip.annotations:
            actor = a.actor if "actor" in by else ""
            kind = (a.tier or MAIN_TIER, a.value) if "class" in by else ("", "")
            group = groups[clip.key if "clip" in by else "", actor, *kind]
            group.setdefault(clip.key, []).append(a)
            seen_in[actor].add(clip.key)
    lengths_s = {clip.key: clip.duration_s for clip in observed}
    actors_s = {actor: sum(lengths_s[key] for key in keys) for actor, keys in seen_in.items()}
    actors_s[""] = sum(lengths_s.values())
    return [
        _figures(key, by_clip.values(), lengths_s[key[0]] if key[0] else actors_s[key[1]])
        for key, by_clip in sorted(groups.items())
    ]


def _figures(
    key: tuple[str, ...], by_clip: Collection[list[Annotation]], observed_s: float
) -> Figures:
    clip, actor, tier, name = key
    count = sum(map(len, by_clip))
    rate = 60 * count / observed_s if observed_s else None
    lengths = np.array([a.end_s - a.start_s for own in by_clip for a in own if not a.is_point])
    if not len(lengths):
        return Figures(clip, actor, tier, name, count, rate)
    return Figures(
        clip, actor, tier, name, count, rate, float(lengths.sum()), float(lengths.mean()),
        float(lengths.std(ddof=1)) if len(lengths) > 1 else None,
        float(lengths.min()), float(lengths.max()),
        100 * sum(map(_covered_s, by_clip)) / observed_s,
    )  # fmt: skip


def _covered_s(annotations: Iterable[Annotation]) -> float:
    covered_s, reached_s = 0.0, -math.inf
    for start_s, end_s in sorted((a.start_s, a.end_s) for a in annotations):
        covered_s += max(0, end_s - max(start_s, reached_s))
        reached_s = max(reached_s, end_s)
    return covered_s


def cells(row: Figures) -> list[str]:
    return [
        f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value)
        for value in astuple(row)
    ]


def dumps(rows: Iterable[Figures]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *(map(as_text, cells(row)) for row in rows)])
    return text.getvalue()


def save(path: Path, rows: Iterable[Figures]) -> None:
    write_text(path, f"\ufeff{dumps(rows)}")
