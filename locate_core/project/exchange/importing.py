"""Bringing labels in: a preview, which changes nobody's work and may run on a thread, then one edit."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import is_file
from locate_core.labels.formats import read_any
from locate_core.labels.formats.documents import SpanCollector, unzipped
from locate_core.labels.span import ClipLabels, LabelSet
from locate_core.labels.track_formats import holds_tracks, track_files
from locate_core.project import clip_edits, link_edits, track_edits
from locate_core.project.exchange import (
    file_scheme,
    file_versions,
    import_preview,
    merged_work,
    merging,
    placing,
    track_importing,
)
from locate_core.project.exchange.import_preview import ClipImport, NewLabel, Preview, Progress
from locate_core.project.project import SUFFIX, Project
from locate_core.project.records import UNNAMED, Clip, State
from locate_core.project.store import reviews, scheme_rows, subjects
from locate_core.project.store.edit import Edit
from locate_core.project.store.editor import Editor
from locate_core.text import counted


def preview(
    project: Project,
    path: Path,
    *,
    clip_id: int | None = None,
    author: str | None = None,
    read_as: Mapping[str, str] | None = None,
    progress: Progress = iter,
) -> Preview:
    """Of a file of labels or tracks, a folder or zip, or a colleague's project. It reads clips.

    `clip_id` says which clip a file of one clip is for. `author` is who made the labels that name
    nobody; by default, the file's name stands in. A later version of a file replaces the earlier.
    `read_as` gives tiers or columns other roles than `Preview.readings` reports.
    """
    with blame(path), unzipped(path) as source:
        if path.suffix.lower() == SUFFIX:
            return merging.preview(project, path, author, progress)
        files = track_files(source) if source.is_dir() else [*filter(holds_tracks, [source])]
        if files:
            return track_importing.preview(project, path, files, clip_id, author, progress)
        return _preview_labels(project, path, read_any(path, read_as), clip_id, author, progress)


def _preview_labels(
    project: Project,
    path: Path,
    labels: LabelSet,
    clip_id: int | None,
    author: str | None,
    progress: Progress,
) -> Preview:
    wanted = {name: c for name, c in labels.clips.items() if c.everything() or c.labelled_s}
    placed, unmatched = placing.place(project, wanted, path.stem, clip_id, progress)
    several_subsets = any(clip.subset != "training" for clip in wanted.values())
    source = {"imported_from": file_versions.file_name(path), "origin_model": labels.model}
    entries, left_out = [], Counter[str]()
    collector, rules = SpanCollector(), file_scheme.Rules(project)
    for name, found in placed.items():
        clip, given = found.clip, found.labels
        try:
            timed = placing.on_frames(given, project.clock(clip.id), left_out)
        except InputError as error:
            unmatched[name] = error.cause
            continue
        named = [a for a in timed if not labels.model or a.value != UNNAMED.name]
        left_out["Left out {} that the model had no class for"] += len(timed) - len(named)
        new = [
            NewLabel.of(
                a,
                person=found.person,
                track=None,
                origin_score=a.score if labels.model else None,
                **source,
            )
            for a in rules.allowed(name, named, collector)
        ]
        entry = ClipImport(
            name,
            clip,
            new,
            person=found.person,
            subset=given.subset if several_subsets else None,
            complete=given.labelled_s == float("inf"),
            links=_links(path, clip, given),
        )
        entries.append(_by_subject(project, entry))
    notes = [*labels.notes, *collector.notes()]
    notes += [say.format(counted(n, "span")) for say, n in left_out.items() if n]
    if labels.model:
        notes.append("These are a model's results. They become labels, recorded as model-made")
    if unread := [entry.clip.key for entry in entries if entry.clip.duration_s is None]:
        notes.append(
            f"Times were not checked in {counted(len(unread), 'unreadable clip')}, such as {unread[0]}"
        )
    result = file_versions.preview_of(
        project, path, entries, author or labels.model, unmatched, notes, labels.terms
    )
    return file_scheme.with_scheme(
        project, replace(result, readings=labels.readings), labels.scheme
    )


def _by_subject(project: Project, entry: ClipImport) -> ClipImport:
    """A label goes to the person or the tracked actor who has its actor's name, if one has."""
    if not any(label.actor for label in entry.labels):
        return entry
    ids = project.subjects_by_name(entry.clip.id)
    people = {entry.clip.id: 0} | {
        person.id: person.index for person in project.people(entry.clip.id)
    }
    labels, actors = [], {}
    for label in entry.labels:
        subject_id = ids.get(label.actor.casefold())
        if subject_id is None:
            labels.append(label)
        elif subject_id in people:
            labels.append(replace(label, person=people[subject_id], actor=""))
        else:
            labels.append(replace(label, track=subject_id, actor=""))
            actors[subject_id] = subject_id
    return replace(entry, labels=labels, same_tracks=actors)


