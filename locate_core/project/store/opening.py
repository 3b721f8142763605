"""Opening a project's file, which may be old, damaged, read-only or from anyone."""

import os
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.project.store import backup_folder, migrations, schema
from locate_core.project.store.database import NOT_A_PROJECT, DamagedError, Database, explained

_OLDEST_SQLITE = (3, 37)  # for STRICT tables
_BUSY_TIMEOUT_S = 10


def open_database(path: Path, *, read_only: bool = False) -> Database:
    """The file, checked and in today's format, or else empty.

    A backup, and a file that cannot be written, are read-only whatever is asked. Such a file of
    format 1 is migrated in memory.
    """
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise InputError(
            f"needs SQLite 3.37 or later, and this Python has {sqlite3.sqlite_version}; "
            "install a newer Python",
            path,
        )
    with blame(path), explained(path), ExitStack() as on_failure:
        is_backup, writable = backup_folder.holds(path), not path.exists() or _is_writable(path)
        read_only = read_only or is_backup or not writable
        database = on_failure.enter_context(
            closing(Database(path, _connect(path, writable), read_only=read_only))
        )
        if database.is_empty():
            on_failure.pop_all()
            return database
        _check_origin(database)
        outdated = _format(database) < schema.FORMAT_VERSION
        if read_only and (outdated or is_backup or not writable):
            with closing(database):
                database = on_failure.enter_context(closing(database.copy_in_memory()))
        elif read_only:
            database.query("PRAGMA query_only = ON")
        if outdated:
            _migrate(database)
        else:
            _check_contents(database)
        if not read_only:
            database.use_write_ahead_log()
        on_failure.pop_all()
    return database


def _is_writable(path: Path) -> bool:
    """SQLite writes beside the file too."""
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


def _connect(path: Path, writable: bool) -> sqlite3.Connection:
    """Even to read, a writable file is opened for writing: only then is its log cleared away."""
    real = path.resolve()
    if writable:
        mode = "mode=rwc"
    elif any(Path(f"{real}{ending}").exists() for ending in ("-wal", "-journal")):
        mode = "mode=ro"
    else:
        mode = "mode=ro&immutable=1"  # Nobody has it open, and no log could be made beside it.
    address = real.as_uri()
    if not address.startswith("file:///"):  # a Windows share
        address = address.replace("file://", "file:////")
    return sqlite3.connect(f"{address}?{mode}", _BUSY_TIMEOUT_S, isolation_level=None, uri=True)


def _format(database: Database) -> int:
    return int(database.value("PRAGMA user_version"))


def _check_origin(database: Database) -> None:
    if database.value("PRAGMA application_id") != schema.APPLICATION_ID:
        raise InputError(NOT_A_PROJECT)
    if _format(database) > schema.FORMAT_VERSION:
        raise InputError("made by a newer LocATe Studio; upgrade to open it")
    # Triggers, views and virtual tables, which have no pages of their own, are programs.
    if database.value("SELECT 1 FROM sqlite_master WHERE NOT coalesce(rootpage, 0)"):
        raise DamagedError("its tables were altered by another program")


def _check_contents(database: Database) -> None:
    """Further tables and indexes do no harm. Proposals are many, so they are checked when read."""
    with database.reading():
        found = {sql for (sql,) in database.query("SELECT sql FROM sqlite_master")}
        if not found.issuperset(schema.table_statements()):
            raise DamagedError("its tables were altered by another program")
        for name, table in schema.TABLES.items():
            if name != "proposals" and (
                database.value(f"PRAGMA quick_check({name})") != "ok"
                # The check above passes over rules when the file is read-only.
                or database.value(f"SELECT 1 FROM {name} WHERE NOT ({table.rule}) LIMIT 1")
                or database.value(f"SELECT 1 FROM pragma_foreign_key_check('{name}') LIMIT 1")
            ):
                raise DamagedError(f"its {name} hold an impossible value")


def _migrate(database: Database) -> None:
    """In one transaction, which is committed only once the old file is backed up."""
    database.query("PRAGMA foreign_keys = OFF")
    database.query("PRAGMA cache_spill = OFF")  # The file is not touched before the commit.
    with database.transaction():
        if _format(database) < schema.FORMAT_VERSION:  # unless another process got there first
            original = None if database.read_only else database.serialize()
            migrations.from_format_1(database)
            _check_contents(database)
            if original:
                backup_folder.save(database.path, original, database.revision(), old_format=1)
    database.query("PRAGMA cache_spill = ON")
    database.query("PRAGMA foreign_keys = ON")
