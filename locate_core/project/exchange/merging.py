"""Previewing the merge of a colleague's project, which is only read.

Nobody's work is replaced but by its own author's later work, or by this user's from another copy.
`merged_work` adds what a project holds besides labels and tracks.
"""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.scheme import ClassSpec, Scheme
from locate_core.project.exchange import file_scheme, import_preview
from locate_core.project.exchange.clip_matching import match_clips
from locate_core.project.exchange.colleague import Colleague
from locate_core.project.exchange.import_preview import (
    DETAILS,
    ClipImport,
    NewLabel,
    Preview,
    Progress,
)
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.project.store import scheme_rows
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import without_id
from locate_core.project.store.names import tidy
from locate_core.text import counted


def preview(project: Project, path: Path, author: str | None, progress: Progress) -> Preview:
    """`author` renames a colleague whose name is the same as this user's."""
    if path.exists() and path.samefile(project.path):
        raise InputError("is this very project")
    theirs = Colleague.read(path, {project.author: author} if author else {})
    for name in theirs.column("collections", "name").values():
        tidy(name, "collection")
    pairs, unmatched, notes = match_clips(project, theirs, progress)
    outdated = _outdated(project, theirs, unmatched.keys())
    entries = _entries(theirs, pairs)
    import_preview.new_class_names(project, entries)
    entries, revised = _follow_actors(project, entries, outdated)
    replaced = _replaced(project, theirs, outdated, revised)
    matched = import_preview.new_part(project, entries, replaced)
    if project.database.is_locked():
        _refuse_past_lock(project, matched)
    if changed := len(outdated & replaced) + len(revised):
        notes.append(f"Replaces or drops {counted(changed, 'label')} since changed in that project")
    if any(label.author == project.author for entry in matched for label in entry.labels):
        notes.append(
            f"Labels signed “{project.author}” are taken as your own later work; "
            "if they are a colleague's, give another author"
        )
    return Preview(
        path,
        matched,
        unmatched,
        import_preview.new_class_names(project, matched),
        notes,
        author or path.name,
        list(theirs.column("terms", "text").values()),
        replaced,
        replace(theirs, clip_ids={i: clip.id for i, clip in pairs.items()}, revised=revised),
        _scheme(project, theirs.scheme),
    )


def _scheme(project: Project, theirs: Scheme) -> Scheme:
    """Their tiers, attributes and actors, and the classes that they have said something of."""
    removed = {name for name, class_id in project.class_ids().items() if not class_id}
    classes = (
        spec
        for spec in theirs.classes
        if spec != ClassSpec(spec.name, colour=spec.colour) and spec.name.casefold() not in removed
    )
    attributes = (spec for spec in theirs.attributes if spec.class_name.casefold() not in removed)
    return replace(theirs, classes=tuple(classes), attributes=tuple(attributes))


def _refuse_past_lock(project: Project, entries: list[ClipImport]) -> None:
    """Leaving their labels out could drop the earlier versions that those replace."""
    rules = file_scheme.Rules(project)
    for label in (label for entry in entries for label in entry.labels):
        what = ("class", label.name) if label.name else ("tier", label.tier or "")
        if cause := rules.fault(*what):
            raise InputError(f"cannot be merged: {cause}")


def _entries(theirs: Colleague, pairs: Mapping[int, Clip]) -> list[ClipImport]:
    """Tracks are keyed by the colleague's ids for them."""
    names, tiers = theirs.column("classes", "name"), theirs.column("tiers", "name")
    people, homes = theirs.column("subjects", "person"), theirs.column("classes", "tier_id")
    labels, tracks = defaultdict(list), defaultdict[int, dict[int, Row]](dict)
    for row in theirs.rows["tracks"]:
        tracks[row["clip_id"]][row["id"]] = without_id(row)
    for row in theirs.rows["labels"]:
        subject_id = row["subject_id"]
        labels[row["clip_id"]].append(
            NewLabel(
                names.get(row["class_id"]),
                row["start_s"],
                row["end_s"],
                row["author"],
                person=people[subject_id] or 0,
                track=subject_id if subject_id in tracks[row["clip_id"]] else None,
                tier=tiers.get(row["tier_id"] or homes.get(row["class_id"], 0)),
                details={name: row[name] for name in DETAILS},
                version=row["version"],
                actor=row["actor"] or "",
                note=row["note"] or "",
                attributes=scheme_rows.decode(row["attributes"]),
            )
        )
    return [
        ClipImport(clip.key, pairs[clip.id], labels[clip.id], tracks[clip.id])
        for clip in theirs.clips
        if clip.id in pairs
    ]


def _outdated(project: Project, theirs: Colleague, unmatched: Set[str]) -> set[int]:
    """The versions of our labels and tracks that their author, or this user, has changed there.

    A clip that was not matched keeps its own, since their successors will not arrive.
    """
    changed = {(row["version"], row["author"]) for row in theirs.rows["superseded"]}
    sql = " UNION ALL ".join(
        f"SELECT version, author, key FROM {table} JOIN clips ON clips.id = clip_id"
        for table in ("labels", "tracks")
    )
    return {
        version
        for version, author, key in project.database.query(sql)
        if key not in unmatched and changed & {(version, author), (version, project.author)}
    }


def _follow_actors(
    project: Project, entries: list[ClipImport], outdated: Set[int]
) -> tuple[list[ClipImport], dict[int, Row]]:
    """Tell which of their tracks are earlier or later versions of our actors.

    It also gives the later ones, by the version that each takes the place of.
    """
    ours = defaultdict(list)
    for row in project.database.rows("tracks"):
        ours[row["clip_id"], row["lineage"]].append(row)
    stale = {version for (version,) in project.database.query("SELECT version FROM superseded")}
    followed, revised = [], dict[int, Row]()
    for entry in entries:
        same = {}
        for key, track in entry.tracks.items():
            kin = ours[entry.clip.id, track["lineage"]]
            equal = [row for row in kin if row["version"] == track["version"]]
            earlier = [r for r in kin if r["version"] in outdated and r["version"] not in revised]
            if equal or (kin and track["version"] in stale):
                same[key] = (equal or kin)[0]["id"]
            elif earlier:
                same[key], revised[earlier[0]["version"]] = earlier[0]["id"], track
        followed.append(replace(entry, same_tracks=same))
    return followed, revised


def _replaced(
    project: Project, theirs: Colleague, outdated: Set[int], revised: Mapping[int, Row]
) -> set[int]:
    """The versions to remove. An outdated actor stays if it has labels that only we have."""
    going = outdated - revised.keys()
    arriving = {row["version"] for row in theirs.rows["labels"]}
    sql = """SELECT tracks.version, labels.version FROM labels
        JOIN tracks ON tracks.id = subject_id"""
    labels = defaultdict(set)
    for track, label in project.database.query(sql):
        if track in going:
            labels[track].add(label)
    replaced = set(going)
    for track, versions in labels.items():
        if versions - outdated <= arriving:
            replaced |= versions
        else:
            replaced.remove(track)
    return replaced
