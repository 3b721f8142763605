"""Rolling copies of people's work, in a folder beside the project.

A backup is itself a project. It leaves out what can be worked out again: proposals, tubes, what
reading each file gave, and the search tables.
"""

from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import replacing
from locate_core.project.project import Project
from locate_core.project.store import backup_folder, schema, subjects
from locate_core.project.store.backup_folder import Backup, listed
from locate_core.project.store.database import Database
from locate_core.project.store.edit import Change, Edit, Row
from locate_core.project.store.opening import open_database

__all__ = ["Backup", "back_up", "listed", "recover", "restore"]

_KEYED_BY_SUBJECT = ("clips", "originals", "subsets", "tracks")


def back_up(path: Path) -> Backup:
    """Make one, unless the newest is still true. It opens its own connection, so any thread may."""
    with Project(path) as project:
        newest = next(iter(listed(path)), None)
        if newest and newest.revision == project.revision():
            return newest
        with project.database.reading():
            revision = project.revision()
            image = project.database.image(schema.IDENTITIES | schema.WORK | schema.SETTINGS)
    return backup_folder.save(path, image, revision)


def restore(project: Project, backup: Backup) -> Edit:
    """Put the work back as it was. The present state is backed up first, and undo returns to it."""
    with closing(open_database(backup.path, read_only=True)) as source:
        if source.is_empty():
            raise InputError("is empty", backup.path)
        then = {table: source.rows(table) for table in schema.IDENTITIES | schema.WORK}
    database = project.database
    with project.editing("Restore backup", despite_lock=True) as editor:
        back_up(project.path)
        subject_ids = _match_subjects(database, then.pop("subjects"))
        removed, added = [], []
        for table, rows in then.items():
            wanted = {row["id"]: row for row in (_renumbered(table, r, subject_ids) for r in rows)}
            now = {row["id"]: row for row in database.rows(table)}
            if table == "originals":  # Reading a clip would only add them again.
                wanted = now | wanted
            removed += [Change(table, row, None) for i, row in now.items() if wanted.get(i) != row]
            added += [Change(table, None, row) for i, row in wanted.items() if now.get(i) != row]
        database.write(removed + added)
        editor.edit.changes += removed + added
        database.insert_many(
            "INSERT OR IGNORE INTO withdrawn_classes (name) VALUES (?)",
            [(change.row["name"],) for change in removed if change.table == "classes"],
        )
    return editor.edit


def _match_subjects(database: Database, theirs: list[Row]) -> dict[int, int]:
    """The project's id for each of a backup's subjects.

    They differ only if the backup was migrated apart from the project, or is newer than the one
    that the project was recovered from.
    """
    ours = {row["id"]: row for row in database.rows("subjects")}
    ids: dict[int, int] = {}
    for row in sorted(theirs, key=lambda row: row["person"] != 0):
        clip_id: int = ids.get(row["clip_id"]) or row["clip_id"]
        if ours.get(row["id"]) == row and clip_id == row["clip_id"]:
            ids[row["id"]] = row["id"]
        elif row["person"] == 0:
            (ids[row["id"]],) = subjects.add_clips(database, 1)
        elif row["person"]:
            ids[row["id"]] = subjects.add_person(database, clip_id, row["person"])
        else:
            (ids[row["id"]],) = subjects.add_tracked(database, clip_id, 1)
    return ids


def _renumbered(table: str, row: Row, subject_ids: dict[int, int]) -> Row:
    columns = ["clip_id", "subject_id", *(["id"] if table in _KEYED_BY_SUBJECT else [])]
    return row | {name: subject_ids.get(row[name], row[name]) for name in columns if name in row}


def recover(path: Path, backup: Backup) -> Path:
    """Replace a project that will not open. The damaged file is kept, under the name given back."""
    Project(backup.path, read_only=True).close()
    aside = path.with_name(f"{path.name}.damaged {datetime.now(UTC):{backup_folder.TIME_FORMAT}}")
    with replacing(path) as stream:
        with blame(backup.path):
            stream.write(backup.path.read_bytes())
        # Left here, a log would be played into the new file.
        for ending in ("", "-journal", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{path}{ending}").rename(f"{aside}{ending}")
    return aside
