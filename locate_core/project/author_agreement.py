"""Comparing two authors' labels."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from statistics import fmean

from locate_core.labels.annotation import Annotation
from locate_core.labels.clock import Clock
from locate_core.labels.span import Span
from locate_core.metrics.agreement import Agreement, Compared, agreement, pair_up
from locate_core.project.label_sets import ENTRY_ID, annotations_by_entry
from locate_core.project.project import Project

_UNREAD_FPS = 30.0
_WORKED_ON = " UNION ".join(
    f"""SELECT subjects.clip_id, {ENTRY_ID} FROM {table}
    JOIN subjects ON subjects.id = subject_id WHERE author = ?1"""
    for table in ("labels", "verdicts", "finishes")
)


def compare(project: Project, first: str, second: str) -> Agreement:
    """Over the people and videos that both labelled, ruled on a proposal for, or marked done.

    A video is compared actor by actor if both named theirs, and else as a whole, since each may
    have drawn their own. Point events agree within a quarter of a second. Text is not compared.
    """
    database, clips, paired = project.database, [], []
    with database.reading():
        names = set(project.actor_names())
        names |= {name for (name,) in database.query("SELECT DISTINCT actor FROM labels")}
        ours, theirs = (set(map(tuple, database.query(_WORKED_ON, who))) for who in (first, second))
        said = annotations_by_entry(database, first), annotations_by_entry(database, second)
        for clip_id, entry_id in sorted(ours & theirs):
            one, other = (
                [a for own in entries.get(entry_id, {}).values() for a in own if not a.is_text]
                for entries in said
            )
            reached_s = max((a.end_s for a in one + other), default=0)
            clock = project.clock(clip_id) or Clock(int(reached_s * _UNREAD_FPS) + 1, _UNREAD_FPS)
            for mine, yours in _by_actor(one, other, names):
                spans = [Span.of(a) for a in mine], [Span.of(a) for a in yours]
                clips.append(Compared(clip_id, clock, *spans))
                paired += [(mine[i], yours[j]) for i, j in pair_up(*spans)]
    return replace(agreement(clips), clip_count=len(ours & theirs), attributes=_attributes(paired))


def _by_actor(
    one: list[Annotation], other: list[Annotation], names: Set[str]
) -> list[tuple[list[Annotation], list[Annotation]]]:
    if not all(any(a.actor in names for a in own) for own in (one, other)):
        return [(one, other)]
    groups: dict[str, tuple[list[Annotation], list[Annotation]]] = defaultdict(lambda: ([], []))
    for side, own in enumerate((one, other)):
        for a in own:
            groups[a.actor.casefold() if a.actor in names else ""][side].append(a)
    return list(groups.values())


def _attributes(paired: list[tuple[Annotation, Annotation]]) -> dict[str, float]:
    same = defaultdict(list)
    for one, other in paired:
        for name in {*one.attributes, *other.attributes}:
            same[name].append(one.attributes.get(name) == other.attributes.get(name))
    return {name: fmean(same[name]) for name in sorted(same)}
