"""What a project has to teach a model. Keys are those of `Project.keyed_subjects`."""

import math
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from locate_core.errors import InputError
from locate_core.files import fingerprint
from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.metrics.agreement import pair_up
from locate_core.project.label_sets import class_names
from locate_core.project.project import Project
from locate_core.project.records import Clip, Person
from locate_core.text import counted


def reviewed_labels(project: Project) -> LabelSet:
    """The labels and rejections of each person of each take.

    The lack of a label means something only for the classes in `ClipLabels.reviewed`. Every entry
    is given as training: `settled_subsets` tells those that are held out.
    """
    with project.database.reading():
        labels, subsets, reviews = project.label_set(), settled_subsets(project), project.reviews()
        keyed, rejected = project.keyed_subjects(), _rejected(project)
        names = {action.id: action.name for action in project.classes()}
    clips, changed, reserved = {}, 0, 0
    for key, (clip, subject) in keyed.items():
        reviewed = reviews.get(subject.id)
        has_work = key in labels.clips or subject.id in rejected or reviewed
        if not (isinstance(subject, Person) and has_work):
            continue
        if has_changed(project, clip):
            changed += 1
        elif subsets.get(key, "training") not in ("training", "validation"):
            reserved += 1
        else:
            own = labels.clips.get(key) or ClipLabels([], clip.duration_s)
            # A label outweighs a rejection: one author may have drawn what another turned down.
            overruled = {index for index, _ in pair_up(rejected[subject.id], own.spans)}
            clips[key] = replace(
                own,
                subset="training",
                annotations=(),
                labelled_s=math.inf if reviewed else 0,
                reviewed=class_names(reviewed, names) if reviewed else None,
                rejected=[s for i, s in enumerate(rejected[subject.id]) if i not in overruled],
            )
    left_out = {
        "whose file has changed since it was labelled": changed,
        "kept for testing": reserved,
    }
    notes = [f"Left out {counted(n, 'clip')} {why}" for why, n in left_out.items() if n]
    return replace(labels, clips=clips, notes=[*labels.notes, *notes])


def has_changed(project: Project, clip: Clip) -> bool:
    """Whether its file no longer holds what was labelled, even if nothing has read it since."""
    original = project.database.row("originals", clip.id)
    if original and clip.needs_reading():
        with suppress(InputError):  # Whoever reads the file will say what is wrong with it.
            return bool(fingerprint(clip.path) != original["content"])
    return clip.changed


def _rejected(project: Project) -> dict[int, list[Span]]:
    sql = """SELECT DISTINCT subject_id, name, start_s, end_s FROM verdicts
        JOIN classes ON classes.id = class_id WHERE outcome != 'accepted' AND boxes IS NULL"""
    rejected = defaultdict(list)
    for subject_id, *span in project.database.query(sql):
        rejected[subject_id].append(Span(*span))
    return rejected


def settled_subsets(project: Project) -> dict[str, str]:
    subsets = {row["id"]: row["subset"] for row in project.database.rows("subsets")}
    keyed = project.keyed_subjects().items()
    return {key: subsets[subject.id] for key, (_, subject) in keyed if subject.id in subsets}


def settle_subsets(project: Project, subsets: Mapping[str, str]) -> None:
    with project.database.transaction():
        keyed = project.keyed_subjects()
        project.database.insert_many(
            "INSERT OR IGNORE INTO subsets VALUES (?, ?)",
            [(keyed[key][1].id, subset) for key, subset in subsets.items() if key in keyed],
        )
