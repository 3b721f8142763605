"""Opening a project and reading it. `span_edits`, `class_edits` and `clip_edits` change it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from locate_core.errors import InputError, blame
from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.labels.vocabulary import BT20, colour_for
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.scan import Scan
from locate_core.project import schema
from locate_core.project.database import Database
from locate_core.project.records import ActionClass, Clip, Label, Proposal

SUFFIX = ".locate"
WEAKEST_PROPOSAL = 0.05  # weaker ones are not stored
_CLIPS = """SELECT *, (SELECT count(*) FROM labels WHERE labels.clip_id = clips.id) AS label_count
    FROM clips LEFT JOIN scans ON scans.clip_id = clips.id"""


class Project:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        if not path.exists():
            if not create:
                raise InputError("no such project", path)
            if path.suffix.lower() != SUFFIX:
                raise InputError(f"a project's name must end in {SUFFIX}", path)
            with blame(path):
                path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path.resolve()
        self.database = Database(path)
        if self.database.is_empty():
            if path.suffix.lower() != SUFFIX:
                self.close()
                raise InputError("not a LocATe Studio project", path)
            self._create()

    def _create(self) -> None:
        with self.database.transaction():
            if self.database.is_empty():  # unless another process got there first
                for statement in schema.TABLES:
                    self.database.query(statement)
                self.database.query(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                self.database.query(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
                self._adopt_classes(BT20)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def setting(self, name: str) -> Any:
        return self.database.value("SELECT value FROM settings WHERE name = ?", name)

    def set_setting(self, name: str, value: float | str | None) -> None:
        self.database.query("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)

    def stored_path(self, path: Path) -> str:
        """Relative for media in the project's folder, so that the two can move together."""
        path = path.resolve()
        inside = path.is_relative_to(self.path.parent)
        return (path.relative_to(self.path.parent) if inside else path).as_posix()

    def clips(self) -> list[Clip]:
        return [self._clip(row) for row in self.database.query(f"{_CLIPS} ORDER BY id")]

    def clip(self, clip_id: int) -> Clip | None:
        rows = self.database.query(f"{_CLIPS} WHERE id = ?", clip_id)
        return self._clip(rows[0]) if rows else None

    def _clip(self, row: Any) -> Clip:
        return Clip(
            row["id"],
            row["key"],
            self.path.parent / row["path"],
            ReadOptions(row["source_fps"], row["up"]),
            bool(row["done"]),
            row["label_count"],
            row["frames"] / row["fps"] if row["frames"] else None,
            row["error"],
            row["stamp"],
            row["model"],
        )

    def classes(self) -> list[ActionClass]:
        rows = self.database.query("SELECT id, name, colour FROM classes ORDER BY position, id")
        return [ActionClass(*row) for row in rows]

    def class_ids(self) -> dict[str, int | None]:
        """The class that each name stands for, after renames and merges. None if it was removed."""
        aliases = self.database.query("SELECT name, class_id FROM aliases")
        names = self.database.query("SELECT name, id FROM classes")
        return {name.casefold(): class_id for name, class_id in aliases + names}

    def labels(self, clip_id: int) -> list[Label]:
        sql = """SELECT id, clip_id, class_id, start_s, end_s, origin_model, origin_score
            FROM labels WHERE clip_id = ? ORDER BY start_s, end_s, id"""
        return [Label(*row) for row in self.database.query(sql, clip_id)]

    def proposals(self, clip_id: int) -> list[Proposal]:
        """Those still open. One that repeats a label, or a proposal already ruled on, is not."""
        settled = defaultdict(list)
        sql = """SELECT class_id, start_s, end_s FROM labels WHERE clip_id = ?
            UNION SELECT class_id, start_s, end_s FROM verdicts WHERE clip_id = ? ORDER BY start_s"""
        for class_id, start_s, end_s in self.database.query(sql, clip_id, clip_id):
            settled[class_id].append((start_s, end_s))
        class_ids = self.class_ids()
        sql = """SELECT id, name, start_s, end_s, model, score FROM proposals JOIN scans USING (clip_id)
            WHERE clip_id = ? ORDER BY start_s, end_s, id"""
        return [
            Proposal(row_id, clip_id, class_id, start_s, end_s, model, score)
            for row_id, name, start_s, end_s, model, score in self.database.query(sql, clip_id)
            if (class_id := class_ids.get(name.casefold()))
            and not _repeats(start_s, end_s, settled[class_id])
        ]

    def store_scans(self, scans: dict[int, Scan]) -> None:
        """Record what reading each clip gave, and replace its proposals. Labels are not touched."""
        database = self.database
        with database.transaction():
            for clip_id, scan in scans.items():
                if not database.row("clips", clip_id):
                    continue  # removed while it was being read
                if scan.error:  # A drive may only be unplugged, so what was known is kept.
                    sql = """INSERT INTO scans (clip_id, stamp, error) VALUES (?, ?, ?) ON CONFLICT (clip_id)
                        DO UPDATE SET stamp = excluded.stamp, error = excluded.error"""
                    database.query(sql, clip_id, scan.stamp, scan.error.cause)
                    continue
                known = database.value("SELECT stamp FROM scans WHERE clip_id = ?", clip_id)
                if scan.model is None and known == scan.stamp:
                    continue
                facts = (clip_id, scan.stamp, scan.frames, scan.fps, scan.model)
                database.query("INSERT OR REPLACE INTO scans VALUES (?, ?, ?, ?, NULL, ?)", *facts)
                database.query("DELETE FROM proposals WHERE clip_id = ?", clip_id)
                database.insert_many(
                    "INSERT INTO proposals VALUES (NULL, ?, ?, ?, ?, ?)",
                    [(clip_id, s.label, s.start_s, s.end_s, s.score) for s in scan.spans],
                )
            self._adopt_classes(sorted({s.label for scan in scans.values() for s in scan.spans}))

    def _adopt_classes(self, names: Iterable[str]) -> None:
        known, count = self.class_ids(), self.database.value("SELECT count(*) FROM classes")
        new = enumerate((name for name in names if name.casefold() not in known), count)
        rows = [(name, colour_for(position), position) for position, name in new]
        self.database.insert_many("INSERT INTO classes VALUES (NULL, ?, ?, ?)", rows)

    def label_set(self) -> LabelSet:
        """People's labels. A clip that has none is left out unless it was marked done."""
        names = {action.id: action.name for action in self.classes()}
        clips = {
            clip.key: ClipLabels(
                [Span(names[a.class_id], a.start_s, a.end_s) for a in self.labels(clip.id)],
                clip.duration_s,
                source=clip.key.removesuffix(clip.path.suffix) + clip.path.suffix,
            )
            for clip in self.clips()
            if clip.label_count or clip.done
        }
        return LabelSet(list(names.values()), clips)

    def files(self) -> list[Path]:
        """What an export must never replace."""
        return [self.path, *(clip.path for clip in self.clips())]


def _repeats(start_s: float, end_s: float, others: Sequence[tuple[float, float]]) -> bool:
    """Whether a span overlaps one of the sorted `others` by a tIoU of a half."""
    reach = end_s - start_s
    near = others[bisect_left(others, (start_s - reach,)) : bisect_right(others, (end_s,))]
    return any(
        2 * (min(end_s, b) - max(start_s, a)) >= max(end_s, b) - min(start_s, a) for a, b in near
    )
