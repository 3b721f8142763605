"""Storing what reading each clip's file gave. It is not an edit, so it is not undone."""

from collections.abc import Mapping

import numpy as np

from locate_core.labels.clock import Clock
from locate_core.project.store import subjects
from locate_core.project.store.database import DamagedError, Database
from locate_core.scan import Scan

_WORK = ("labels", "verdicts", "tracks", "reviews")
WORKED_ON = " OR ".join(f"EXISTS (SELECT 1 FROM {t} WHERE clip_id = clips.id)" for t in _WORK)
_UNTOUCHED = f"""SELECT status IS NOT 'done' AND NOT ({WORKED_ON})
    AND NOT EXISTS (SELECT 1 FROM moments WHERE clip_id = clips.id) FROM clips WHERE id = ?"""


def store_scans(database: Database, scans: Mapping[int, Scan]) -> None:
    if all(_is_known(database, clip_id, scan) for clip_id, scan in scans.items()):
        return  # Viewing a clip writes nothing.
    with database.transaction():
        for clip_id, scan in scans.items():
            store_scan(database, clip_id, scan)


def _is_known(database: Database, clip_id: int, scan: Scan) -> bool:
    sql = """SELECT 1 FROM scans JOIN originals USING (id, content)
        WHERE id = ? AND stamp = ? AND content = ? AND error IS NULL"""
    return not scan.error and bool(database.value(sql, clip_id, scan.stamp, scan.content))


def store_scan(database: Database, clip_id: int, scan: Scan) -> None:
    untouched = database.value(_UNTOUCHED, clip_id)
    if untouched is None:
        return  # removed while it was being read
    if scan.error:  # A drive may only be unplugged, so what was known is kept.
        facts = {"error": scan.error.cause.encode(errors="replace").decode(), "fault": scan.fault}
        _put(database, clip_id, stamp=scan.stamp, rig=scan.rig, **facts)
        return
    rows = database.query("SELECT stamp, content FROM scans WHERE id = ?", clip_id)
    old_stamp, old_content = rows[0] if rows else (None, None)
    _put(
        database,
        clip_id,
        stamp=scan.stamp,
        error=None,
        fault=None,
        content=scan.content or None,
        rig=scan.rig,
        frames=scan.frames,
        fps=scan.fps,
        duration_s=scan.clock.duration_s,
        width=scan.size and scan.size[0],
        height=scan.size and scan.size[1],
        borrows_rate=scan.borrows_rate,
        people=scan.people,
        doubts="\n".join(scan.doubts),
        edges=None if scan.edges_s is None else scan.edges_s.astype("<f8").tobytes(),
    )
    if scan.content:  # While nothing rests on the file, it is free to change.
        verb = "REPLACE" if untouched else "IGNORE"
        database.query(f"INSERT OR {verb} INTO originals VALUES (?, ?)", clip_id, scan.content)
    subjects.add_people(database, clip_id, scan.people)
    if old_stamp != scan.stamp and not (scan.size and old_content == scan.content):
        for table in ("tubes", "proposals"):
            database.query(f"DELETE FROM {table} WHERE clip_id = ?", clip_id)
        _put(database, clip_id, stamp=scan.stamp, model=None)


def _put(database: Database, clip_id: int, **values: object) -> None:
    names, marks = ", ".join(values), ", ".join("?" * len(values))
    sql = f"""INSERT INTO scans (id, {names}) VALUES (?, {marks})
        ON CONFLICT (id) DO UPDATE SET ({names}) = ({marks})"""
    database.query(sql, clip_id, *values.values(), *values.values())


def forget_removed(database: Database) -> None:
    """Drop what was found in clips that are gone. Should one come back, it is read again."""
    gone = "SELECT id FROM scans WHERE id NOT IN (SELECT id FROM clips)"
    for table, column in (("proposals", "clip_id"), ("tubes", "clip_id"), ("scans", "id")):
        database.query(f"DELETE FROM {table} WHERE {column} IN ({gone})")


def clock(database: Database, clip_id: int) -> Clock | None:
    sql = "SELECT frames, fps, edges FROM scans WHERE id = ? AND frames AND fps"
    for frames, fps, edges in database.query(sql, clip_id):
        edges_s = None if edges is None else np.frombuffer(edges, "<f8")
        if edges_s is not None and not ((edges_s >= 0) & (edges_s < 1e9)).all():
            raise DamagedError("a video's frame times are impossible", database.path)
        return Clock(frames, fps, edges_s)
    return None
