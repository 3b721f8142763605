"""Comparing two authors' labels."""

from locate_core.labels.clock import Clock
from locate_core.metrics.agreement import Agreement, Compared, agreement
from locate_core.project.label_sets import spans_by_clip
from locate_core.project.project import Project

_UNREAD_FPS = 30.0


def compare(project: Project, first: str, second: str) -> Agreement:
    """Over the clips that both worked on: labelled in, ruled on a proposal in, or marked done."""
    worked = " UNION ".join(
        f"SELECT clip_id FROM {table} WHERE author = ?"
        for table in ("labels", "verdicts", "finishes")
    )
    database, clips = project.database, []
    with database.reading():
        ours, theirs = (
            {row[0] for row in database.query(worked, *[who] * 3)} for who in (first, second)
        )
        said = spans_by_clip(database, first), spans_by_clip(database, second)
        for clip_id in sorted(ours & theirs):
            one, other = (spans.get(clip_id, []) for spans in said)
            reached_s = max((span.end_s for span in one + other), default=0)
            clock = project.clock(clip_id) or Clock(int(reached_s * _UNREAD_FPS) + 1, _UNREAD_FPS)
            clips.append(Compared(clip_id, clock, one, other))
    return agreement(clips)
