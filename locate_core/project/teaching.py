"""What a project has to teach a model."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.project.project import Project


def reviewed_labels(project: Project) -> LabelSet:
    """Labels and rejections. Only in a clip marked done does the lack of a label mean anything."""
    labels, rejected = project.label_set(), defaultdict(list)
    sql = """SELECT clip_id, name, start_s, end_s FROM verdicts
        JOIN classes ON classes.id = class_id WHERE NOT accepted"""
    for clip_id, *span in project.database.query(sql):
        rejected[clip_id].append(Span(*span))
    clips = {
        clip.key: replace(
            labels.clips.get(clip.key) or ClipLabels([], clip.duration_s),
            labelled_s=math.inf if clip.done else 0,
            rejected=rejected[clip.id],
        )
        for clip in project.clips()
        if clip.key in labels.clips or rejected[clip.id]
    }
    return replace(labels, clips=clips)


def settled_subsets(project: Project) -> dict[str, str]:
    sql = "SELECT key, subset FROM subsets JOIN clips ON clips.id = clip_id"
    return {key: subset for key, subset in project.database.query(sql)}


def settle_subsets(project: Project, subsets: Mapping[str, str]) -> None:
    sql = "INSERT OR IGNORE INTO subsets SELECT id, ? FROM clips WHERE key = ?"
    with project.database.transaction():
        project.database.insert_many(sql, [(subset, key) for key, subset in subsets.items()])
