"""Rolling copies of people's work, in a folder beside the project.

A backup is itself a project. It leaves out what can be worked out again: proposals, tubes, what
reading each file gave, and the search tables.
"""

import re
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import replacing
from locate_core.project.project import SUFFIX, Project
from locate_core.project.store import schema
from locate_core.project.store.database import Database
from locate_core.project.store.edit import Change, Edit

KEEP_LATEST = 10
KEEP_DAYS = 14  # and the last of each of this many days that have one
_TIME = "%Y-%m-%d %H.%M.%S.%f"
_NAME = re.compile(rf"(.+) UTC r([0-9]+){re.escape(SUFFIX)}")


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    revision: int  # the project's, at the time


def folder_for(path: Path) -> Path:
    return path.resolve().with_name(f"{path.resolve().name}.backups")


def listed(path: Path) -> list[Backup]:
    """The backups of the project at `path`, newest first."""
    found = []
    for file in folder_for(path).glob(f"*{SUFFIX}"):
        if name := _NAME.fullmatch(file.name):
            with suppress(ValueError):
                made = datetime.strptime(name[1], _TIME).replace(tzinfo=UTC).astimezone()
                found.append(Backup(file, made, int(name[2])))
    return sorted(found, key=lambda backup: backup.made, reverse=True)


def back_up(path: Path) -> Backup:
    """Make one, unless the newest is still true. It opens its own connection, so any thread may."""
    with Project(path) as project:
        newest = next(iter(listed(path)), None)
        if newest and newest.revision == project.revision():
            return newest
        with project.database.reading():
            revision = project.revision()
            image = project.database.image(schema.WORK | schema.SETTINGS)
    made = datetime.now(UTC)
    backup = Backup(
        folder_for(path) / f"{made:{_TIME}} UTC r{revision}{SUFFIX}", made.astimezone(), revision
    )
    with replacing(backup.path) as stream:
        stream.write(image)
    _thin_out([other for other in listed(path) if other.path != backup.path])
    return backup


def restore(project: Project, backup: Backup) -> Edit:
    """Put the work back as it was. The present state is backed up first, and undo returns to it."""
    with closing(Database(backup.path, read_only=True)) as source:
        if source.is_empty():
            raise InputError("is empty", backup.path)
        then = {table: {row["id"]: row for row in source.rows(table)} for table in schema.WORK}
    back_up(project.path)
    with project.editing("Restore backup") as editor:
        removed, added = [], []
        for table, wanted in then.items():
            now = {row["id"]: row for row in project.database.rows(table)}
            removed += [Change(table, row, None) for i, row in now.items() if wanted.get(i) != row]
            added += [Change(table, None, row) for i, row in wanted.items() if now.get(i) != row]
        project.database.write(removed + added)
        editor.edit.changes += removed + added
    return editor.edit


def recover(path: Path, backup: Backup) -> Path:
    """Replace a project that will not open. The damaged file is kept, under the name given back."""
    Project(backup.path, read_only=True).close()
    aside = path.with_name(f"{path.name}.damaged {datetime.now(UTC):{_TIME}}")
    with replacing(path) as stream:
        with blame(backup.path):
            stream.write(backup.path.read_bytes())
        for ending in ("", "-journal"):  # Left here, a journal would be played into the new file.
            with suppress(FileNotFoundError):
                Path(f"{path}{ending}").rename(f"{aside}{ending}")
    return aside


def _thin_out(older: list[Backup]) -> None:
    last_of_day = {backup.made.date(): backup for backup in reversed(older)}
    kept = {*older[: KEEP_LATEST - 1], *list(last_of_day.values())[-KEEP_DAYS:]}
    for backup in set(older) - kept:
        with suppress(OSError):  # Someone may have it open.
            backup.path.unlink()
