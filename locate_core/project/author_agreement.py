"""Comparing two authors' labels."""

from locate_core.labels.clock import Clock
from locate_core.metrics.agreement import Agreement, Compared, agreement
from locate_core.project.label_sets import ENTRY_ID, spans_by_entry
from locate_core.project.project import Project

_UNREAD_FPS = 30.0
_WORKED_ON = " UNION ".join(
    f"""SELECT subjects.clip_id, {ENTRY_ID} FROM {table}
    JOIN subjects ON subjects.id = subject_id WHERE author = ?1"""
    for table in ("labels", "verdicts", "finishes")
)


def compare(project: Project, first: str, second: str) -> Agreement:
    """Over the people and videos that both labelled, ruled on a proposal for, or marked done.

    A video is compared as a whole, since each author may have drawn their own actors.
    """
    database, clips = project.database, []
    with database.reading():
        ours, theirs = (set(map(tuple, database.query(_WORKED_ON, who))) for who in (first, second))
        said = spans_by_entry(database, first), spans_by_entry(database, second)
        for clip_id, entry_id in sorted(ours & theirs):
            one, other = (
                [span for spans in entries.get(entry_id, {}).values() for span in spans]
                for entries in said
            )
            reached_s = max((span.end_s for span in one + other), default=0)
            clock = project.clock(clip_id) or Clock(int(reached_s * _UNREAD_FPS) + 1, _UNREAD_FPS)
            clips.append(Compared(clip_id, clock, one, other))
    return agreement(clips)
