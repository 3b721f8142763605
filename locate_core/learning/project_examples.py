"""Reading a project's labels, rejections and reviewed marks as the learner's examples."""

from collections import defaultdict
from collections.abc import Collection

from locate_core.labels.span import Span
from locate_core.learning.examples import Example
from locate_core.project.project import Project
from locate_core.project.store.schema import SPAN_LABELS

_COLUMNS = "subject_id, name, start_s, end_s"
# Subjects that are kept for testing, and those whose file no longer holds what was labelled.
_LEFT_OUT = """SELECT id FROM subsets WHERE subset NOT IN ('training', 'validation')
    UNION SELECT subjects.id FROM subjects JOIN scans ON scans.id = clip_id
    JOIN originals ON originals.id = clip_id WHERE originals.content != scans.content"""


def read_examples(project: Project, subject_ids: Collection[int]) -> list[Example]:
    """Of those subjects that have any work in them, with the one that was labelled last at the end."""
    labels = _spans(project, "labels", SPAN_LABELS)
    rejected = _spans(project, "verdicts", "outcome != 'accepted' AND boxes IS NULL")
    names = {action.id: action.name for action in project.classes()}
    reviews = project.reviews()
    reviewed = {
        ids: frozenset(names[i] for i in ids) for ids in {frozenset[int](), *reviews.values()}
    }
    left_out = {subject_id for (subject_id,) in project.database.query(_LEFT_OUT)}
    return [
        Example(i, labels.get(i, ()), rejected.get(i, ()), reviewed[reviews.get(i, frozenset())])
        for i in [*sorted((reviews.keys() | rejected.keys()) - labels.keys()), *labels]
        if i in subject_ids and i not in left_out
    ]


def _spans(project: Project, table: str, where: str) -> dict[int, list[Span]]:
    """By subject, in the order of each one's last row."""
    sql = f"""SELECT {_COLUMNS} FROM {table} JOIN classes ON classes.id = class_id
        WHERE {where} ORDER BY max({table}.id) OVER (PARTITION BY subject_id), {table}.id"""
    spans = defaultdict(list)
    for subject_id, *span in project.database.query(sql):
        spans[subject_id].append(Span(*span))
    return dict(spans)
