"""All of a project's labels as one table. SQLite sorts and filters it, so that size is no matter."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from locate_core.arrays import Ints
from locate_core.labels.scheme import MAIN_TIER
from locate_core.project.label_sets import ACTOR_NAME, NAMED_LABELS
from locate_core.project.project import Project

COLUMNS = {
    "Clip": "clips.key",
    "Actor": ACTOR_NAME,
    "Tier": f"coalesce(tiers.name, '{MAIN_TIER}')",
    "Label": "coalesce(text, classes.name)",
    "Start": "start_s",
    "End": "end_s",
    "Duration": "end_s - start_s",
    "Attributes": """iif(attributes IS NULL, '',
        (SELECT group_concat(j.key || ': ' || j.value, ', ') FROM json_each(attributes) AS j))""",
    "Note": "coalesce(labels.note, '')",
    "Author": "labels.author",
}
TEXT_COLUMNS = ("Clip", "Actor", "Tier", "Label", "Attributes", "Note", "Author")
_TABLE = f"{NAMED_LABELS} JOIN clips ON clips.id = labels.clip_id"
_MOST_WORDS, _LONGEST_WORD = 20, 200


@dataclass(frozen=True)
class Query:
    words: str = ""  # each must be in the row, in any letter case
    within: str | None = None  # the one column to look in
    clip_id: int | None = None
    sort_by: str = "Clip"
    descending: bool = False


def find(project: Project, query: Query) -> Ints:
    """The ids of the labels, in order."""
    searched = [query.within] if query.within else TEXT_COLUMNS
    said = " || ' ' || ".join(COLUMNS[name] for name in searched)
    patterns = [_pattern(word[:_LONGEST_WORD]) for word in query.words.split()[:_MOST_WORDS]]
    tests = [
        "labels.clip_id = coalesce(?, labels.clip_id)",
        *(f"({said}) GLOB ?" for _ in patterns),
    ]
    order = f"({COLUMNS[query.sort_by]}) COLLATE NOCASE {'DESC' if query.descending else 'ASC'}"
    sql = f"""SELECT group_concat(id) FROM (SELECT labels.id AS id FROM {_TABLE}
        WHERE {" AND ".join(tests)} ORDER BY {order}, clips.key, start_s, labels.id LIMIT -1)"""
    ids = project.database.value(sql, query.clip_id, *patterns)
    return np.fromstring(ids or "", np.int64, sep=",")


def _pattern(word: str) -> str:
    """SQLite's own matching knows the two cases of ASCII letters alone."""
    cases = ({form for form in (c, c.lower(), c.upper()) if len(form) == 1} for c in word)
    sets = "".join("^" if forms == {"^"} else f"[{''.join(forms)}]" for forms in cases)
    return f"*{sets}*"


def rows(project: Project, ids: Sequence[int]) -> dict[int, Sequence[Any]]:
    """The cells of each of these labels that is still there, by its id."""
    sql = f"""SELECT labels.id, {", ".join(COLUMNS.values())} FROM {_TABLE}
        WHERE labels.id IN (SELECT value FROM json_each(?))"""
    return {row[0]: row[1:] for row in project.database.query(sql, json.dumps(ids))}
