"""Subjects: handing out their ids, and reading the people and scenes. `tubes` reads the rest."""

from locate_core.errors import InputError
from locate_core.project.records import Person, Scene
from locate_core.project.store.database import CHANGED, Database

# Someone who is no longer in the file stays for as long as work refers to them.
_PRESENT = " OR ".join(
    [
        "person < coalesce(people, 1)",
        *(
            f"EXISTS (SELECT 1 FROM {table} WHERE clip_id = clips.id AND subject_id = subjects.id)"
            for table in ("labels", "verdicts", "reviews", "moments")
        ),
    ]
)


def last_id(database: Database) -> int:
    return int(database.value("SELECT seq FROM sqlite_sequence WHERE name = 'subjects'") or 0)


def add_clips(database: Database, count: int) -> range:
    """Ids for new clips, each of which is also that of the clip's first person or its scene."""
    ids = _next_ids(database, count)
    database.insert_many("INSERT INTO subjects VALUES (?, ?, 0)", zip(ids, ids, strict=True))
    return ids


def add_tracked(database: Database, clip_id: int, count: int) -> range:
    """Ids for new actors or tubes."""
    ids = _next_ids(database, count)
    database.insert_many("INSERT INTO subjects VALUES (?, ?, NULL)", ((i, clip_id) for i in ids))
    return ids


def add_person(database: Database, clip_id: int, index: int) -> int:
    """The id of one of a clip's people, who is given one if need be."""
    if known := person_id(database, clip_id, index):
        return known
    database.query("INSERT INTO subjects VALUES (NULL, ?, ?)", clip_id, index)
    return last_id(database)


def add_people(database: Database, clip_id: int, count: int) -> None:
    for index in range(1, count):
        add_person(database, clip_id, index)


def person_id(database: Database, clip_id: int, index: int) -> int | None:
    sql = "SELECT id FROM subjects WHERE clip_id = ? AND person = ?"
    return database.value(sql, clip_id, index) if index else clip_id


def find_clip(database: Database, subject_id: int) -> int | None:
    """The id of a subject's clip, if that is still in the project."""
    sql = "SELECT clip_id FROM subjects JOIN clips ON clips.id = clip_id WHERE subjects.id = ?"
    clip_id: int | None = database.value(sql, subject_id)
    return clip_id


def clip_of(database: Database, subject_id: int) -> int:
    if clip_id := find_clip(database, subject_id):
        return clip_id
    raise InputError(CHANGED, database.path)


def people_and_scenes(database: Database, clip_id: int | None = None) -> list[Person | Scene]:
    """Of one clip or of all, in order."""
    sql = f"""SELECT subjects.id, clips.id, kind, person, name FROM clips
        JOIN subjects ON subjects.clip_id = clips.id LEFT JOIN scans ON scans.id = clips.id
        LEFT JOIN subject_names ON subject_id = subjects.id
        WHERE {"?1 IS NULL" if clip_id is None else "clips.id = ?1"}
        AND person NOT NULL AND ({_PRESENT}) ORDER BY clips.id, person"""
    return [
        Scene(subject_id, clip, name or "Scene")
        if kind == "video"
        else Person(subject_id, clip, name or f"Person {index + 1}", index)
        for subject_id, clip, kind, index, name in database.query(sql, clip_id)
    ]


def _next_ids(database: Database, count: int) -> range:
    first = last_id(database) + 1
    return range(first, first + count)
