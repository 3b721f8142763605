"""A project's labels as a `LabelSet`, for export and training."""

import math
from collections import defaultdict
from collections.abc import Sequence

from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.metrics.agreement import pair_up
from locate_core.motion.library import Kind
from locate_core.project.records import Clip
from locate_core.project.store.database import Database
from locate_core.text import counted


def label_set(database: Database, clips: Sequence[Clip], author: str | None) -> LabelSet:
    spans, doubled = spans_by_clip(database, author), 0
    subsets = {row["id"]: row["subset"] for row in database.rows("subsets")}
    finished = {row["clip_id"] for row in database.rows("finishes", "author = ?", author)}
    found = {}
    for clip in clips:
        done = clip.done if author is None else clip.id in finished
        if clip.id not in spans and not done:
            continue
        once = _each_action_once(spans.get(clip.id, []))
        doubled += len(spans.get(clip.id, [])) - len(once)
        found[clip.key] = ClipLabels(
            sorted(once, key=lambda span: (span.start_s, span.end_s)),
            clip.duration_s,
            subsets.get(clip.id, "training"),
            math.inf if done else 0,
            clip.key.removesuffix(clip.path.suffix) + clip.path.suffix,
            video=clip.path if clip.kind == Kind.VIDEO else None,
        )
    note = f"Left out {counted(doubled, 'label')} that another author had already made"
    classes = [name for (name,) in database.query("SELECT name FROM classes ORDER BY position, id")]
    terms = [row["text"] for row in database.rows("terms")]
    return LabelSet(classes, found, [note] * bool(doubled), terms)


def spans_by_clip(database: Database, author: str | None) -> dict[int, list[Span]]:
    """In the order that they entered the project."""
    sql = """SELECT clip_id, name, start_s, end_s, author FROM labels
        JOIN classes ON classes.id = class_id WHERE author = coalesce(?, author) ORDER BY labels.id"""
    spans = defaultdict(list)
    for clip_id, name, start_s, end_s, who in database.query(sql, author):
        spans[clip_id].append(Span(name, start_s, end_s, author=who))
    return dict(spans)


def _each_action_once(spans: Sequence[Span]) -> list[Span]:
    """Where authors marked the same action, the one who came to the clip first is followed."""
    by_author = defaultdict(list)
    for span in spans:
        by_author[span.author].append(span)
    kept: list[Span] = []
    for theirs in by_author.values():
        repeats = {second for _, second in pair_up(kept, theirs)} if kept else set()
        kept += [span for index, span in enumerate(theirs) if index not in repeats]
    return kept
