"""The index in the project's file. It is all derived, so it can be dropped and made again."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.errors import InputError
from locate_core.motion.library import Kind
from locate_core.motion.signature import SIGNATURE_SIZE
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.scan import stamp
from locate_core.search.model import CELL_S, WIDTH, SearchModel

CELL_UNIT = 127  # cells are stored as bytes
_KINDS = ("<f4", "<f2", "i1")  # of the signature, speeds and cells

# AUTOINCREMENT gives a redone clip a new serial, which is how a loaded index sees the change.
# A row outlasts its clip until the next is stored, so that undoing a removal brings it back too.
_TABLE = """CREATE TABLE IF NOT EXISTS index_takes (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, clip_id INTEGER NOT NULL UNIQUE,
    model TEXT NOT NULL, stamp TEXT NOT NULL, rig TEXT NOT NULL,
    frames INTEGER NOT NULL, fps REAL NOT NULL,
    signature BLOB NOT NULL, speeds BLOB NOT NULL, cells BLOB NOT NULL) STRICT"""
# A row that does not add up is as good as absent, and so is made again.
_WHOLE = f"""(frames > 0 AND length(signature) = {4 * SIGNATURE_SIZE} AND length(speeds) > 0
    AND length(speeds) % 2 = 0 AND length(cells) = length(speeds) / 2 * {WIDTH}
    AND abs(frames / fps / {CELL_S} - length(speeds) / 2) < 1)"""


@dataclass(frozen=True, eq=False)
class Entry:
    """One take in the index. A file that could not be read has one too, with no frames."""

    model: str
    stamp: str = ""
    rig: str = ""
    frames: int = 0
    fps: float = 0
    signature: Floats = field(default_factory=lambda: np.zeros(0))
    speeds: Floats = field(default_factory=lambda: np.zeros(0))  # [N]: the hips' travel, in m/s
    cells: Ints = field(default_factory=lambda: np.zeros((0, WIDTH), int))  # [N, WIDTH]
    error: InputError | None = None  # not stored


def unindexed(project: Project, model: SearchModel) -> list[Clip]:
    """The takes that are new or changed. One on an unplugged drive keeps what it has."""
    sql = (
        f"SELECT clip_id, stamp, rig FROM index_takes WHERE model = ? AND (NOT frames OR {_WHOLE})"
    )
    known = {clip_id: facts for clip_id, *facts in _query(project, sql, model.identity)}

    def is_current(clip: Clip) -> bool:
        stored, rig = known[clip.id]
        return stamp(clip.path, clip.options, rig) in (stored, "")

    takes = (clip for clip in project.clips() if clip.kind == Kind.MOTION)
    return [clip for clip in takes if clip.id not in known or not is_current(clip)]


def store_entries(project: Project, entries: Mapping[int, Entry]) -> None:
    """By clip id, in one transaction."""
    sql = "INSERT OR REPLACE INTO index_takes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    rows = [
        (clip_id, e.model, e.stamp, e.rig, e.frames, e.fps, *_blobs(e))
        for clip_id, e in entries.items()
    ]
    database = project.database
    with database.transaction():
        database.query(_TABLE)
        database.insert_many(sql, rows)
        database.query("DELETE FROM index_takes WHERE clip_id NOT IN (SELECT id FROM clips)")


def serials(project: Project, model: SearchModel) -> dict[int, int]:
    """The clip of each entry that can be searched."""
    sql = f"""SELECT serial, clip_id FROM index_takes
        WHERE model = ? AND {_WHOLE} AND clip_id IN (SELECT id FROM clips)"""
    return {row[0]: row[1] for row in _query(project, sql, model.identity)}


def entries(project: Project, wanted: Collection[int]) -> dict[int, Entry]:
    """By serial."""
    sql = """SELECT serial, model, stamp, rig, frames, fps, signature, speeds, cells
        FROM index_takes WHERE serial IN (SELECT value FROM json_each(?)) ORDER BY clip_id"""
    return {serial: _entry(*row) for serial, *row in _query(project, sql, json.dumps([*wanted]))}


def _entry(*row: Any) -> Entry:
    signature, speeds, cells = map(np.frombuffer, row[5:], _KINDS)
    facts: tuple[Any, ...] = (*row[:5], signature, speeds, cells.reshape(-1, WIDTH))
    return Entry(*facts)


def _blobs(entry: Entry) -> Iterable[bytes]:
    arrays = (entry.signature, entry.speeds, entry.cells)
    return (values.astype(kind).tobytes() for values, kind in zip(arrays, _KINDS, strict=True))


def _query(project: Project, sql: str, *values: object) -> list[sqlite3.Row]:
    exists = project.database.value("SELECT 1 FROM sqlite_master WHERE name = 'index_takes'")
    return project.database.query(sql, *values) if exists else []
