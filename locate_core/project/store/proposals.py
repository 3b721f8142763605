"""Storing models' proposals, and reading those that are still open. Storing is not an edit."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from locate_core.project.records import (
    DEFAULT_THRESHOLD,
    UNNAMED,
    Proposal,
    ProposalSet,
    Source,
)
from locate_core.project.store import schema, subjects
from locate_core.project.store.database import Database
from locate_core.project.store.names import adopt_classes, class_ids

DURING = "clip_id = ?1 AND end_s > ?2 AND start_s < ?3"
_SOURCES = {source.value: source for source in Source}


def store(database: Database, proposed: ProposalSet) -> None:
    """A subject whose clip was removed meanwhile is passed over."""
    replaced = None if proposed.classes is None else _spellings(database, proposed.classes)
    for subject_id, spans in proposed.spans.items():
        if not (clip_id := subjects.find_clip(database, subject_id)):
            continue
        own = "proposals WHERE clip_id = ?1 AND subject_id = ?2"
        if replaced is None:
            database.query(f"DELETE FROM {own}", clip_id, subject_id)
            # A video's `model` is the one that found its tubes.
            sql = "UPDATE scans SET model = ? WHERE id = ? AND width IS NULL"
            database.query(sql, proposed.model, clip_id)
        else:
            stored = database.query(
                f"SELECT id, name, start_s, end_s FROM {own}", clip_id, subject_id
            )
            stored = [row for row in stored if row["name"].casefold() in replaced]
            gone = json.dumps([row["id"] for row in stored if row["id"] not in proposed.kept])
            database.query(
                "DELETE FROM proposals WHERE id IN (SELECT value FROM json_each(?))", gone
            )
            for _, name, start_s, end_s in (row for row in stored if row["id"] in proposed.kept):
                same = _spellings(database, [name])
                spans = [
                    s
                    for s in spans
                    if s.label.casefold() not in same or s.end_s <= start_s or s.start_s >= end_s
                ]
        database.insert_many(
            "INSERT INTO proposals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    clip_id, subject_id, span.label, span.start_s, span.end_s, span.score,
                    proposed.thresholds.get(span.label, DEFAULT_THRESHOLD),
                    proposed.model, proposed.source,
                )
                for span in spans
            ),
        )  # fmt: skip
    if proposed.source == Source.MODEL:
        labels = {span.label for spans in proposed.spans.values() for span in spans}
        adopt_classes(database, sorted(labels - {UNNAMED.name}))


def _spellings(database: Database, names: Iterable[str]) -> set[str]:
    """The names, casefolded, and all others that stand for the same classes."""
    ids, folded = class_ids(database), {name.casefold() for name in names}
    meant = {ids.get(name) for name in folded} - {None}
    return folded | {name for name, class_id in ids.items() if class_id in meant}


def thresholds(database: Database, model: str) -> dict[int | None, float]:
    rows = database.query("SELECT class_id, value FROM thresholds WHERE model = ?", model)
    return dict(map(tuple, rows))


def unreviewed(database: Database, clip_id: int, during_s: tuple[float, float]) -> list[Proposal]:
    """A clip's proposals, less those that repeat a label or a verdict of the same subject."""
    sql = f"""SELECT id, subject_id, CAST(name AS TEXT), start_s, end_s, CAST(model AS TEXT), score,
            source, threshold
        FROM proposals WHERE {DURING} AND name NOT NULL AND {schema.TABLES["proposals"].rule}
        ORDER BY start_s, end_s, id"""
    rows = database.query(sql, clip_id, *during_s)
    if not rows:
        return []
    settled = _settled(database, clip_id, (rows[0][3], max(row[4] for row in rows)))
    ids = class_ids(database) | {UNNAMED.name: UNNAMED.id}
    chosen = {model: thresholds(database, model) for model in {row[5] for row in rows}}
    return [
        Proposal(
            row_id, clip_id, subject_id, class_id, start_s, end_s, model, score, _SOURCES[source],
            chosen[model].get(class_id, chosen[model].get(None, threshold)),
        )
        for row_id, subject_id, name, start_s, end_s, model, score, source, threshold in rows
        if (class_id := ids.get(name.casefold())) is not None
        and not _repeats(start_s, end_s, settled[subject_id, class_id])
    ]  # fmt: skip


def _settled(
    database: Database, clip_id: int, during_s: tuple[float, float]
) -> dict[tuple[int, int], list[tuple[float, float]]]:
    """Sorted times, by subject and class. A label of any class settles an unnamed movement."""
    columns = "subject_id, class_id, start_s, end_s"
    sql = f"""SELECT {columns}, TRUE FROM labels WHERE {DURING} AND {schema.SPAN_LABELS}
        UNION ALL SELECT {columns}, FALSE FROM verdicts WHERE {DURING} ORDER BY start_s"""
    settled = defaultdict(list)
    for subject_id, class_id, start_s, end_s, is_label in database.query(sql, clip_id, *during_s):
        settled[subject_id, class_id or UNNAMED.id].append((start_s, end_s))
        if is_label:
            settled[subject_id, UNNAMED.id].append((start_s, end_s))
    return settled


def _repeats(start_s: float, end_s: float, others: Sequence[tuple[float, float]]) -> bool:
    """Whether a span overlaps one of the sorted `others` by a tIoU of a half."""
    reach = end_s - start_s
    near = others[bisect_left(others, (start_s - reach,)) : bisect_right(others, (end_s,))]
    return any(
        2 * (min(end_s, b) - max(start_s, a)) >= max(end_s, b) - min(start_s, a) for a, b in near
    )
