"""The layout of a `.locate` file."""

APPLICATION_ID = int.from_bytes(b"LocA")
FORMAT_VERSION = 1

# AUTOINCREMENT never hands an id out twice, so undo and redo can put a row back under its own.
TABLES = (
    """CREATE TABLE clips (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        path TEXT NOT NULL,
        source_fps REAL,
        up TEXT,
        done INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE scans (
        clip_id INTEGER PRIMARY KEY REFERENCES clips ON DELETE CASCADE,
        stamp TEXT NOT NULL,
        frames INTEGER,
        fps REAL,
        error TEXT,
        model TEXT)""",
    """CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
        name TEXT NOT NULL,
        start_s REAL NOT NULL,
        end_s REAL NOT NULL,
        score REAL NOT NULL)""",
    """CREATE TABLE classes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        colour TEXT NOT NULL,
        position INTEGER NOT NULL)""",
    """CREATE TABLE aliases (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        class_id INTEGER REFERENCES classes)""",
    """CREATE TABLE labels (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        clip_id INTEGER NOT NULL REFERENCES clips,
        class_id INTEGER NOT NULL REFERENCES classes,
        start_s REAL NOT NULL,
        end_s REAL NOT NULL,
        origin_model TEXT,
        origin_score REAL,
        CHECK (0 <= start_s AND start_s < end_s))""",
    """CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        clip_id INTEGER NOT NULL REFERENCES clips,
        class_id INTEGER NOT NULL REFERENCES classes,
        start_s REAL NOT NULL,
        end_s REAL NOT NULL,
        accepted INTEGER NOT NULL)""",
    "CREATE TABLE subsets (clip_id INTEGER PRIMARY KEY, subset TEXT NOT NULL)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value)",
    "CREATE INDEX proposals_by_clip ON proposals (clip_id)",
    "CREATE INDEX labels_by_clip ON labels (clip_id)",
    "CREATE INDEX labels_by_class ON labels (class_id)",
    "CREATE INDEX verdicts_by_clip ON verdicts (clip_id)",
)
