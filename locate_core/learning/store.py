"""What learning keeps in the project's file for each subject. It is all derived.

The trained model's own proposals are here as well as among the project's, because learnt ones take
their place there, and undo must bring them back without reading the take.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from locate_core.labels.span import Span
from locate_core.project.project import Project

_TABLE = """CREATE TABLE IF NOT EXISTS index_learning (
    subject_id INTEGER PRIMARY KEY, model TEXT NOT NULL DEFAULT '', spans TEXT NOT NULL DEFAULT '[]',
    version TEXT NOT NULL DEFAULT '', classes TEXT NOT NULL DEFAULT '[]') STRICT"""


class Derivation(NamedTuple):
    """How a subject's stored proposals were last brought up to date."""

    version: str  # of all that they were derived from
    class_ids: Collection[int]  # whose proposals were not the trained model's own


def store_model_spans(project: Project, model: str, spans: Mapping[int, Sequence[Span]]) -> None:
    """By subject id. Their other proposals are then out of date."""
    rows = [
        (subject_id, model, json.dumps([(s.label, s.start_s, s.end_s, s.score) for s in own]))
        for subject_id, own in spans.items()
    ]
    sql = "INSERT OR REPLACE INTO index_learning (subject_id, model, spans) VALUES (?, ?, ?)"
    project.database.query(_TABLE)
    project.database.insert_many(sql, rows)


def model_spans(project: Project, model: str, subject_id: int) -> list[Span] | None:
    """None if that model has not been run on the subject."""
    sql = "SELECT spans FROM index_learning WHERE subject_id = ? AND model = ?"
    text = project.database.value(sql, subject_id, model) if _exists(project) else None
    return None if text is None else [Span(*row) for row in json.loads(text)]


def versions(project: Project) -> dict[int, str]:
    sql = "SELECT subject_id, version FROM index_learning"
    return dict(map(tuple, project.database.query(sql))) if _exists(project) else {}


def derived_classes(project: Project, subject_id: int) -> set[int]:
    sql = "SELECT classes FROM index_learning WHERE subject_id = ?"
    text = project.database.value(sql, subject_id) if _exists(project) else None
    return set(json.loads(text or "[]"))


def store_derivations(project: Project, derivations: Mapping[int, Derivation]) -> None:
    sql = """INSERT INTO index_learning (subject_id, version, classes) VALUES (?1, ?2, ?3)
        ON CONFLICT (subject_id) DO UPDATE SET version = ?2, classes = ?3"""
    project.database.query(_TABLE)
    project.database.insert_many(
        sql, [(i, d.version, json.dumps(sorted(d.class_ids))) for i, d in derivations.items()]
    )


def _exists(project: Project) -> bool:
    return bool(project.database.value("SELECT 1 FROM sqlite_master WHERE name = 'index_learning'"))
