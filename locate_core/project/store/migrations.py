"""Bringing an older file up to today's format, inside the caller's transaction."""

from collections import defaultdict

from locate_core.project.records import DEFAULT_THRESHOLD
from locate_core.project.store import reviews, schema, subjects
from locate_core.project.store.database import DamagedError, Database, StatementError
from locate_core.project.store.edit import Row

_FORMAT_1_TABLES = (
    "clips", "originals", "subsets", "finishes", "mappings", "classes", "aliases", "tracks",
    "labels", "superseded", "verdicts", "tube_verdicts", "collections", "moments", "terms",
    "settings", "scans", "proposals", "tubes",
)  # fmt: skip
_SIGNED = "author, version, origin_model, origin_score"
# Format 1 signed a file's labels with the file's name, if they named nobody.
_IMPORTED_FROM = "iif({}, author, NULL)".format(
    " OR ".join(
        f"author LIKE '%.{end}'" for end in ("csv", "tsv", "txt", "json", "eaf", "xml", "zip")
    )
)
_SCAN = """stamp, error, fault, content, rig, frames, fps, duration_s, width, height, borrows_rate,
    people, doubts, model, edges"""
_MOVED = "JOIN moved ON moved.old_id = old.clip_id"


def from_format_1(database: Database) -> None:
    """Format 1 had a clip for each person of a take, and kept tracks apart from spans."""
    try:
        _set_aside(database)
        database.lay_out()
        # Undo and backups count on an id never being handed out twice.
        database.query(
            """INSERT INTO sqlite_sequence SELECT iif(name = 'old_clips', 'subjects', substr(name, 5)), seq
            FROM sqlite_sequence WHERE name GLOB 'old_*'
            AND name NOT IN ('old_tracks', 'old_tubes', 'old_tube_verdicts')"""
        )
        _copy_vocabulary_and_settings(database)
        _copy_clips(database)
        _copy_work(database)
        for row in database.query("SELECT id, people FROM scans WHERE people > 1"):
            subjects.add_people(database, *row)
    except StatementError as error:
        raise DamagedError(f"it cannot be upgraded: {error.detail}") from error
    for table in _FORMAT_1_TABLES:
        database.query(f"DROP TABLE old_{table}")
    database.query("DROP TABLE moved")


def _set_aside(database: Database) -> None:
    """Search's tables are derived, and are made again."""
    sql = """SELECT type, name FROM sqlite_master
        WHERE sql NOT NULL AND (type = 'index' OR name GLOB ?) ORDER BY type"""
    for kind, name in database.query(sql, f"{schema.SEARCH_PREFIX}*"):
        quoted = name.replace('"', '""')
        database.query(f'DROP {"INDEX" if kind == "index" else "TABLE"} "{quoted}"')
    for table in _FORMAT_1_TABLES:
        database.query(f"ALTER TABLE {table} RENAME TO old_{table}")


