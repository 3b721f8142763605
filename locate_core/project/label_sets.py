"""A project's labels as a `LabelSet`, for export and training.

It has an entry for each person of a take, and one for a video, which holds its actors' labels too.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from locate_core.labels.annotation import Annotation
from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.metrics.agreement import pair_up
from locate_core.project.records import Clip, Person, Scene
from locate_core.project.store import reviews, scheme_rows, subjects
from locate_core.project.store.database import Database
from locate_core.text import counted

# The id of the person or the scene in whose entry a row goes, once it is joined with `subjects`.
ENTRY_ID = "iif(person IS NULL, subjects.clip_id, subjects.id)"
# Labels beside the names of their class, tier and actor.
NAMED_LABELS = """labels JOIN subjects ON subjects.id = labels.subject_id
    LEFT JOIN classes ON classes.id = class_id
    LEFT JOIN tiers ON tiers.id = coalesce(labels.tier_id, classes.tier_id)
    LEFT JOIN subject_names ON subject_names.subject_id = subjects.id
    LEFT JOIN tracks ON tracks.id = subjects.id"""
ACTOR_NAME = "coalesce(actor, subject_names.name, 'Actor ' || number, '')"
_BySubject: TypeAlias = dict[int, list[Annotation]]


def person_key(clip_key: str, index: int) -> str:
    return f"{clip_key} (person {index + 1})" if index else clip_key


def keyed_subjects(
    database: Database, clips: Sequence[Clip]
) -> dict[str, tuple[Clip, Person | Scene]]:
    by_id, clip_keys = {clip.id: clip for clip in clips}, {clip.key for clip in clips}
    keyed = {}
    for subject in subjects.people_and_scenes(database):
        clip = by_id[subject.clip_id]
        key = clip.key
        if isinstance(subject, Person) and subject.index:
            key = person_key(key, subject.index)
            while key in clip_keys:
                key += "+"
        keyed[key] = clip, subject
    return keyed


def label_set(
    database: Database, clips: Sequence[Clip], author: str | None, *, keep_repeats: bool = False
) -> LabelSet:
    """With `keep_repeats`, an action that two authors labelled is there twice."""
    spans, repeats = annotations_by_entry(database, author), 0
    names = dict(map(tuple, database.query("SELECT id, name FROM classes ORDER BY position, id")))
    subsets = {row["id"]: row["subset"] for row in database.rows("subsets")}
    reviewed = reviews.read(database, "done")
    finished = {row["subject_id"] for row in database.rows("finishes", "author = ?", author)}
    found = {}
    for key, (clip, subject) in keyed_subjects(database, clips).items():
        done = subject.id in (reviewed if author is None else finished)
        if subject.id not in spans and not done:
            continue
        own = spans.get(subject.id, {}).values()
        every = [span for of_subject in own for span in of_subject]
        once = [span for of_subject in own for span in each_action_once(of_subject)]
        repeats += len(every) - len(once)
        found[key] = ClipLabels.of(
            sorted(every if keep_repeats else once, key=lambda span: (span.start_s, span.end_s)),
            duration_s=clip.duration_s,
            subset=subsets.get(subject.id, "training"),
            labelled_s=math.inf if done else 0,
            source=key.removesuffix(clip.path.suffix) + clip.path.suffix,
            reviewed=class_names(reviewed[subject.id], names) if subject.id in reviewed else None,
        )
    repeated = f"{counted(repeats, 'label')} that another author had already made"
    note = (
        f"Includes {repeated}; choose an author for one person's labels"
        if keep_repeats
        else f"Left out {repeated}"
    )
    terms = [row["text"] for row in database.rows("terms")]
    notes, scheme = [note] if repeats else [], scheme_rows.read(database)
    return LabelSet(list(names.values()), found, notes, terms, scheme=scheme)


def class_names(class_ids: frozenset[int], names: dict[int, str]) -> frozenset[str] | None:
    """As `ClipLabels.reviewed` has them: None for all."""
    return None if len(class_ids) == len(names) else frozenset(names[i] for i in class_ids)


def annotations_by_entry(database: Database, author: str | None) -> dict[int, _BySubject]:
    """By the id of a person or a scene, then by subject, in the order that they were added."""
    sql = f"""SELECT {ENTRY_ID}, labels.subject_id, labels.attributes, labels.author, text NOT NULL,
            coalesce(text, classes.name), start_s, end_s, coalesce(tiers.name, ''),
            {ACTOR_NAME}, coalesce(note, '') FROM {NAMED_LABELS}
        WHERE labels.author = coalesce(?, labels.author) ORDER BY labels.id"""
    found: dict[int, _BySubject] = defaultdict(lambda: defaultdict(list))
    for row in database.query(sql, author):
        entry_id, subject_id, values, who, is_text, value, start_s, end_s, tier, actor, note = row
        attributes = scheme_rows.decode(values)
        found[entry_id][subject_id].append(
            Annotation(value, start_s, end_s, bool(is_text), tier, actor, note, attributes, who)
        )
    return dict(found)


def each_action_once(annotations: Sequence[Annotation]) -> list[Annotation]:
    """Where authors marked the same action, the one who came to the subject first is followed."""
    by_author = defaultdict(list)
    for annotation in annotations:
        by_author[annotation.author].append(annotation)
    kept: list[Annotation] = []
    for theirs in by_author.values():
        repeats = {i for _, i in pair_up(_by_actor(kept), _by_actor(theirs))} if kept else set()
        kept += [annotation for index, annotation in enumerate(theirs) if index not in repeats]
    return kept


def _by_actor(annotations: Sequence[Annotation]) -> list[Span]:
    return [replace(Span.of(a), label=f"{a.actor}\n{a.value}") for a in annotations]
