"""The index in the project's file. It is all derived, so it can be dropped and made again."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from locate_core.arrays import Floats
from locate_core.features.pose import POSE_SIZE
from locate_core.locate.config import CELL_S
from locate_core.locate.encoding import Encoding
from locate_core.locate.text_model import TextModel
from locate_core.motion.library import Kind
from locate_core.motion.signature import SIGNATURE_SIZE
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.scan import Fault, Scan, stamp

# AUTOINCREMENT gives a redone subject a new serial, which is how a loaded index sees the change.
# A row outlasts its clip until the next is stored, so that undoing a removal brings it back too.
_TABLE = """CREATE TABLE IF NOT EXISTS index_subjects (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, clip_id INTEGER NOT NULL, subject_id INTEGER NOT NULL,
    model TEXT NOT NULL, stamp TEXT NOT NULL, rig TEXT NOT NULL,
    frames INTEGER NOT NULL, fps REAL NOT NULL, signature BLOB NOT NULL,
    segments BLOB NOT NULL, poses BLOB NOT NULL, cells BLOB NOT NULL,
    UNIQUE (clip_id, subject_id)) STRICT"""
_UNREADABLE = (0, 0, b"", b"", b"", b"")
_COUNT = f"(length(poses) / {POSE_SIZE})"
# A row that does not add up is as good as absent, and so is made again. ?2 is the cell size.
_WHOLE = f"""(frames > 0 AND length(signature) = {4 * SIGNATURE_SIZE} AND {_COUNT} > 0
    AND length(poses) % {POSE_SIZE} = 0 AND length(cells) = {_COUNT} * ?2
    AND length(segments) % 12 = 0 AND abs(frames / fps / {CELL_S} - {_COUNT}) < 1)"""


@dataclass(frozen=True, eq=False)
class Entry:
    """One subject in the index."""

    encoding: Encoding
    signature: Floats = field(default_factory=lambda: np.zeros(SIGNATURE_SIZE, np.float32))


def unindexed(project: Project, model: TextModel) -> list[Clip]:
    """The takes that are new or changed. One on an unplugged drive keeps what it has."""
    sql = f"""SELECT clip_id, stamp, rig FROM index_subjects WHERE model = ?1
        GROUP BY clip_id HAVING min(NOT frames OR {_WHOLE})"""
    rows = _query(project, sql, model.identity, model.cell_size)
    known = {clip_id: facts for clip_id, *facts in rows}

    def is_current(clip: Clip) -> bool:
        stored, rig = known[clip.id]
        return stamp(clip.path, clip.options, rig) in (stored, "")

    takes = (clip for clip in project.clips() if clip.kind == Kind.MOTION)
    return [clip for clip in takes if clip.id not in known or not is_current(clip)]


def store_entries(
    project: Project, model: str, scans: Mapping[int, Scan], entries: Mapping[int, Sequence[Entry]]
) -> None:
    """`entries` has each clip's people. A file that could not be read gets a row with no frames.

    One that is missing keeps what it has, as its drive may only be unplugged.
    """
    database = project.database
    scans = {
        key: scan
        for key, scan in scans.items()
        if scan.fault != Fault.MISSING or not _has(project, key)
    }
    with database.transaction():
        database.query(_TABLE)
        gone = (
            "clip_id IN (SELECT value FROM json_each(?)) OR clip_id NOT IN (SELECT id FROM clips)"
        )
        database.query(f"DELETE FROM index_subjects WHERE {gone}", json.dumps([*scans]))
        rows: list[tuple[object, ...]] = []
        for clip_id, scan in scans.items():
            source, people = (model, scan.stamp, scan.rig), project.people(clip_id)
            columns = [*map(_columns, entries.get(clip_id, ()))] or [_UNREADABLE]
            rows += [(clip_id, p.id, *source, *c) for p, c in zip(people, columns, strict=False)]
        database.insert_many(f"INSERT INTO index_subjects VALUES (NULL{', ?' * 11})", rows)


def _has(project: Project, clip_id: int) -> bool:
    return bool(_query(project, "SELECT 1 FROM index_subjects WHERE clip_id = ?", clip_id))


def serials(project: Project, model: TextModel) -> dict[int, tuple[int, int]]:
    """The clip and the subject of each entry that can be searched."""
    sql = f"""SELECT serial, clip_id, subject_id FROM index_subjects
        WHERE model = ?1 AND {_WHOLE} AND clip_id IN (SELECT id FROM clips)"""
    rows = _query(project, sql, model.identity, model.cell_size)
    return {serial: (clip_id, subject_id) for serial, clip_id, subject_id in rows}


def entries(project: Project, wanted: Collection[int]) -> dict[int, Entry]:
    """By serial."""
    sql = """SELECT serial, frames, fps, signature, segments, poses, cells FROM index_subjects
        WHERE serial IN (SELECT value FROM json_each(?)) ORDER BY clip_id, subject_id"""
    return {serial: _entry(*row) for serial, *row in _query(project, sql, json.dumps([*wanted]))}


def _entry(
    frames: int, fps: float, signature: bytes, segments: bytes, poses: bytes, cells: bytes
) -> Entry:
    track = np.frombuffer(poses, np.int8).reshape(-1, POSE_SIZE)
    embedded = np.frombuffer(cells, np.int8).reshape(len(track), -1)
    encoding = Encoding(frames, fps, embedded, track, np.frombuffer(segments, "<f4").reshape(-1, 3))
    return Entry(encoding, np.frombuffer(signature, "<f4"))


def _columns(entry: Entry) -> Iterable[float | bytes]:
    encoding = entry.encoding
    floats = (values.astype("<f4").tobytes() for values in (entry.signature, encoding.segments))
    return (
        encoding.frames,
        encoding.fps,
        *floats,
        encoding.poses.tobytes(),
        encoding.cells.tobytes(),
    )


def _query(project: Project, sql: str, *values: object) -> list[sqlite3.Row]:
    exists = project.database.value("SELECT 1 FROM sqlite_master WHERE name = 'index_subjects'")
    return project.database.query(sql, *values) if exists else []
