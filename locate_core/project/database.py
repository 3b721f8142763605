"""The SQLite file, and changes to it that can be taken back."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from locate_core.errors import InputError, blame
from locate_core.project.schema import APPLICATION_ID, FORMAT_VERSION

Row: TypeAlias = dict[str, Any]
_BUSY_TIMEOUT_S = 10
_CHANGED = "someone else has changed this since, so it was left as it is"


@dataclass(frozen=True)
class Change:
    table: str
    before: Row | None
    after: Row | None

    def inverse(self) -> "Change":
        return Change(self.table, self.after, self.before)


@dataclass
class Edit:
    """One step of a person's work, as the rows that it changed."""

    title: str
    changes: list[Change] = field(default_factory=list)

    def inverse(self) -> "Edit":
        return Edit(self.title, [change.inverse() for change in reversed(self.changes)])

    def rows(self, table: str) -> list[Row]:
        """The rows of `table` that this edit added or altered."""
        return [c.after for c in self.changes if c.table == table and c.after]

    def clip_ids(self) -> set[int]:
        rows = ((c.table, c.after or c.before or {}) for c in self.changes)
        return {
            row["id"] if table == "clips" else row["clip_id"]
            for table, row in rows
            if table == "clips" or "clip_id" in row
        }


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with blame(path), self._explained():
            self._connection = sqlite3.connect(path, _BUSY_TIMEOUT_S, isolation_level=None)
            self._connection.row_factory = sqlite3.Row
        try:
            self._check()
        except InputError:
            self.close()
            raise

    def _check(self) -> None:
        if not self.is_empty() and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError("not a LocATe Studio project", self.path)
        if self.value("PRAGMA user_version") > FORMAT_VERSION:
            raise InputError("made by a newer LocATe Studio; upgrade to open it", self.path)
        self.query("PRAGMA foreign_keys = ON")
        self.query("PRAGMA trusted_schema = OFF")

    def close(self) -> None:
        self._connection.close()

    def is_empty(self) -> bool:
        return not self.value("SELECT count(*) FROM sqlite_master")

    def query(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.query(sql, *values)
        return rows[0][0] if rows else None

    def insert_many(self, sql: str, rows: list[tuple[Any, ...]]) -> None:
        with self._explained():
            self._connection.executemany(sql, rows)

    def row(self, table: str, row_id: int) -> Row | None:
        rows = self.query(f"SELECT * FROM {table} WHERE id = ?", row_id)
        return dict(rows[0]) if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is on disk when the block ends, or none of it."""
        self.query("BEGIN IMMEDIATE")
        with self._explained(), self._connection:
            yield

    @contextmanager
    def editing(self, title: str) -> Iterator["Editor"]:
        with self.transaction():
            yield Editor(self, Edit(title))

    def replay(self, edit: Edit) -> None:
        """Make an edit again, or its inverse, unless that would overwrite newer work."""
        with self.transaction():
            for change in edit.changes:
                self.write(change)

    def write(self, change: Change) -> None:
        table, row = change.table, change.after or change.before or {}
        if self.row(table, row["id"]) != change.before:
            raise InputError(_CHANGED, self.path)
        columns, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
        if not change.after:
            self.query(f"DELETE FROM {table} WHERE id = ?", row["id"])
        elif change.before:
            self.query(
                f"UPDATE {table} SET ({columns}) = ({marks}) WHERE id = ?", *row.values(), row["id"]
            )
        else:
            self.query(f"INSERT INTO {table} ({columns}) VALUES ({marks})", *row.values())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError as error:
            raise InputError(_CHANGED, self.path) from error
        except sqlite3.DatabaseError as error:
            foreign = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB
            raise InputError(
                "not a LocATe Studio project" if foreign else str(error), self.path
            ) from error


@dataclass(frozen=True)
class Editor:
    """Writes rows inside a transaction, and records them in `edit`."""

    database: Database
    edit: Edit

    def get(self, table: str, row_id: int) -> Row:
        row = self.database.row(table, row_id)
        if row is None:
            raise InputError(_CHANGED, self.database.path)
        return row

    def insert(self, table: str, **values: Any) -> int:
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        self.database.query(sql, *values.values())
        row = self.get(table, self.database.value("SELECT last_insert_rowid()"))
        self.edit.changes.append(Change(table, None, row))
        return row["id"]

    def update(self, table: str, row_id: int, **values: Any) -> None:
        before = self.get(table, row_id)
        self._write(Change(table, before, before | values))

    def delete(self, table: str, row_id: int) -> None:
        self._write(Change(table, self.get(table, row_id), None))

    def ids(self, table: str, column: str, value: Any) -> list[int]:
        return [
            row[0]
            for row in self.database.query(f"SELECT id FROM {table} WHERE {column} = ?", value)
        ]

    def _write(self, change: Change) -> None:
        if change.before != change.after:
            self.database.write(change)
            self.edit.changes.append(change)