def _links(path: Path, clip: Clip, given: ClipLabels) -> list[tuple[str, Path, float]]:
    """A recording that is not where the file says may lie beside the clip."""
    links = [("elan", path, given.origin_s)] if given.origin_s else []
    for media in given.media:
        stated = Path(re.sub("^(?=[A-Za-z]:)", "" if os.name == "nt" else "/", media.path))
        beside = clip.path.parent / stated.name
        found = beside if is_file(beside) and not is_file(stated) else stated
        if found.name and found != clip.path and "\0" not in media.path:
            links.append((link_edits.kind_of(found), found, media.offset_s))
    return links


def apply(project: Project, preview: Preview, *, done: bool = False) -> Edit:
    """With `done`, what the file gives as labelled in full is marked done."""
    with project.editing(f"Import {preview.path.name}") as editor:
        editor.get_all("clips", [entry.clip.id for entry in preview.matched])
        _remove_replaced(editor, preview)
        if not project.database.is_locked():
            scheme_rows.add(editor, preview.scheme)
        # Another window may have added some of it since the preview.
        entries = import_preview.new_part(project, preview.matched, preview.replaced)
        actor_ids = import_preview.add(editor, entries, preview.author)
        if preview.colleague:
            merged_work.add_rest(project, editor, preview.colleague, actor_ids, preview.replaced)
        links = (
            {"clip_id": e.clip.id, "kind": kind, "offset_s": offset_s}
            | project.media_paths.stored(path)
            for e in entries
            for kind, path, offset_s in e.links
        )
        editor.insert_absent("linked_media", links, "clip_id", "path")
        subsets = [{"id": _subject_id(editor, e), "subset": e.subset} for e in entries if e.subset]
        editor.insert_absent("subsets", subsets, "id")
        if entries:
            editor.insert_absent("terms", ({"text": text} for text in preview.terms), "text")
        if done:
            complete = [e for e in entries if e.complete and e.clip.state != State.FLAGGED]
            _mark_done(editor, complete, preview.author)
    return editor.edit


def _remove_replaced(editor: Editor, preview: Preview) -> None:
    """A merge keeps the colleague's own record of who changed what."""
    if preview.replaced:
        remove = editor.discard if preview.colleague else editor.delete
        remove("labels", editor.where("labels", "version", preview.replaced))
        tracks = editor.where("tracks", "version", preview.replaced)
        track_edits.detach(editor, tracks)
        remove("tracks", tracks)


def _mark_done(editor: Editor, entries: Sequence[ClipImport], author: str) -> None:
    """Only those people whom the file is about are reviewed, for the classes that there are now."""
    finished = {_subject_id(editor, entry): entry.clip.id for entry in entries}
    classes = reviews.all_classes(editor.database)
    reviews.extend(editor, dict.fromkeys(finished, classes), done=True)
    clip_edits.sign_finished(editor, finished, author)
    clips = editor.get_all("clips", list({entry.clip.id for entry in entries}))
    editor.update_all("clips", [(row, {"status": State.DONE.value}) for row in clips])


def _subject_id(editor: Editor, entry: ClipImport) -> int:
    return subjects.add_person(editor.database, entry.clip.id, entry.person)
