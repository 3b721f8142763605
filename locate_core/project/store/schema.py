"""The layout of a `.locate` file.

Changing a table takes a new `FORMAT_VERSION` and a migration. Adding an index takes neither.
"""

from dataclasses import dataclass

APPLICATION_ID = int.from_bytes(b"LocA")
FORMAT_VERSION = 2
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
_SUBJECT = f"{_CLIP}, subject_id INTEGER NOT NULL"
_IN_ITS_CLIP = f"FOREIGN KEY (subject_id, clip_id) {_to('subjects (id, clip_id)')}"
_CLASS = f"class_id INTEGER {_to('classes')}"
_TIER = f"tier_id INTEGER {_to('tiers')}"
_TIMES = "start_s REAL NOT NULL, end_s REAL NOT NULL"
_IS_SPAN = "0 <= start_s AND start_s < end_s AND end_s < 1e9"
_PATH = "path ANY NOT NULL, relative ANY NOT NULL"
_IS_PATH = f"{_is_path('path')} AND {_is_path('relative')}"
# `version` is drawn afresh at each change, which lets a merge tell new work from a stale copy.
# `imported_from` is the name of the label file that a row came from, until someone changes the row.
_SIGNED = """author TEXT NOT NULL, version INTEGER NOT NULL, imported_from TEXT,
    origin_model TEXT, origin_score REAL"""

# The labels that have a class and a length, as against point events and free text.
SPAN_LABELS = "class_id NOT NULL AND start_s < end_s"
# A label is on its class's tier, unless it has one of its own. The main tier has no row, and is 0.
TIER_OF_LABEL = "coalesce(tier_id, (SELECT tier_id FROM classes WHERE id = class_id), 0)"
# What locking the scheme keeps from changing.
SCHEME = frozenset({"tiers", "classes", "attributes"})

