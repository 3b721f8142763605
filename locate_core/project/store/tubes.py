"""Keeping and reading a video's tracks: people's actors, and a model's tubes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter

import numpy as np

from locate_core.errors import InputError, blame
from locate_core.labels.boxes import iou
from locate_core.labels.clock import Clock
from locate_core.labels.span import Span
from locate_core.labels.tracks import Keyframe, Track
from locate_core.project.records import Actor, Clip, Tube
from locate_core.project.store import scan_results, schema, subjects
from locate_core.project.store.database import DamagedError, Database
from locate_core.scan import Scan
from locate_core.video.paths import numbered_images
from locate_core.video.video import VideoInfo

_ABSENT = (np.nan,) * 4
_SAME = 0.5  # the mean IoU, over a tube's frames, from which it repeats another track
_FRAMES_COMPARED = 64


def pack(track: Track) -> bytes:
    """A row for each keyframe: its frame, whether it is manual, and its box."""
    rows = [(key.frame, key.manual, *(key.box or _ABSENT)) for key in track.keyframes]
    return np.array(rows, "<f8").tobytes()


@lru_cache(2048)  # The editor reads every track again after changing one.
def unpack(boxes: bytes) -> Track:
    try:
        rows = np.frombuffer(boxes, "<f8").reshape(-1, 6).tolist()
        return Track(
            tuple(
                Keyframe(int(frame), None if x1 != x1 else (x1, y1, x2, y2), bool(manual))
                for frame, manual, x1, y1, x2, y2 in rows
            )
        )
    except (ValueError, OverflowError, InputError) as error:
        raise DamagedError("a track's boxes are impossible") from error


def store(
    database: Database, clip_id: int, scan: Scan, model: str, tracks: Sequence[Track]
) -> None:
    # Thinned here, so that the tube that a person accepts is the very one that they saw.
    rows = [(clip_id, model, track.score, pack(track.thinned())) for track in tracks]
    with database.transaction():
        scan_results.store_scan(database, clip_id, scan)
        if database.row("clips", clip_id) and not scan.error:
            database.query(
                """DELETE FROM proposals WHERE clip_id = ?1 AND subject_id IN (
                    SELECT id FROM tubes WHERE clip_id = ?1 EXCEPT SELECT id FROM tracks)""",
                clip_id,
            )
            database.query("DELETE FROM tubes WHERE clip_id = ?", clip_id)
            ids = subjects.add_tracked(database, clip_id, len(rows))
            database.insert_many(
                "INSERT INTO tubes VALUES (?, ?, ?, ?, ?)",
                [(subject_id, *row) for subject_id, row in zip(ids, rows, strict=True)],
            )
            database.query("UPDATE scans SET model = ? WHERE id = ?", model, clip_id)


def next_number(database: Database, clip_id: int) -> int:
    """What the clip's next actor is called by."""
    sql = "SELECT coalesce(max(number), 0) + 1 FROM tracks WHERE clip_id = ?"
    return int(database.value(sql, clip_id))


def actors(database: Database, clip_id: int) -> list[Actor]:
    sql = f"""SELECT subject_id, name, start_s, end_s, author FROM labels
        JOIN classes ON classes.id = class_id
        WHERE clip_id = ? AND subject_id != clip_id AND {schema.SPAN_LABELS}
        ORDER BY start_s, name, end_s"""
    actions = defaultdict(list)
    with blame(database.path), database.reading():
        tracks = database.rows("tracks", "clip_id = ?", clip_id)
        for subject_id, name, start_s, end_s, author in (
            database.query(sql, clip_id) if tracks else ()
        ):
            actions[subject_id].append(Span(name, start_s, end_s, author=author))
        sql = "SELECT subject_id, name FROM subject_names WHERE clip_id = ?"
        names = dict(map(tuple, database.query(sql, clip_id)))
        return [
            Actor(
                row["id"],
                clip_id,
                names.get(row["id"]) or f"Actor {row['number']}",
                replace(
                    unpack(row["boxes"]),
                    actions=tuple(actions[row["id"]]),
                    score=1.0 if row["origin_score"] is None else row["origin_score"],
                ),
                row["author"],
                row["version"],
                row["origin_model"],
            )
            for row in sorted(tracks, key=itemgetter("number"))
        ]


def open_tubes(database: Database, clip_id: int) -> list[Tube]:
    sql = """SELECT boxes FROM tracks WHERE clip_id = ?1
        UNION SELECT boxes FROM verdicts WHERE clip_id = ?1 AND boxes NOT NULL"""
    with blame(database.path), database.reading():
        frames = database.value("SELECT frames FROM scans WHERE id = ?", clip_id) or 0
        settled = [boxes for (boxes,) in database.query(sql, clip_id)]
        ranges = np.array([_range(boxes, frames) for boxes in settled]).reshape(-1, 2)
        found, unruled = [], f"clip_id = ?1 AND boxes NOT IN ({sql})"
        for row in database.rows("tubes", unruled, clip_id):
            start, end = _range(row["boxes"], frames)
            near = np.flatnonzero((ranges[:, 0] < end) & (ranges[:, 1] > start))
            if start < end and not any(repeats(row["boxes"], settled[i], frames) for i in near):
                track = replace(unpack(row["boxes"]), score=row["score"])
                name = f"Tube {track.score:.0%}"
                found.append(Tube(row["id"], clip_id, name, track, row["model"]))
    return sorted(found, key=lambda tube: -tube.track.score)


@lru_cache(8192)
def _range(boxes: bytes, frames: int) -> tuple[int, int]:
    runs = unpack(boxes).runs(frames)
    return (runs[0][0], runs[-1][1]) if runs else (0, 0)


@lru_cache(65536)
def repeats(tube: bytes, other: bytes, frames: int) -> bool:
    """Whether the `other` packed track covers this one, in a video of so many frames."""
    start, end = _range(tube, frames)
    first, second = unpack(tube), unpack(other)
    sampled = range(start, end, (end - start) // _FRAMES_COMPARED + 1)
    pairs = [(box, second.box_at(frame)) for frame in sampled if (box := first.box_at(frame))]
    both = np.array([pair for pair in pairs if pair[1]]).reshape(-1, 2, 4)
    return bool(pairs) and bool(iou(both[:, 0], both[:, 1]).sum() >= _SAME * len(pairs))


def video_info(clip: Clip, clock: Clock | None) -> VideoInfo:
    """From what was stored when the video was read, so that it need not be opened again."""
    if not clip.size or not clock or clock.edges_s is None:
        raise InputError(clip.error or "is not a video that has been read", clip.path)
    name, images = clip.key.removesuffix(clip.path.suffix) + clip.path.suffix, []
    if clip.path.is_dir():
        with blame(clip.path):
            name, images = clip.key, [image for _, image in numbered_images(clip.path)]
        if len(images) != clock.frames:
            raise InputError("has gained or lost images since it was read", clip.path)
    return VideoInfo(name, *clip.size, clock.edges_s, images)
