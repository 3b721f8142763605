"""Writing rows inside a transaction, and recording them as an `Edit`."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from locate_core.errors import InputError
from locate_core.project.store.database import CHANGED, Database
from locate_core.project.store.edit import Change, Edit, Row

_SIGNED = ("labels", "tracks")


def new_version() -> int:
    return secrets.randbits(63)


def without_id(row: Row) -> Row:
    return {name: value for name, value in row.items() if name != "id"}


@dataclass(frozen=True)
class Editor:
    database: Database
    author: str
    edit: Edit

    def get(self, table: str, row_id: int) -> Row:
        return self.get_all(table, [row_id])[0]

    def get_all(self, table: str, ids: Sequence[int]) -> list[Row]:
        rows = {row["id"]: row for row in self.where(table, "id", ids)}
        if len(rows) < len(set(ids)):
            raise self.conflict()
        return [rows[row_id] for row_id in ids]

    def where(self, table: str, column: str, values: Iterable[int | str]) -> list[Row]:
        condition = f"{column} IN (SELECT value FROM json_each(?))"
        return self.database.rows(table, condition, json.dumps(list(values)))

    def conflict(self) -> InputError:
        return InputError(CHANGED, self.database.path)

    def signature(self) -> Row:
        """What a label or a track is given whenever a person makes or changes it."""
        return {"author": self.author, "version": new_version(), "imported_from": None}

    def insert(self, table: str, **values: Any) -> int:
        return self.insert_all(table, [values])[0]

    def insert_all(self, table: str, rows: Sequence[Mapping[str, Any]]) -> list[int]:
        """Add rows that all name the same columns, and give their ids."""
        if not rows:
            return []
        names = list(rows[0])
        sql = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
        last = self.database.value(f"SELECT coalesce(max(id), 0) FROM {table}")
        self.database.insert_many(sql, ([row[name] for name in names] for row in rows))
        if "id" in names:
            added = self.get_all(table, [row["id"] for row in rows])
        else:
            added = self.database.rows(table, "id > ?", last)
        self.edit.changes += [Change(table, None, row) for row in added]
        return [row["id"] for row in added]

    def insert_absent(self, table: str, rows: Iterable[Row], *identity: str) -> list[Row]:
        """Add the rows whose `identity` columns match no other's, and give them."""
        there = set(map(tuple, self.database.query(f"SELECT {', '.join(identity)} FROM {table}")))
        wanted = {tuple(row[name] for name in identity): row for row in rows}
        absent = [row for key, row in wanted.items() if key not in there]
        self.insert_all(table, absent)
        return absent

    def update(self, table: str, row_id: int, **values: Any) -> None:
        self.update_all(table, [(self.get(table, row_id), values)])

    def update_all(self, table: str, updates: Iterable[tuple[Row, Mapping[str, Any]]]) -> None:
        """Give each row its new values."""
        changes = (Change(table, row, {**row, **values}) for row, values in updates)
        self._write([change for change in changes if change.before != change.after])

    def revise(self, table: str, updates: Iterable[tuple[Row, Mapping[str, Any]]]) -> None:
        """Update labels or tracks, which become this author's."""
        real = [(row, values) for row, values in updates if {**row, **values} != row]
        self._supersede([row for row, _ in real])
        self.update_all(table, [(row, {**values, **self.signature()}) for row, values in real])

    def delete(self, table: str, rows: Sequence[Row]) -> None:
        if table in _SIGNED:
            self._supersede(rows)
        self.discard(table, rows)

    def discard(self, table: str, rows: Sequence[Row]) -> None:
        """Delete rows without judging them: a merge may bring them back."""
        self._write([Change(table, row, None) for row in rows])

    def _supersede(self, rows: Sequence[Row]) -> None:
        self.insert_all(
            "superseded", [{"version": row["version"], "author": self.author} for row in rows]
        )

    def _write(self, changes: list[Change]) -> None:
        self.database.write(changes)
        self.edit.changes += changes
