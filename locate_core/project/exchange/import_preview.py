"""Work that comes from outside for one clip, and adding the part of it that is new."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from locate_core.errors import InputError
from locate_core.labels.boxes import iou
from locate_core.labels.clock import Clock
from locate_core.labels.span import Span
from locate_core.labels.tracks import FOREVER, Track
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import classes_for, tidy
from locate_core.project.store.tubes import unpack
from locate_core.scan import scan
from locate_core.text import counted

Progress: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]  # wraps a list as it is gone through
_STORED_AT_ONCE = 200
_SAME_IOU = 0.98  # Files round boxes.


@dataclass(frozen=True, slots=True)
class NewLabel:
    span: Span  # With no author, it is the same as anyone's label of those frames.
    track: int | None = None  # a key of `ClipImport.tracks`
    origin_model: str | None = None
    origin_score: float | None = None
    version: int | None = None  # from a colleague's project


@dataclass(frozen=True)
class ClipImport:
    name: str  # as the file knows the clip
    clip: Clip
    labels: Sequence[NewLabel]
    tracks: Mapping[int, Row] = field(default_factory=dict)  # rows for `tracks`, less their ids
    same_tracks: Mapping[int, int] = field(default_factory=dict)  # keys that are actors already
    known: int = 0  # how many labels and tracks were left out, as the project has them
    subset: str | None = None
    complete: bool = False  # the file says that nothing else happens in the clip


@dataclass(frozen=True)
class Preview:
    """What an import would do. `importing.apply` does it, on any connection to the project."""

    path: Path
    matched: Sequence[ClipImport]  # with only what is new
    unmatched: Mapping[str, str]  # why each of the file's other clips is left out
    new_classes: Sequence[str]
    notes: Sequence[str]
    author: str  # of whatever names none
    terms: Sequence[str] = ()
    besides: Callable[[Project, Editor], None] | None = None  # the rest of a colleague's project

    def summary(self) -> str:
        labels, tracks = (
            sum(len(getattr(a, n)) for a in self.matched) for n in ("labels", "tracks")
        )
        known, clips = sum(a.known for a in self.matched), len(self.matched) + len(self.unmatched)
        new = counted(labels, "new label") + f" and {counted(tracks, 'new track')}" * bool(tracks)
        text = f"{new} in {len(self.matched):,} of {counted(clips, 'clip')}"
        return text + f"; {known:,} already here" * bool(known)


def read_clips(project: Project, clips: Iterable[Clip], progress: Progress) -> dict[int, Clip]:
    """The clips, having read any whose length is not known or whose file has changed."""
    found = {clip.id: clip for clip in clips}
    due, scans = [clip for clip in found.values() if clip.needs_reading()], {}
    for clip in progress(due):
        scans[clip.id] = scan(clip.path, clip.options)[0]
        if len(scans) == _STORED_AT_ONCE or clip is due[-1]:
            project.store_scans(scans)
            scans = {}
    return found | {clip.id: clip for clip in project.clips() if clip.id in found} if due else found


def only(clips: Sequence[Clip]) -> Clip:
    """The one clip that a name means. Of several people in one file, it means the first."""
    if not clips:
        raise InputError("no clip in the project has this name")
    if len({clip.path for clip in clips}) > 1:
        raise InputError(f"several clips fit: {', '.join(clip.key for clip in clips[:3])}")
    return min(clips, key=lambda clip: clip.options.person)


def new_part(
    project: Project, arrivals: Sequence[ClipImport], gone: Set[int] = frozenset()
) -> list[ClipImport]:
    """Without what the project has, and what it once had from the same project and then changed."""
    database, class_ids = project.database, project.class_ids()
    names = {label.span.label for arrival in arrivals for label in arrival.labels}
    classes = {name: class_ids.get(key := tidy(name).casefold()) or key for name in names}
    seen: set[int | None] = set()
    if any(item.version for arrival in arrivals for item in arrival.labels[:1]) or any(
        arrival.tracks for arrival in arrivals
    ):
        sql = "SELECT version FROM labels UNION ALL SELECT version FROM superseded"
        seen = {version for (version,) in database.query(sql)} - gone
    there: dict[int, dict[tuple[Any, ...], set[str]]] = {}
    found = []
    for arrival in arrivals:
        clip_id, clock = arrival.clip.id, project.clock(arrival.clip.id)
        edge = clock.edge if clock else lambda time_s: round(time_s * 1000)
        if clip_id not in there:
            there[clip_id] = defaultdict(set)
            for row in database.query("SELECT * FROM labels WHERE clip_id = ?", clip_id):
                if row["version"] not in gone:
                    place = row["class_id"], edge(row["start_s"]), edge(row["end_s"])
                    there[clip_id][*place, row["track_id"]].add(row["author"])
                    there[clip_id][*place, None].add(row["author"])
        same = {**_same_tracks(project, arrival, clock, gone), **arrival.same_tracks}
        labels = []
        for label in arrival.labels:
            span = label.span
            track = (
                None if label.track is None else same.get(label.track, (arrival.name, label.track))
            )
            authors = there[clip_id][
                classes[span.label], edge(span.start_s), edge(span.end_s), track
            ]
            if label.version not in seen and not (
                span.author in authors if span.author else authors
            ):
                authors.add(span.author)
                labels.append(label)
        needed = {label.track for label in labels}
        tracks = {
            key: row
            for key, row in arrival.tracks.items()
            if key not in same and (key in needed or row["version"] not in seen)
        }
        known = len(arrival.labels) + len(arrival.tracks) - len(labels) - len(tracks)
        found.append(replace(arrival, labels=labels, tracks=tracks, same_tracks=same, known=known))
    return found


def new_class_names(project: Project, arrivals: Sequence[ClipImport]) -> list[str]:
    known = project.class_ids()
    names = map(tidy, dict.fromkeys(label.span.label for a in arrivals for label in a.labels))
    return list({n.casefold(): n for n in names if not known.get(n.casefold())}.values())


def add(editor: Editor, arrivals: Sequence[ClipImport], author: str) -> None:
    class_ids = classes_for(editor, (label.span.label for a in arrivals for label in a.labels))
    rows = []
    for arrival in arrivals:
        tracks = [{**row, "clip_id": arrival.clip.id} for row in arrival.tracks.values()]
        added = zip(arrival.tracks, editor.insert_all("tracks", tracks), strict=True)
        track_ids = {**arrival.same_tracks, **dict(added)}
        rows += [
            {
                "clip_id": arrival.clip.id,
                "class_id": class_ids[label.span.label],
                "start_s": label.span.start_s,
                "end_s": label.span.end_s,
                "track_id": None if label.track is None else track_ids[label.track],
                "author": label.span.author or author,
                "version": label.version or secrets.randbits(63),
                "origin_model": label.origin_model,
                "origin_score": label.origin_score,
            }
            for label in arrival.labels
        ]
    editor.insert_all("labels", rows)


def add_absent(editor: Editor, table: str, rows: Iterable[Row], *identity: str) -> list[Row]:
    """Add the rows whose `identity` columns match no other's, and give them."""
    there = set(map(tuple, editor.database.query(f"SELECT {', '.join(identity)} FROM {table}")))
    wanted = {tuple(row[name] for name in identity): row for row in rows}
    absent = [row for key, row in wanted.items() if key not in there]
    editor.insert_all(table, absent)
    return absent


def _same_tracks(
    project: Project, arrival: ClipImport, clock: Clock | None, gone: Set[int]
) -> dict[int, int]:
    if not arrival.tracks:
        return {}
    frames, by_runs = clock.frames if clock else FOREVER, defaultdict(list)
    for actor in project.actors(arrival.clip.id):
        if actor.version not in gone:
            by_runs[tuple(actor.track.runs(frames))].append(actor)
    same = {}
    for key, row in arrival.tracks.items():
        track = unpack(row["boxes"])
        for actor in by_runs[tuple(track.runs(frames))]:
            if _coincide(track, actor.track, frames):
                same[key] = actor.id
                break
    return same


def _coincide(first: Track, second: Track, frames: int) -> bool:
    """Of tracks that are present on the same frames. Between keyframes, both go straight."""
    keys = (
        key.frame for key in first.keyframes + second.keyframes if key.box and key.frame < frames
    )
    boxes = np.array([(first.box_at(frame), second.box_at(frame)) for frame in keys]).reshape(
        -1, 2, 4
    )
    return bool((iou(boxes[:, 0], boxes[:, 1]) >= _SAME_IOU).all())
