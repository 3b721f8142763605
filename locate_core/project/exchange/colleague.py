"""A colleague's project, read into memory for a merge."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from locate_core.labels.scheme import Scheme
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.project.store import schema
from locate_core.project.store.edit import Row
from locate_core.project.store.tubes import unpack


@dataclass(frozen=True)
class Colleague:
    clips: list[Clip]
    rows: dict[str, list[Row]]  # by table
    paths: dict[str, dict[int, Path]]  # where linked media and watched folders are, by table and id
    scheme: Scheme
    clip_ids: Mapping[int, int] = field(default_factory=dict)  # ours by theirs, once matched
    # Their later tracks, by the version of ours that each takes the place of.
    revised: Mapping[int, Row] = field(default_factory=dict)

    @staticmethod
    def read(path: Path, renamed: Mapping[str, str]) -> "Colleague":
        """`renamed` gives some authors other names."""
        with Project(path, read_only=True) as other, other.database.reading():
            clips, scheme = other.clips(), other.scheme()
            rows = {table: other.database.rows(table) for table in schema.IDENTITIES | schema.WORK}
        for row in (row for of_table in rows.values() for row in of_table):
            if row.get("author") in renamed:
                row["author"] = renamed[row["author"]]
            if row.get("boxes") is not None:
                unpack(row["boxes"])  # refuses a damaged track before it gets into this project
        paths = {
            table: {r["id"]: other.media_paths.find(r["path"], r["relative"]) for r in rows[table]}
            for table in ("linked_media", "watched_folders")
        }
        return Colleague(clips, rows, paths, scheme)

    def column(self, table: str, name: str) -> dict[int, Any]:
        return {row["id"]: row[name] for row in self.rows[table]}