# Ids for subjects. Rows are only ever added, and undo passes over them.
# A clip shares its id with its first person, or its scene. Actors and tubes have no `person`.
IDENTITIES = {
    "subjects": Table(
        "clip_id INTEGER NOT NULL, person INTEGER, UNIQUE (clip_id, person), UNIQUE (id, clip_id)",
        "person BETWEEN 0 AND 1e6 AND (id = clip_id) = (person IS 0)",
    )
}
# People's work. Edits change it, and backups hold it.
WORK = {
    "clips": Table(
        f"""key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, {_PATH}, source_fps REAL, up TEXT,
        animation TEXT, status TEXT, note TEXT NOT NULL DEFAULT '', FOREIGN KEY (id) {_to("subjects")}""",
        f"""kind IN ('motion', 'video') AND status IN ('done', 'flagged') AND {_IS_PATH}
        AND source_fps BETWEEN 1e-3 AND 1e6 AND up IN ('x', 'y', 'z', '-x', '-y', '-z')""",
    ),
    # What each clip's file held when it was labelled. `id` is the clip's.
    "originals": Table("content TEXT NOT NULL"),
    # Training, validation or testing. `id` is the subject's.
    "subsets": Table("subset TEXT NOT NULL"),
    # Other recordings of a clip's event. `offset_s` is where on the clip's clock the file starts.
    # An imported ELAN file is one too, so that an export gives its times back as they were.
    "linked_media": Table(
        f"{_CLIP}, kind TEXT NOT NULL, {_PATH}, offset_s REAL NOT NULL DEFAULT 0",
        f"kind IN ('motion', 'video', 'sound', 'elan') AND {_IS_PATH} AND abs(offset_s) < 1e9",
    ),
    "tags": Table(f"{_CLIP}, name TEXT NOT NULL"),
    "watched_folders": Table(_PATH, _IS_PATH),
    "mappings": Table("rig TEXT NOT NULL UNIQUE, json TEXT NOT NULL"),
    "tiers": Table(
        f"""name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL DEFAULT 'classes',
        is_exclusive INTEGER NOT NULL DEFAULT 0, position INTEGER NOT NULL DEFAULT 0,
        parent_id INTEGER {_to("tiers")}, elan TEXT""",
        "kind IN ('classes', 'text')",
    ),
    "classes": Table(
        f"""name TEXT NOT NULL UNIQUE, colour TEXT NOT NULL, position INTEGER NOT NULL,
        description TEXT NOT NULL DEFAULT '', group_name TEXT, shortcut TEXT, {_TIER},
        is_point INTEGER NOT NULL DEFAULT 0""",
        "colour GLOB '#??????' AND position BETWEEN 0 AND 1e9",
    ),
    "aliases": Table(f"name TEXT NOT NULL UNIQUE, {_CLASS}"),
    # What labels of a class, or with none of any class, may say. `choices` and `keys` are JSON.
    "attributes": Table(
        f"""{_CLASS}, name TEXT NOT NULL, choices TEXT NOT NULL DEFAULT '[]',
        keys TEXT NOT NULL DEFAULT '[]'""",
    ),
    "actor_names": Table("name TEXT NOT NULL UNIQUE"),
    "locks": Table("name TEXT NOT NULL UNIQUE", "name = 'scheme'"),
    "subject_names": Table(f"{_SUBJECT} UNIQUE, name TEXT NOT NULL, {_IN_ITS_CLIP}"),
    # An actor's boxes. `id` is the subject's, and `lineage` is the same in every copy of a project.
    "tracks": Table(
        f"""{_CLIP}, number INTEGER NOT NULL, lineage INTEGER NOT NULL, {_SIGNED},
        boxes BLOB NOT NULL, FOREIGN KEY (id, clip_id) {_to("subjects (id, clip_id)")}""",
        "number BETWEEN 1 AND 1e9",
    ),
    # A point event ends where it starts. A text tier's label has `text` and no class.
    # `attributes` is a JSON object of values by name. `actor` is who does it, if the subject is
    # a whole scene or otherwise does not say.
    "labels": Table(
        f"""{_SUBJECT}, {_CLASS}, {_TIMES}, {_SIGNED}, {_TIER}, text TEXT, attributes TEXT,
        note TEXT, actor TEXT, {_IN_ITS_CLIP}""",
        """0 <= start_s AND start_s <= end_s AND end_s < 1e9
        AND (class_id IS NULL) = (text NOT NULL)""",
    ),
    # The versions of labels and tracks that were changed or deleted, and by whom.
    "superseded": Table("version INTEGER NOT NULL, author TEXT NOT NULL"),
    # On a proposed span, which has no class if it was unnamed; or on a tube in the subject's scene.
    "verdicts": Table(
        f"""{_SUBJECT}, {_CLASS}, start_s REAL, end_s REAL, boxes BLOB, author TEXT NOT NULL,
        outcome TEXT NOT NULL, {_IN_ITS_CLIP}""",
        f"""{_IS_SPAN} AND (boxes IS NULL) = (start_s NOT NULL) AND (start_s IS NULL) = (end_s IS NULL)
        AND outcome IN ('accepted', 'relabelled', 'rejected')""",
    ),
    # The classes that a subject is labelled for in full, as `reviews.encode` writes them.
    "reviews": Table(
        f"""{_SUBJECT} UNIQUE, classes TEXT NOT NULL, done INTEGER NOT NULL, {_IN_ITS_CLIP}""",
        "NOT classes GLOB '*[^0-9,-]*'",
    ),
    # Who marked a person or a scene done.
    "finishes": Table(f"{_SUBJECT}, author TEXT NOT NULL, {_IN_ITS_CLIP}"),
    "collections": Table("name TEXT NOT NULL UNIQUE"),
    "moments": Table(
        f"""collection_id INTEGER NOT NULL {_to("collections")}, {_SUBJECT}, {_TIMES},
        {_IN_ITS_CLIP}""",
        _IS_SPAN,
    ),
    "terms": Table("text TEXT NOT NULL UNIQUE"),
}
# Reading a clip and training also add to these, so undo does not expect to find them as it left them.
SELF_FILLING = ("originals", "subsets")
SETTINGS = {
    "settings": Table(
        "name TEXT NOT NULL UNIQUE, value ANY",
        """CASE WHEN name = 'model' THEN typeof(value) IN ('text', 'null')
        WHEN name = 'revision' THEN typeof(value) = 'integer' AND value BETWEEN 0 AND 1e15 END""",
    ),
    # The user's own. One with no class holds for all of the model's.
    "thresholds": Table(
        "model TEXT NOT NULL, class_id INTEGER, value REAL NOT NULL", "value BETWEEN 0 AND 1"
    ),
}
# What readers and models found. It outlasts a removed clip, so that undo brings it back too.
DERIVED = {
    "scans": Table(
        """stamp TEXT NOT NULL, error TEXT, fault TEXT, content TEXT, rig TEXT,
        frames INTEGER, fps REAL, duration_s REAL, width INTEGER, height INTEGER,
        borrows_rate INTEGER NOT NULL DEFAULT 0, people INTEGER NOT NULL DEFAULT 1,
        doubts TEXT NOT NULL DEFAULT '', model TEXT, edges BLOB, cuts BLOB""",
        """fault IN ('missing', 'needs rate', 'needs mapping', 'unreadable')
        AND frames BETWEEN 1 AND 1e8 AND fps BETWEEN 1e-6 AND 1e9
        AND (width IS NULL) = (height IS NULL) AND min(width, height) > 0
        AND people BETWEEN 1 AND 1e4
        AND duration_s BETWEEN 0 AND 1e9 AND length(edges) = 8 * (frames + 1)""",
    ),
    # `threshold` is the model's default for the class.
    "proposals": Table(
        f"""clip_id INTEGER NOT NULL, subject_id INTEGER NOT NULL, name TEXT NOT NULL, {_TIMES},
        score REAL NOT NULL, threshold REAL NOT NULL, model TEXT NOT NULL, source TEXT NOT NULL""",
        f"""{_IS_SPAN} AND score BETWEEN 0 AND 1 AND threshold BETWEEN 0 AND 1
        AND source IN ('model', 'name', 'labels')""",
    ),
    # `id` is the subject's, and stays so when the tube is accepted as an actor.
    "tubes": Table(
        "clip_id INTEGER NOT NULL, model TEXT NOT NULL, score REAL NOT NULL, boxes BLOB NOT NULL"
    ),
    # Classes that restoring a backup took away, which a model's proposals must not bring back.
    "withdrawn_classes": Table("name TEXT NOT NULL UNIQUE"),
}
TABLES = IDENTITIES | WORK | SETTINGS | DERIVED

