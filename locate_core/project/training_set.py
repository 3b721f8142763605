"""What a project has to teach a model."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.metrics.agreement import pair_up
from locate_core.motion.library import Kind
from locate_core.project.project import Project
from locate_core.text import counted


def reviewed_labels(project: Project) -> LabelSet:
    """Labels and rejections in motion clips.

    Only in a clip marked done does the lack of a label mean anything. Every clip is given as
    training: `settled_subsets` tells those that are held out.
    """
    sql = """SELECT DISTINCT clip_id, name, start_s, end_s FROM verdicts
        JOIN classes ON classes.id = class_id WHERE outcome != 'accepted'"""
    rejected = defaultdict(list)
    with project.database.reading():
        labels, subsets, everything = project.label_set(), settled_subsets(project), project.clips()
        for clip_id, *span in project.database.query(sql):
            rejected[clip_id].append(Span(*span))
    clips, changed, reserved = {}, 0, 0
    for clip in everything:
        if clip.kind != Kind.MOTION or not (clip.key in labels.clips or clip.id in rejected):
            continue
        if clip.changed:
            changed += 1
        elif subsets.get(clip.key, "training") not in ("training", "validation"):
            reserved += 1
        else:
            own = labels.clips.get(clip.key) or ClipLabels([], clip.duration_s, labelled_s=0)
            # A label outweighs a rejection: one author may have drawn what another turned down.
            overruled = {index for index, _ in pair_up(rejected[clip.id], own.spans)}
            refused = [s for index, s in enumerate(rejected[clip.id]) if index not in overruled]
            clips[clip.key] = replace(own, subset="training", rejected=refused)
    left_out = {
        "whose file has changed since it was labelled": changed,
        "kept for testing": reserved,
    }
    notes = [f"Left out {counted(n, 'clip')} {why}" for why, n in left_out.items() if n]
    return replace(labels, clips=clips, notes=[*labels.notes, *notes])


def settled_subsets(project: Project) -> dict[str, str]:
    return dict(
        map(tuple, project.database.query("SELECT key, subset FROM subsets JOIN clips USING (id)"))
    )


def settle_subsets(project: Project, subsets: Mapping[str, str]) -> None:
    sql = "INSERT OR IGNORE INTO subsets SELECT id, ? FROM clips WHERE key = ?"
    with project.database.transaction():
        project.database.insert_many(sql, [(subset, key) for key, subset in subsets.items()])
