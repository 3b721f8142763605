"""Opening a project and reading it. The `*_edits` modules change it."""

import getpass
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from locate_core.errors import InputError, blame
from locate_core.labels.clock import Clock
from locate_core.labels.span import LabelSet
from locate_core.labels.tracks import Track
from locate_core.labels.vocabulary import BT20
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind
from locate_core.motion.rigs.mapping import RigMapping
from locate_core.project import label_sets
from locate_core.project.records import (
    ActionClass,
    Actor,
    Clip,
    Collection,
    Label,
    Moment,
    Proposal,
    State,
    Tube,
)
from locate_core.project.store import scan_results, schema, tubes
from locate_core.project.store.database import NOT_A_PROJECT, Database
from locate_core.project.store.edit import Edit
from locate_core.project.store.editor import Editor
from locate_core.project.store.media_paths import MediaPaths
from locate_core.project.store.names import class_ids
from locate_core.scan import Fault, Scan

SUFFIX = ".locate"
WEAKEST_PROPOSAL = 0.05  # weaker ones are not stored
ALWAYS = (0.0, math.inf)
_DURING = "clip_id = ?1 AND end_s > ?2 AND start_s < ?3"
_CLIPS = f"""SELECT id, key, path, relative, source_fps, up, person, kind,
        coalesce(status, iif({scan_results.WORKED_ON}, 'in review', 'new')), note,
        (SELECT count(*) FROM labels WHERE clip_id = clips.id), originals.content != scans.content,
        stamp, error, fault, duration_s, frames, fps, borrows_rate OR fault = 'needs rate',
        width, height, people, rig, doubts, model
    FROM clips LEFT JOIN scans USING (id) LEFT JOIN originals USING (id)"""
_MEMBERS: dict[str, Any] = {member.value: member for member in (*Kind, *State, *Fault)}


