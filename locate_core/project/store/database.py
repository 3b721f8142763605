"""The SQLite file: opening it warily, and transactions."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from locate_core.errors import InputError, blame
from locate_core.project.store import schema
from locate_core.project.store.edit import Change, Edit, Row

CHANGED = "someone else has changed this since, so it was left as it is"
NOT_A_PROJECT = "not a LocATe Studio project"
_BUSY_TIMEOUT_S = 10
_UNWRITABLE = "cannot be written, so the change was not made: the file or its folder is read-only"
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


class Database:
    """One connection. A thread that needs the file opens its own."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        with blame(path), self._explained():
            address = f"{path.resolve().as_uri()}?mode={'ro' if read_only else 'rwc'}"
            address = address.replace("file://", "file:////", address[7] != "/")  # a Windows share
            self._connection = sqlite3.connect(
                address, _BUSY_TIMEOUT_S, isolation_level=None, uri=True
            )
            self._connection.row_factory = sqlite3.Row
        try:
            self.query("PRAGMA trusted_schema = OFF")
            self.query("PRAGMA foreign_keys = ON")
            with self.reading():
                if not self.is_empty():
                    self._check_layout()
                    self._check_rows()
        except InputError:
            self.close()
            raise

    def _check_layout(self) -> None:
        if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise InputError(NOT_A_PROJECT, self.path)
        if self.value("PRAGMA user_version") > schema.FORMAT_VERSION:
            raise InputError("made by a newer LocATe Studio; upgrade to open it", self.path)
        # A trigger or a view is a program, and a project may come from anyone.
        sql = """SELECT sql FROM sqlite_master WHERE sql NOT NULL AND NOT (
            type IN ('table', 'index') AND (tbl_name GLOB ? OR tbl_name GLOB 'sqlite_*'))"""
        found = {row[0] for row in self.query(sql, f"{schema.SEARCH_PREFIX}*")}
        if found != set(schema.statements()):
            raise DamagedError("its tables were altered by another program", self.path)

    def _check_rows(self) -> None:
        """Proposals are too many to go through at each opening, so they are checked when read."""
        for name, table in schema.TABLES.items():
            if name != "proposals" and (
                self.value(f"PRAGMA quick_check({name})") != "ok"
                # The check above passes over rules when the file is read-only.
                or self.value(f"SELECT 1 FROM {name} WHERE NOT ({table.rule}) LIMIT 1")
                or self.value(f"SELECT 1 FROM pragma_foreign_key_check('{name}') LIMIT 1")
            ):
                raise DamagedError(f"its {name} hold an impossible value", self.path)

    def lay_out(self) -> None:
        with self._explained():
            _lay_out(self._connection)

    def image(self, tables: Iterable[str]) -> bytes:
        """The bytes of a project file in which only these tables have rows."""
        with self._explained(), closing(sqlite3.connect(":memory:")) as copy:
            _lay_out(copy)
            for table in [*tables, "sqlite_sequence"]:  # The last keeps ids from being reused.
                copy.execute(f"DELETE FROM {table}")
                rows = self._connection.execute(f"SELECT * FROM {table}")
                marks = ", ".join("?" * len(rows.description))
                copy.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            copy.commit()
            return copy.serialize()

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

    def rows(self, table: str, where: str = "TRUE", *values: Any) -> list[Row]:
        found = self.query(f"SELECT * FROM {table} WHERE {where} ORDER BY id", *values)
        names = found[0].keys() if found else []
        return [dict(zip(names, row, strict=True)) for row in found]

    def row(self, table: str, row_id: int) -> Row | None:
        return next(iter(self.rows(table, "id = ?", row_id)), None)

    def insert_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> int:
        """Run a statement for each of `rows`, and count the rows that it changed."""
        with self._explained():
            return self._connection.executemany(sql, rows).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is on disk when the block ends, or none of it."""
        self.query("BEGIN IMMEDIATE")
        with self._explained(), self._connection:
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every query in the block sees the file as it was at one moment."""
        if self._connection.in_transaction:
            yield
            return
        self.query("BEGIN")
        with self._explained(), self._connection:
            yield

    def replay(self, edit: Edit) -> None:
        """Make an edit again, or its inverse, unless that would overwrite newer work."""
        with self.transaction():
            self.write(edit.changes)
            self.count_revision()

    def count_revision(self) -> None:
        self.query(
            """INSERT INTO settings (name, value) VALUES ('revision', 1)
            ON CONFLICT (name) DO UPDATE SET value = value + 1"""
        )

    def write(self, changes: Iterable[Change]) -> None:
        """Each change needs what it replaces to be still there. Like ones share a statement."""
        for (table, old, new), run in groupby(changes, _shape):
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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeEncodeError, OverflowError) as error:
            raise InputError(f"cannot hold this value: {error}", self.path) from error
        except UnicodeDecodeError as error:
            raise DamagedError("it holds broken text", self.path) from error
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0)
            if code & 0xFF == sqlite3.SQLITE_CORRUPT:
                raise DamagedError(str(error), self.path) from error
            if code in (sqlite3.SQLITE_CONSTRAINT_CHECK, sqlite3.SQLITE_CONSTRAINT_NOTNULL):
                raise InputError("cannot hold a value so far out of range", self.path) from error
            clash = isinstance(error, sqlite3.IntegrityError)
            cause = CHANGED if clash else _CAUSES.get(code & 0xFF, str(error))
            raise InputError(cause, self.path) from error


def _lay_out(connection: sqlite3.Connection) -> None:
    for statement in schema.statements():
        connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")


def _shape(change: Change) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """The table, the columns to find the row by, and those to write.

    An update names only what it alters, so a colleague's change to another column survives it.
    """
    table, before, after = change
    if not (before and after):
        return table, tuple(before or ()), tuple(after or ())
    altered = tuple(name for name in after if before[name] != after[name])
    return table, ("id", *altered), altered