_INDEXED = {
    "linked_media": ["clip_id"],
    "tags": ["clip_id"],
    "subject_names": ["clip_id"],
    "tracks": ["clip_id"],
    "labels": ["clip_id, start_s, end_s", "class_id"],
    "verdicts": ["clip_id, start_s", "class_id"],
    "reviews": ["clip_id"],
    "finishes": ["clip_id"],
    "moments": ["collection_id", "clip_id"],
    "proposals": ["clip_id"],
    "tubes": ["clip_id"],
}


def table_statements() -> list[str]:
    # AUTOINCREMENT never hands an id out twice, so undo and redo can put a row back under its own.
    statements = (
        f"CREATE TABLE {name} (id INTEGER PRIMARY KEY AUTOINCREMENT, {table.columns}, "
        f"CHECK ({table.rule})) STRICT"
        for name, table in TABLES.items()
    )
    return [" ".join(statement.split()) for statement in statements]


def index_statements() -> list[str]:
    return [
        f"CREATE INDEX {name}_by_{columns.split(',')[0]} ON {name} ({columns})"
        for name, wanted in _INDEXED.items()
        for columns in wanted
    ]


def statements() -> list[str]:
    """What lays out an empty project."""
    return [
        *table_statements(),
        *index_statements(),
        f"PRAGMA application_id = {APPLICATION_ID}",
        f"PRAGMA user_version = {FORMAT_VERSION}",
    ]
