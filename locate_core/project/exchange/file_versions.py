"""Telling that a label file is a later version of one imported before, and what it then replaces.

Only what came from a file, and has not been changed since, is ever replaced.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath

from locate_core.labels.annotation import Annotation
from locate_core.labels.formats import SUFFIXES
from locate_core.labels.span import Span
from locate_core.metrics.agreement import pair_up
from locate_core.project.exchange import import_preview
from locate_core.project.exchange.import_preview import ClipImport, LabelKeys, Preview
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
_OVERLAPPING = 0.1  # the tIoU from which a label corrects an earlier one
_AUTHORS_NAMED = 3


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


def file_name(path: Path) -> str:
    """What a row's `imported_from` holds."""
    return path.resolve().name.encode(errors="replace").decode()


def preview_of(
    project: Project,
    path: Path,
    entries: Sequence[ClipImport],
    author: str | None,
    unmatched: dict[str, str],
    notes: Sequence[str],
    terms: Sequence[str] = (),
) -> Preview:
    """Preview a file's `entries`. With no `author`, the name of its first version stands in."""
    new_classes = import_preview.new_class_names(project, entries)
    name, clip_ids = file_name(path), {entry.clip.id for entry in entries}
    labels, tracks = (_imported(project, table, clip_ids) for table in ("labels", "tracks"))
    author = author or _stand_in_author(name, labels + tracks)
    old_labels = _replaced_labels(project, name, entries, author, labels)
    old_tracks = _replaced_tracks(project, name, entries, author, tracks, old_labels)
    replaced = frozenset(row["version"] for row in old_labels + old_tracks)
    matched = import_preview.new_part(project, entries, replaced)
    replacing = [
        f"Replaces {counted(count, noun)} from {earlier}, as a later version of it"
        for noun, rows in (("label", old_labels), ("track", old_tracks))
        for earlier, count in Counter(row["imported_from"] for row in rows).items()
    ]
    unsigned = {entry.clip.id for entry in matched if not all(a.author for a in entry.labels)}
    others = {row["author"] for row in labels if row["clip_id"] in unsigned} - {author}
    keeping = [
        f"Keeps the labels imported as “{other}” too; give that author if these replace them"
        for other in sorted(others)[:_AUTHORS_NAMED]
    ]
    notes = [*notes, *replacing, *keeping]
    return Preview(path, matched, unmatched, new_classes, notes, author, terms, replaced)


def _imported(project: Project, table: str, clip_ids: Set[int]) -> list[Row]:
    rows = project.database.rows(table, "imported_from NOT NULL")
    return [row for row in rows if row["clip_id"] in clip_ids]


def _stand_in_author(name: str, imported: Iterable[Row]) -> str:
    """The author of this file's earlier versions, if that is just a file's name; or else its own."""
    earlier = {
        author
        for author, source in {(row["author"], row["imported_from"]) for row in imported}
        if are_versions(source, name)
        and (are_versions(author, source) or PurePath(author).suffix in SUFFIXES)
    }
    return earlier.pop() if len(earlier) == 1 else name


def _replaced_labels(
    project: Project, name: str, entries: Sequence[ClipImport], author: str, imported: Sequence[Row]
) -> list[Row]:
    """The same authors' imported labels, of the same subjects, that this file no longer has.

    A file of an unrelated name may cover other classes or another stretch of time, so its labels
    give way only to one of their class that overlaps them.
    """
    class_ids = import_preview.classes_named(project, entries)
    earlier_by_clip = defaultdict(list)
    for row in imported:
        earlier_by_clip[row["clip_id"]].append(row)
    replaced = []
    for entry in _one_for_each_subject(entries):
        authors = {label.author or author for label in entry.labels} or {author}
        if earlier := [row for row in earlier_by_clip[entry.clip.id] if row["author"] in authors]:
            replaced += _superseded(project, name, entry, author, earlier, class_ids)
    return replaced


def _one_for_each_subject(entries: Sequence[ClipImport]) -> list[ClipImport]:
    """A file may know one clip by several names."""
    joined: dict[tuple[int, int], ClipImport] = {}
    for entry in entries:
        first = joined.setdefault((entry.clip.id, entry.person), entry)
        if first is not entry:
            joined[entry.clip.id, entry.person] = replace(
                first, labels=[*first.labels, *entry.labels]
            )
    return list(joined.values())


def _superseded(
    project: Project,
    name: str,
    entry: ClipImport,
    author: str,
    earlier: Sequence[Row],
    class_ids: Mapping[str, int | None],
) -> list[Row]:
    clip_id = entry.clip.id
    if entry.tracks:
        own = [row for row in earlier if row["subject_id"] != clip_id]
    else:
        subject_id = subjects.person_id(project.database, clip_id, entry.person)
        people = {
            subjects.person_id(project.database, clip_id, i)
            for i in {a.person for a in entry.labels}
        }
        named = {subject_id, *people, *entry.same_tracks}
        own = [row for row in earlier if row["subject_id"] in named]
    keys = LabelKeys(project, clip_id, class_ids)
    same = {**import_preview.same_tracks(project, entry, frozenset()), **entry.same_tracks}
    kept = defaultdict(list)
    for label in entry.labels:
        kept[keys.of_new(label, same), label.author or author].append(label.extras())

    def is_kept(row: Row) -> bool:
        """A label that the file gives no tier is on its class's."""
        was = keys.extras(row)
        alike = kept.get((keys.of_row(row, row["subject_id"]), row["author"]), [])
        return any(now._replace(tier=now.tier or was.tier) == was for now in alike)

    corrected = pair_up(
        [
            _comparable(r["class_id"], r["author"], r["actor"], r["start_s"], r["end_s"])
            for r in own
        ],
        [
            _comparable(class_ids[a.name], a.author or author, a.actor, a.start_s, a.end_s)
            for a in entry.labels
            if a.name and class_ids[a.name]
        ],
        _OVERLAPPING,
    )
    overlapped = set() if entry.tracks else {index for index, _ in corrected}
    return [
        row
        for index, row in enumerate(own)
        if not is_kept(row) and (index in overlapped or are_versions(row["imported_from"], name))
    ]


def _comparable(
    class_id: int | None, author: str, actor: str | None, start_s: float, end_s: float
) -> Span:
    return Span.of(Annotation(f"{class_id} {author} {actor or ''}", start_s, end_s))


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
