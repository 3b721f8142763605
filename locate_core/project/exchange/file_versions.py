"""Telling that a label file is a later version of one imported before, and what it then replaces.

Only what came from a file, and has not been changed since, is ever replaced.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path, PurePath

from locate_core.project.exchange import import_preview
from locate_core.project.exchange.import_preview import ClipImport, Places, Preview
from locate_core.project.project import Project
from locate_core.project.store import subjects
from locate_core.project.store.edit import Row
from locate_core.text import counted

_VERSION_MARK = re.compile(
    r"""(?<![a-z0-9])(?:
        fix(?:e[ds])?|final|correct(?:ed|ions?)|revised|revision|edit(?:ed|s)?|updated?|checked
        |clean(?:ed)?|new|old|latest|draft|copy|(?:v|ver|version|rev)[ _.-]?[0-9]+(?:\.[0-9]+)*
        |20[0-9]{2}[_.-]?[01][0-9][_.-]?[0-3][0-9]
    )[0-9]*(?![a-z0-9])|\([0-9]+\)""",
    re.VERBOSE,
)
_FILE_NAME = re.compile(r"\.(csv|tsv|txt|json|eaf|xml|zip)$", re.IGNORECASE)


@lru_cache(1024)
def are_versions(first: str, second: str) -> bool:
    """Whether two files' names differ only as versions do: `labels` and `labels_fixed` or `labels2`.

    `ana` and `bo`, or `rater1` and `rater2`, are two people's files.
    """
    shorter, longer = sorted(map(_without_version, (first, second)), key=len)
    return shorter in (longer, "", longer.rstrip("0123456789"))


def _without_version(name: str) -> str:
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", PurePath(name).stem).casefold()
    return re.sub(r"[\W_]", "", _VERSION_MARK.sub("", words))


def preview_of(
    project: Project,
    path: Path,
    entries: Sequence[ClipImport],
    author: str | None,
    unmatched: dict[str, str],
    notes: Sequence[str],
    terms: Sequence[str] = (),
) -> Preview:
    """The preview of a file's `entries`. With no `author`, the file's first version's name stands in."""
    new_classes = import_preview.new_class_names(project, entries)
    name = path.resolve().name
    clip_ids = {entry.clip.id for entry in entries}
    imported = {
        table: [
            r
            for r in project.database.rows(table, "imported_from NOT NULL")
            if r["clip_id"] in clip_ids
        ]
        for table in ("labels", "tracks")
    }
    author = author or _stand_in_author(name, [*imported["labels"], *imported["tracks"]])
    labels = _replaced_labels(project, name, entries, author, imported["labels"])
    tracks = _replaced_tracks(project, name, entries, author, imported["tracks"], labels)
    replaced = frozenset(row["version"] for row in labels + tracks)
    told = [*notes]
    for noun, rows in (("label", labels), ("track", tracks)):
        for earlier, count in Counter(row["imported_from"] for row in rows).items():
            told.append(f"Replaces {counted(count, noun)} from {earlier}, as a later version of it")
    matched = import_preview.new_part(project, entries, replaced)
    adding = {entry.clip.id for entry in matched if entry.labels}
    for other in sorted(
        {r["author"] for r in imported["labels"] if r["clip_id"] in adding and _is_unsigned(r)}
        - {author}
    ):
        told.append(
            f"Keeps the labels from {other} too; to replace them, give “{other}” as the author"
        )
    return Preview(path, matched, unmatched, new_classes, told, author, terms, replaced)


def _is_unsigned(row: Row) -> bool:
    """Whether a file's name stands in for its author."""
    return row["author"] == row["imported_from"] or bool(_FILE_NAME.search(row["author"]))


def _stand_in_author(name: str, imported: Iterable[Row]) -> str:
    earlier = {
        row["author"]
        for row in imported
        if are_versions(row["imported_from"], name) and _is_unsigned(row)
    }
    return earlier.pop() if len(earlier) == 1 else name


def _replaced_labels(
    project: Project, name: str, entries: Sequence[ClipImport], author: str, imported: Sequence[Row]
) -> list[Row]:
    """The same authors' imported labels, of the same subjects, that this file no longer has.

    If they came from an unrelated file, which may cover other actions, only this file's classes count.
    """
    class_ids = import_preview.classes_named(project, entries)
    covered = set(class_ids.values())
    earlier_by_clip, entries_by_clip = defaultdict(list), defaultdict(list)
    for row in imported:
        if row["class_id"] in covered or are_versions(row["imported_from"], name):
            earlier_by_clip[row["clip_id"]].append(row)
    for entry in entries:
        entries_by_clip[entry.clip.id].append(entry)
    replaced = []
    for clip_id, earlier in earlier_by_clip.items():
        places = Places(project, clip_id, class_ids)
        kept: set[tuple[Hashable, str]] = set()
        owners: set[int | None] = set()
        authors = {author}
        for entry in entries_by_clip[clip_id]:
            same = import_preview.same_tracks(project, entry, frozenset())
            if entry.tracks:
                owners |= {actor.id for actor in project.actors(clip_id)}
            else:
                owners.add(subjects.person_id(project.database, clip_id, entry.person))
            for label in entry.labels:
                actor = None if label.track is None else same.get(label.track, "new")
                authors.add(label.author or author)
                kept.add((places.of_new(label, actor), label.author or author))
        replaced += [
            row
            for row in earlier
            if row["subject_id"] in owners
            and row["author"] in authors
            and (places.of_row(row, row["subject_id"]), row["author"]) not in kept
        ]
    return replaced


def _replaced_tracks(
    project: Project,
    name: str,
    entries: Sequence[ClipImport],
    author: str,
    imported: Sequence[Row],
    replaced_labels: Sequence[Row],
) -> list[Row]:
    """An earlier version's tracks that this file no longer has, unless they have other labels."""
    going = {row["id"] for row in replaced_labels}
    replaced = []
    for entry in (entry for entry in entries if entry.tracks):
        labels = project.database.rows("labels", "clip_id = ?", entry.clip.id)
        kept = {row["subject_id"] for row in labels if row["id"] not in going}
        kept |= set(import_preview.same_tracks(project, entry, frozenset()).values())
        replaced += [
            row
            for row in imported
            if (row["clip_id"], row["author"]) == (entry.clip.id, author)
            and row["id"] not in kept
            and are_versions(row["imported_from"], name)
        ]
    return replaced