def _copy_vocabulary_and_settings(database: Database) -> None:
    for table, columns in {
        "classes": "id, name, colour, position",
        "aliases": "id, name, class_id",
        "mappings": "id, rig, json",
        "superseded": "id, version, author",
        "collections": "id, name",
        "terms": "id, text",
        "settings": "id, name, value",
    }.items():
        database.query(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM old_{table}")
    database.query(
        """INSERT INTO thresholds (model, value) SELECT substr(name, 11), value FROM settings
        WHERE name GLOB 'threshold *' AND value NOT NULL"""
    )
    database.query("DELETE FROM settings WHERE name GLOB 'threshold *'")


def _copy_clips(database: Database) -> None:
    """The table `moved` then gives the clip and the subject that each old clip has become."""
    database.query("CREATE TEMP TABLE moved (old_id INTEGER PRIMARY KEY, clip_id, subject_id)")
    # Format 1 ignored a given rate if the file stated its own. Now it would override that.
    sql = """SELECT id, key, kind, path, relative, up, person, status, note, old_originals.content,
            iif(frames AND NOT borrows_rate, NULL, source_fps) AS source_fps
        FROM old_clips LEFT JOIN old_scans USING (id) LEFT JOIN old_originals USING (id)
        ORDER BY person, id"""
    takes = _by_take([dict(row) for row in database.query(sql)])
    keys = {take[0]["key"] for take in takes}
    for first, *_ in takes:  # Its first person's clip may have been removed.
        plain = first["key"].removesuffix(f" (person {first['person'] + 1})")
        if plain not in keys:
            keys.add(plain)
            first["key"] = plain
    columns = ("id", "key", "kind", "path", "relative", "source_fps", "up")
    database.insert_many(
        f"INSERT INTO clips ({', '.join(columns)}, status, note) VALUES ({'?, ' * len(columns)}?, ?)",
        [(*(take[0][name] for name in columns), _status(take), _note(take)) for take in takes],
    )
    database.query("INSERT INTO subjects SELECT id, id, 0 FROM clips")
    for take in takes:
        clip_id = take[0]["id"]
        for old in take:
            subject_id = subjects.add_person(database, clip_id, old["person"])
            database.query("INSERT INTO moved VALUES (?, ?, ?)", old["id"], clip_id, subject_id)
    database.query(
        """INSERT OR IGNORE INTO originals SELECT clip_id, content
        FROM old_originals JOIN moved ON old_id = id"""
    )
    database.query(
        f"""INSERT INTO scans (id, {_SCAN}) SELECT id, {_SCAN} FROM old_scans
        WHERE id IN (SELECT id FROM clips)"""
    )
    database.query(
        "UPDATE settings SET value = (SELECT clip_id FROM moved WHERE old_id = value) WHERE name = 'clip'"
    )


def _by_take(clips: list[Row]) -> list[list[Row]]:
    """The clips of one file's people. Those that read it differently stay clips of their own."""
    takes: dict[tuple[object, ...], list[list[Row]]] = defaultdict(list)
    for clip in clips:
        alike = takes[clip["path"], clip["kind"], clip["source_fps"], clip["up"]]
        for take in alike:
            contents = {other["content"] for other in (*take, clip)} - {None}
            if len(contents) < 2 and take[-1]["person"] != clip["person"]:
                take.append(clip)
                break
        else:
            alike.append([clip])
    return [take for alike in takes.values() for take in alike]


def _status(take: list[Row]) -> str | None:
    marks = {clip["status"] for clip in take}
    if "flagged" in marks:
        return "flagged"
    return marks.pop() if len(marks) == 1 else None


def _note(take: list[Row]) -> str:
    first, *others = take
    notes = [f"Person {clip['person'] + 1}: {clip['note']}" for clip in others if clip["note"]]
    return "\n".join(filter(None, [first["note"], *notes]))


def _copy_work(database: Database) -> None:
    """Tracks and tubes become subjects, with ids above all that are in use."""
    tracks_from = subjects.last_id(database)
    tubes_from = tracks_from + database.value("SELECT coalesce(max(id), 0) FROM old_tracks")
    all_classes = reviews.encode(row["id"] for row in database.rows("classes"))
    for statement in (
        f"""INSERT INTO tracks (id, clip_id, number, lineage, boxes, imported_from, {_SIGNED})
        SELECT {tracks_from} + id, moved.clip_id, row_number() OVER (PARTITION BY moved.clip_id ORDER BY id),
            version, boxes, {_IMPORTED_FROM}, {_SIGNED} FROM old_tracks AS old {_MOVED}""",
        f"""INSERT INTO tubes SELECT {tubes_from} + id, moved.clip_id, model, score, boxes
        FROM old_tubes AS old {_MOVED}""",
        """INSERT INTO subjects (id, clip_id)
        SELECT id, clip_id FROM tracks UNION ALL SELECT id, clip_id FROM tubes""",
        f"""INSERT INTO labels (id, clip_id, subject_id, class_id, start_s, end_s, imported_from, {_SIGNED})
        SELECT id, moved.clip_id, coalesce({tracks_from} + track_id, subject_id), class_id, start_s,
            end_s, {_IMPORTED_FROM}, {_SIGNED} FROM old_labels AS old LEFT {_MOVED}""",
        f"""INSERT INTO verdicts (id, clip_id, subject_id, class_id, start_s, end_s, author, outcome)
        SELECT id, moved.clip_id, subject_id, class_id, start_s, end_s, author, outcome
        FROM old_verdicts AS old LEFT {_MOVED}""",
        f"""INSERT INTO verdicts (clip_id, subject_id, boxes, author, outcome)
        SELECT moved.clip_id, moved.clip_id, boxes, author, outcome
        FROM old_tube_verdicts AS old LEFT {_MOVED} ORDER BY id""",
        f"""INSERT INTO finishes SELECT id, moved.clip_id, subject_id, author
        FROM old_finishes AS old LEFT {_MOVED}""",
        f"""INSERT INTO reviews (clip_id, subject_id, classes, done)
        SELECT clip_id, subject_id, '{all_classes}', TRUE
        FROM old_clips JOIN moved ON old_id = id WHERE status = 'done' ORDER BY id""",
        f"""INSERT INTO moments SELECT id, collection_id, moved.clip_id, subject_id, start_s, end_s
        FROM old_moments AS old LEFT {_MOVED}""",
        "INSERT INTO subsets SELECT subject_id, subset FROM old_subsets JOIN moved ON old_id = id",
        f"""INSERT OR IGNORE INTO proposals SELECT old.id, moved.clip_id, subject_id, name, start_s,
            end_s, score, {DEFAULT_THRESHOLD}, model, 'model'
        FROM old_proposals AS old {_MOVED} JOIN old_scans ON old_scans.id = old_id""",
    ):
        database.query(statement)