class Project:
    """Use it on the thread that opened it. Another thread or process opens the same path."""

    def __init__(self, path: str | Path, *, create: bool = False, read_only: bool = False) -> None:
        path = Path(path)
        with blame(path):
            if not path.exists():
                if not create:
                    raise InputError("no such project")
                if path.suffix.lower() != SUFFIX:
                    raise InputError(f"a project's name must end in {SUFFIX}")
                path.parent.mkdir(parents=True, exist_ok=True)
            elif not path.is_file():
                raise InputError(NOT_A_PROJECT)
        self.path = path.resolve()
        self.author = login_name()  # who signs the edits made through this object
        self.media_paths = MediaPaths(self.path.parent)
        self.database = Database(path, read_only=read_only)
        try:
            if self.database.is_empty():
                if read_only or path.suffix.lower() != SUFFIX:
                    raise InputError(NOT_A_PROJECT, path)
                self._create()
            self._seen = self.database.value("PRAGMA data_version")
        except InputError:
            self.close()
            raise

    def _create(self) -> None:
        with self.database.transaction():
            if self.database.is_empty():  # unless another process got there first
                self.database.lay_out()
                scan_results.adopt_classes(self.database, BT20)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def editing(self, title: str) -> Iterator[Editor]:
        """One transaction and one undo step."""
        with self.database.transaction():
            editor = Editor(self.database, self.author, Edit(title))
            yield editor
            if editor.edit.changes:
                self.database.count_revision()

    def changed_elsewhere(self) -> bool:
        """Whether another `Project` has written since this was last asked. It costs microseconds."""
        before, self._seen = self._seen, self.database.value("PRAGMA data_version")
        return bool(before != self._seen)

    def revision(self) -> int:
        """Goes up with each edit, undo and redo, whoever makes it."""
        return int(self.setting("revision") or 0)

    def setting(self, name: str) -> Any:
        return self.database.value("SELECT value FROM settings WHERE name = ?", name)

    def set_setting(self, name: str, value: float | str | None) -> None:
        sql = "INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)"
        self.database.query(sql, name, value)

    def clips(self) -> list[Clip]:
        return self._clips("ORDER BY id")

    def clip(self, clip_id: int) -> Clip | None:
        return next(iter(self._clips("WHERE id = ?", clip_id)), None)

    def _clips(self, which: str, *values: Any) -> list[Clip]:
        options = cache(partial(ReadOptions, mappings=self.mappings()))
        return [
            Clip(
                clip_id, key, self.media_paths.find(path, relative), options(source_fps, up, person),
                _MEMBERS[kind], _MEMBERS[state], note, label_count, bool(changed),
                stamp, error, _MEMBERS.get(fault), duration_s, frames, fps, bool(lacks_rate),
                (width, height) if width else None, people or 1, rig or "",
                tuple(doubts.splitlines()) if doubts else (), model,
            )
            for (
                clip_id, key, path, relative, source_fps, up, person, kind, state, note,
                label_count, changed, stamp, error, fault, duration_s, frames, fps, lacks_rate,
                width, height, people, rig, doubts, model,
            ) in self.database.query(f"{_CLIPS} {which}", *values)
        ]  # fmt: skip

    def mappings(self) -> tuple[RigMapping, ...]:
        with blame(self.path):
            rows = self.database.query("SELECT json FROM mappings ORDER BY rig")
            return tuple(RigMapping.from_json(text) for (text,) in rows)

    def clock(self, clip_id: int) -> Clock | None:
        """When each of the clip's frames is shown. None until it has been read."""
        return scan_results.clock(self.database, clip_id)

    def classes(self) -> list[ActionClass]:
        rows = self.database.query("SELECT id, name, colour FROM classes ORDER BY position, id")
        return [ActionClass(*row) for row in rows]

    def class_ids(self) -> dict[str, int | None]:
        """The class that each name stands for, after renames and merges. None if it was removed."""
        return class_ids(self.database)

    def labels(self, clip_id: int, during_s: tuple[float, float] = ALWAYS) -> list[Label]:
        sql = f"""SELECT id, clip_id, class_id, start_s, end_s, origin_model, origin_score, author,
            track_id FROM labels WHERE {_DURING} ORDER BY start_s, end_s, id"""
        return [Label(*row) for row in self.database.query(sql, clip_id, *during_s)]

    def proposals(self, clip_id: int, during_s: tuple[float, float] = ALWAYS) -> list[Proposal]:
        """Those still open. One that repeats a label, or a proposal already ruled on, is not."""
        sql = f"""SELECT proposals.id, CAST(name AS TEXT), start_s, end_s, model, score
            FROM proposals JOIN scans ON scans.id = clip_id
            WHERE {_DURING} AND name NOT NULL AND {schema.TABLES["proposals"].rule}
            ORDER BY start_s, end_s, proposals.id"""
        rows = self.database.query(sql, clip_id, *during_s)
        reach_s = (rows[0][2], max(row[3] for row in rows)) if rows else (0, 0)
        settled, ids = defaultdict(list), self.class_ids()
        sql = f"""SELECT class_id, start_s, end_s FROM labels WHERE {_DURING}
            UNION SELECT class_id, start_s, end_s FROM verdicts WHERE {_DURING} ORDER BY start_s"""
        for class_id, start_s, end_s in self.database.query(sql, clip_id, *reach_s):
            settled[class_id].append((start_s, end_s))
        return [
            Proposal(row_id, clip_id, class_id, start_s, end_s, model, score)
            for row_id, name, start_s, end_s, model, score in rows
            if (class_id := ids.get(name.casefold()))
            and not _repeats(start_s, end_s, settled[class_id])
        ]

    def store_scans(self, scans: Mapping[int, Scan]) -> None:
        """Record what reading each clip gave, and replace its proposals. Labels are not touched."""
        scan_results.store_scans(self.database, scans)

    def actors(self, clip_id: int) -> list[Actor]:
        return tubes.actors(self.database, clip_id)

    def tubes(self, clip_id: int) -> list[Tube]:
        """Those still open, best first. One that repeats an actor, or one ruled on, is not."""
        return tubes.open_tubes(self.database, clip_id)

    def store_tubes(self, clip_id: int, scan: Scan, model: str, tracks: Sequence[Track]) -> None:
        """Replace a video's tubes. Actors are not touched."""
        tubes.store(self.database, clip_id, scan, model, tracks)

    def collections(self) -> list[Collection]:
        sql = """SELECT id, name, (SELECT count(*) FROM moments WHERE collection_id = collections.id)
            FROM collections ORDER BY id"""
        return [Collection(*row) for row in self.database.query(sql)]

    def moments(self, collection_id: int) -> list[Moment]:
        sql = "SELECT clip_id, start_s, end_s, id FROM moments WHERE collection_id = ? ORDER BY id"
        return [Moment(*row) for row in self.database.query(sql, collection_id)]

    def authors(self) -> list[str]:
        sql = " UNION ".join(f"SELECT author FROM {t}" for t in ("labels", "tracks", "finishes"))
        return [author for (author,) in self.database.query(sql)]

    def label_set(self, author: str | None = None) -> LabelSet:
        """One author's labels, or everyone's with each action once.

        A clip that has none is left out unless it was marked done.
        """
        with self.database.reading():
            return label_sets.label_set(self.database, self.clips(), author)

    def files(self) -> list[Path]:
        """What an export must never replace."""
        return [self.path, *(clip.path for clip in self.clips())]


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return "unknown"


def _repeats(start_s: float, end_s: float, others: Sequence[tuple[float, float]]) -> bool:
    """Whether a span overlaps one of the sorted `others` by a tIoU of a half."""
    reach = end_s - start_s
    near = others[bisect_left(others, (start_s - reach,)) : bisect_right(others, (end_s,))]
    return any(
        2 * (min(end_s, b) - max(start_s, a)) >= max(end_s, b) - min(start_s, a) for a, b in near
    )
