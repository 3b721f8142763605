"""A connection to a project's file: queries, transactions, and errors that users can read."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from locate_core.errors import InputError
from locate_core.project.store import schema
from locate_core.project.store.edit import Change, Edit, Row

CHANGED = "someone else has changed this since, so it was left as it is"
NOT_A_PROJECT = "not a LocATe Studio project"
_LOG_BYTES = 2**22  # what the log is cut back to after a large transaction
_UNWRITABLE = "cannot be written, so the change was not made: the file or its folder is read-only"
_READ_ONLY = "is read-only, so the change was not made; work on a copy of it"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is being held by another program; try again in a moment",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened or written; check its folder's permissions",
    sqlite3.SQLITE_FULL: "the disk is full, so the change was not made",
    sqlite3.SQLITE_IOERR: "the disk failed or is full, so the change was not made",
    sqlite3.SQLITE_NOTADB: NOT_A_PROJECT,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
}


class DamagedError(InputError):
    """The file is a project, but not as the product left it."""

    def __init__(self, cause: str, path: Path | None = None) -> None:
        super().__init__(f"is damaged ({cause}); restore one of its backups", path)


class StatementError(InputError):
    """A statement did not fit the tables, or broke one of their rules."""

    def __init__(self, cause: str, path: Path | None = None, detail: str = "") -> None:
        super().__init__(cause, path)
        self.detail = detail  # in SQLite's words


class Database:
    """One connection, from `opening.open_database`. A thread that needs the file opens its own."""

    def __init__(self, path: Path, connection: sqlite3.Connection, *, read_only: bool) -> None:
        self.path, self.read_only, self._connection = path, read_only, connection
        connection.row_factory = sqlite3.Row
        self.query("PRAGMA trusted_schema = OFF")
        self.query("PRAGMA foreign_keys = ON")

    def use_write_ahead_log(self) -> None:
        """With it, an edit never waits for a reader.

        Each commit goes on into the main file at once, so that a copy of that alone is up to date.
        """
        # It is refused only if another connection is opening the file too, and that one then sets it.
        with explained(self.path), suppress(sqlite3.OperationalError):
            self._connection.execute("PRAGMA journal_mode = WAL")
        self.query("PRAGMA wal_autocheckpoint = 1")
        self.query(f"PRAGMA journal_size_limit = {_LOG_BYTES}")

    def lay_out(self) -> None:
        for statement in schema.statements():
            self.query(statement)

    def copy_in_memory(self) -> "Database":
        """It refuses edits. What readers and models find is kept until it is closed."""
        copy = sqlite3.connect(":memory:", isolation_level=None)
        with explained(self.path):
            self._connection.backup(copy)
        return Database(self.path, copy, read_only=True)

    def serialize(self) -> bytes:
        with explained(self.path):
            return self._connection.serialize()

    def image(self, tables: Iterable[str]) -> bytes:
        """The bytes of a project file in which only these tables have rows."""
        with explained(self.path), closing(sqlite3.connect(":memory:")) as copy:
            for statement in schema.statements():
                copy.execute(statement)
            for table in [*tables, "sqlite_sequence"]:  # The last keeps ids from being reused.
                copy.execute(f"DELETE FROM {table}")
                rows = self._connection.execute(f"SELECT * FROM {table}")
                marks = ", ".join("?" * len(rows.description))
                copy.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            copy.commit()
            return copy.serialize()

    def close(self) -> None:
        """The last connection to close removes the log, which leaves the project as one file."""
        if not self.read_only:  # A long read may have held later commits back from the main file.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        self._connection.close()

    def is_empty(self) -> bool:
        return not self.value("SELECT count(*) FROM sqlite_master")

    def query(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with explained(self.path):
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.query(sql, *values)
        return rows[0][0] if rows else None

    def rows(self, table: str, where: str = "TRUE", *values: Any) -> list[Row]:
        found = self.query(f"SELECT * FROM {table} WHERE {where} ORDER BY id", *values)
        names = found[0].keys() if found else []
        return [dict(zip(names, row, strict=True)) for row in found]

    def row(self, table: str, row_id: int) -> Row | None:
        return next(iter(self.rows(table, "id = ?", row_id)), None)

    def insert_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> int:
        """Run a statement for each of `rows`, and count the rows that it changed."""
        with explained(self.path):
            return self._connection.executemany(sql, rows).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is on disk when the block ends, or none of it. One within another joins it."""
        if self._connection.in_transaction:
            yield
            return
        self.query("BEGIN IMMEDIATE")
        with explained(self.path), self._connection:
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every query in the block sees the file as it was at one moment."""
        if self._connection.in_transaction:
            yield
            return
        self.query("BEGIN")
        with explained(self.path), self._connection:
            yield

    @contextmanager
    def editing(self, edit: Edit) -> Iterator[None]:
        """A transaction that changes people's work. By its end, `edit` holds the changes."""
        if self.read_only:
            raise InputError(_READ_ONLY, self.path)
        with self.transaction():
            yield
            if edit.changes:
                self._check_actors(edit)
                self.count_revision()

    def replay(self, edit: Edit) -> None:
        """Make an edit again, or its inverse, unless that would overwrite newer work."""
        with self.editing(edit):
            self.write(edit.changes)

    def _check_actors(self, edit: Edit) -> None:
        """An actor's labels need its track, which another window may have labelled or deleted."""
        ids = {row["subject_id"] for row in edit.rows("labels")}
        ids |= {change.row["id"] for change in edit.changes if change.table == "tracks"}
        sql = """SELECT 1 FROM subjects WHERE id IN (SELECT value FROM json_each(?))
            AND person IS NULL AND id NOT IN (SELECT id FROM tracks) AND EXISTS (
                SELECT 1 FROM labels WHERE clip_id = subjects.clip_id AND subject_id = subjects.id)"""
        if ids and self.value(sql, json.dumps(list(ids))):
            raise InputError(CHANGED, self.path)

    def is_locked(self) -> bool:
        """Whether the coding scheme is."""
        return bool(self.value("SELECT 1 FROM locks"))

    def revision(self) -> int:
        return int(self.value("SELECT value FROM settings WHERE name = 'revision'") or 0)

    def count_revision(self) -> None:
        self.query(
            """INSERT INTO settings (name, value) VALUES ('revision', 1)
            ON CONFLICT (name) DO UPDATE SET value = value + 1"""
        )

    def write(self, changes: Iterable[Change]) -> None:
        """Each change needs what it replaces to be still there. Like ones share a statement."""
        for (table, old, new), run in groupby(changes, _shape):
            if table in schema.SELF_FILLING:
                self._overwrite(table, run)
                continue
            rows = [
                [
                    *(after[name] for name in new if after),
                    *(before[name] for name in old if before),
                ]
                for _, before, after in run
            ]
            unchanged = " AND ".join(f"{name} IS ?" for name in old)
            if not old:
                sql = f"INSERT INTO {table} ({', '.join(new)}) VALUES ({', '.join('?' * len(new))})"
            elif not new:
                sql = f"DELETE FROM {table} WHERE {unchanged}"
            else:
                sql = f"UPDATE {table} SET {', '.join(f'{n} = ?' for n in new)} WHERE {unchanged}"
            if self.insert_many(sql, rows) != len(rows):
                raise InputError(CHANGED, self.path)

    def _overwrite(self, table: str, changes: Iterable[Change]) -> None:
        for change in changes:
            if change.after:
                self.query(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", *change.after.values())
            else:
                self.query(f"DELETE FROM {table} WHERE id = ?", change.row["id"])


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors about the file at `path` into ones that users can read."""
    try:
        yield
    except (UnicodeEncodeError, OverflowError) as error:
        raise InputError(f"cannot hold this value: {error}", path) from error
    except UnicodeDecodeError as error:
        raise DamagedError("it holds broken text", path) from error
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        code, detail = getattr(error, "sqlite_errorcode", 0), str(error)
        if code & 0xFF == sqlite3.SQLITE_CORRUPT:
            raise DamagedError(detail, path) from error
        if code & 0xFF in _CAUSES:
            raise InputError(_CAUSES[code & 0xFF], path) from error
        if code in (sqlite3.SQLITE_CONSTRAINT_CHECK, sqlite3.SQLITE_CONSTRAINT_NOTNULL):
            cause = "cannot hold a value so far out of range"
        else:
            cause = CHANGED if isinstance(error, sqlite3.IntegrityError) else detail
        raise StatementError(cause, path, detail) from error


def _shape(change: Change) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """The table, the columns to find the row by, and those to write.

    An update names only what it alters, so a colleague's change to another column survives it.
    """
    table, before, after = change
    if not (before and after):
        return table, tuple(before or ()), tuple(after or ())
    altered = tuple(name for name in after if before[name] != after[name])
    return table, ("id", *altered), altered
