"""The layout of a `.locate` file."""

from dataclasses import dataclass

APPLICATION_ID = int.from_bytes(b"LocA")
FORMAT_VERSION = 1
SEARCH_PREFIX = "index_"  # of the tables that search keeps for itself


@dataclass(frozen=True)
class Table:
    columns: str
    rule: str = "TRUE"  # what each row obeys


def _to(table: str) -> str:
    """Checked when the transaction ends, so that an edit may write its rows in any order."""
    return f"REFERENCES {table} DEFERRABLE INITIALLY DEFERRED"


def _is_path(column: str) -> str:
    """Text, or bytes if the file's name is not Unicode."""
    return f"typeof({column}) IN ('text', 'blob') AND NOT instr(CAST({column} AS BLOB), x'00')"


_CLIP = f"clip_id INTEGER NOT NULL {_to('clips')}"
_CLASS = f"class_id INTEGER NOT NULL {_to('classes')}"
_TIMES = "start_s REAL NOT NULL, end_s REAL NOT NULL"
_IS_SPAN = "0 <= start_s AND start_s < end_s AND end_s < 1e9"
# `version` is drawn afresh at each change, which lets a merge tell new work from a stale copy.
_WORK = "author TEXT NOT NULL, version INTEGER NOT NULL, origin_model TEXT, origin_score REAL"

# People's work. Edits change it, and backups hold it.
WORK = {
    "clips": Table(
        """key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, path ANY NOT NULL, relative ANY NOT NULL,
        source_fps REAL, up TEXT, person INTEGER NOT NULL DEFAULT 0,
        status TEXT, note TEXT NOT NULL DEFAULT ''""",
        f"""kind IN ('motion', 'video') AND status IN ('done', 'flagged') AND person >= 0
        AND {_is_path("path")} AND {_is_path("relative")} AND source_fps BETWEEN 1e-3 AND 1e6
        AND up IN ('x', 'y', 'z', '-x', '-y', '-z')""",
    ),
    # What each clip's file held when it was labelled. `id` is the clip's, here and in the next.
    "originals": Table("content TEXT NOT NULL"),
    "subsets": Table("subset TEXT NOT NULL"),
    "finishes": Table(f"{_CLIP}, author TEXT NOT NULL"),
    "mappings": Table("rig TEXT NOT NULL UNIQUE, json TEXT NOT NULL"),
    "classes": Table(
        "name TEXT NOT NULL UNIQUE, colour TEXT NOT NULL, position INTEGER NOT NULL",
        "colour GLOB '#??????' AND position BETWEEN 0 AND 1e9",
    ),
    "aliases": Table(f"name TEXT NOT NULL UNIQUE, class_id INTEGER {_to('classes')}"),
    "tracks": Table(f"{_CLIP}, {_WORK}, boxes BLOB NOT NULL"),
    "labels": Table(
        f"{_CLIP}, {_CLASS}, {_TIMES}, track_id INTEGER {_to('tracks')}, {_WORK}", _IS_SPAN
    ),
    # The versions of labels and tracks that were changed or deleted, and by whom.
    "superseded": Table("version INTEGER NOT NULL, author TEXT NOT NULL"),
    "verdicts": Table(
        f"{_CLIP}, {_CLASS}, {_TIMES}, author TEXT NOT NULL, outcome TEXT NOT NULL",
        f"{_IS_SPAN} AND outcome IN ('accepted', 'relabelled', 'rejected')",
    ),
    "tube_verdicts": Table(
        f"{_CLIP}, boxes BLOB NOT NULL, author TEXT NOT NULL, outcome TEXT NOT NULL"
    ),
    "collections": Table("name TEXT NOT NULL UNIQUE"),
    "moments": Table(
        f"collection_id INTEGER NOT NULL {_to('collections')}, {_CLIP}, {_TIMES}", _IS_SPAN
    ),
    "terms": Table("text TEXT NOT NULL UNIQUE"),
}
SETTINGS = {
    "settings": Table(
        "name TEXT NOT NULL UNIQUE, value ANY",
        """CASE WHEN name = 'model' THEN typeof(value) IN ('text', 'null')
        WHEN name = 'revision' THEN typeof(value) = 'integer' AND value BETWEEN 0 AND 1e15
        WHEN name GLOB 'threshold *' THEN value BETWEEN 0 AND 1 END""",
    )
}
# What readers and models found. It outlasts a removed clip, so that undo brings it back too.
FINDINGS = {
    "scans": Table(
        """stamp TEXT NOT NULL, error TEXT, fault TEXT, content TEXT, rig TEXT,
        frames INTEGER, fps REAL, duration_s REAL, width INTEGER, height INTEGER,
        borrows_rate INTEGER NOT NULL DEFAULT 0,
        people INTEGER NOT NULL DEFAULT 1, doubts TEXT NOT NULL DEFAULT '', model TEXT, edges BLOB""",
        """fault IN ('missing', 'needs rate', 'needs mapping', 'unreadable')
        AND frames BETWEEN 1 AND 1e8 AND fps BETWEEN 1e-6 AND 1e9
        AND (width IS NULL) = (height IS NULL) AND min(width, height, people) > 0
        AND duration_s BETWEEN 0 AND 1e9 AND length(edges) = 8 * (frames + 1)""",
    ),
    "proposals": Table(
        f"clip_id INTEGER NOT NULL, name TEXT NOT NULL, {_TIMES}, score REAL NOT NULL",
        f"{_IS_SPAN} AND score BETWEEN 0 AND 1",
    ),
    "tubes": Table(
        "clip_id INTEGER NOT NULL, model TEXT NOT NULL, score REAL NOT NULL, boxes BLOB NOT NULL"
    ),
}
TABLES = WORK | SETTINGS | FINDINGS

_INDEXES = {
    "finishes": ["clip_id"],
    "tracks": ["clip_id"],
    "labels": ["clip_id, start_s", "class_id", "track_id"],
    "verdicts": ["clip_id, start_s", "class_id"],
    "tube_verdicts": ["clip_id"],
    "moments": ["collection_id", "clip_id"],
    "proposals": ["clip_id"],
    "tubes": ["clip_id"],
}


def statements() -> list[str]:
    # AUTOINCREMENT never hands an id out twice, so undo and redo can put a row back under its own.
    tables = [
        f"CREATE TABLE {name} (id INTEGER PRIMARY KEY AUTOINCREMENT, {table.columns}, "
        f"CHECK ({table.rule})) STRICT"
        for name, table in TABLES.items()
    ]
    indexes = [
        f"CREATE INDEX {name}_by_{columns.split(',')[0]} ON {name} ({columns})"
        for name, wanted in _INDEXES.items()
        for columns in wanted
    ]
    return [" ".join(statement.split()) for statement in tables + indexes]
