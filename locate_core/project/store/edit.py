"""A change to a project, in a form that can be taken back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

Row: TypeAlias = dict[str, Any]
_BY_CLIP_ID = ("clips", "originals")


class Change(NamedTuple):
    table: str
    before: Row | None
    after: Row | None

    @property
    def row(self) -> Row:
        return self.after or self.before or {}

    def inverse(self) -> "Change":
        return Change(self.table, self.after, self.before)


@dataclass
class Edit:
    """One step of a person's work, as the rows that it changed."""

    title: str
    changes: list[Change] = field(default_factory=list)
    cut_back: set[int] = field(default_factory=set)  # labels that only made room for others

    def inverse(self) -> "Edit":
        return Edit(self.title, [change.inverse() for change in reversed(self.changes)])

    def rows(self, table: str) -> list[Row]:
        """The rows of `table` that this edit added or altered."""
        return [c.after for c in self.changes if c.table == table and c.after]

    def ids(self, table: str) -> list[int]:
        return list(dict.fromkeys(row["id"] for row in self.rows(table)))

    def tables(self) -> set[str]:
        """Those that it changed, leaving aside the record that merging keeps."""
        return {change.table for change in self.changes} - {"superseded"}

    def clip_ids(self) -> set[int]:
        ids = {c.row.get("id" if c.table in _BY_CLIP_ID else "clip_id") for c in self.changes}
        return {clip_id for clip_id in ids if clip_id is not None}

    def stretch_s(self) -> tuple[float, float] | None:
        """The time that it reaches over, ends included, if it changed only labels and verdicts on spans."""
        if not self.tables() or not self.tables() <= {"labels", "verdicts"}:
            return None
        rows = [row for _, *pair in self.changes for row in pair if row and "start_s" in row]
        if any(row["start_s"] is None for row in rows):
            return None
        return min(row["start_s"] for row in rows), max(row["end_s"] for row in rows)
