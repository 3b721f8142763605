"""Bringing labels in: a preview, which changes nobody's work and may run on a thread, then one edit."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.labels.clock import Clock
from locate_core.labels.formats import read_any
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels, Span
from locate_core.motion.library import Kind
from locate_core.project import clip_edits, track_edits
from locate_core.project.exchange import (
    file_versions,
    import_preview,
    merged_work,
    merging,
    track_importing,
)
from locate_core.project.exchange.import_preview import ClipImport, NewLabel, Preview, Progress
from locate_core.project.project import SUFFIX, Project
from locate_core.project.records import UNNAMED, Clip, State
from locate_core.project.store import reviews, subjects
from locate_core.project.store.edit import Edit
from locate_core.project.store.editor import Editor
from locate_core.text import counted

_ROUNDING_S = 0.000_51  # A time this near a frame's edge is that edge, as a file rounded it.
_PERSON = re.compile(r"(.+) \(person ([1-9][0-9]{0,3})\)\+*(\.\w+)?")  # as `keyed_subjects` has it


def preview(
    project: Project,
    path: Path,
    *,
    clip_id: int | None = None,
    author: str | None = None,
    progress: Progress = iter,
) -> Preview:
    """Of a file of labels or tracks, a folder, or a colleague's project. It reads unread clips.

    `clip_id` says which clip a file of one clip is for. `author` is who made the labels that name
    nobody; by default, the file's name stands in. A later version of a file replaces the earlier.
    """
    with blame(path):
        if path.suffix.lower() == SUFFIX:
            return merging.preview(project, path, author, progress)
        if track_importing.recognises(path):
            return track_importing.preview(project, path, clip_id, author, progress)
        return _preview_spans(project, path, clip_id, author, progress)


def _preview_spans(
    project: Project, path: Path, clip_id: int | None, author: str | None, progress: Progress
) -> Preview:
    labels = read_any(path)
    wanted = {name: clip for name, clip in labels.clips.items() if clip.spans or clip.labelled_s}
    keys = {key for (key,) in project.database.query("SELECT key FROM clips")}
    people = {name: _person_of(name, given, keys) for name, given in wanted.items()}
    takes = {take: given for take, given, _ in people.values()}
    offered = _clips_for(project, takes, clip_id, progress)
    several_subsets = any(clip.subset != "training" for clip in wanted.values())
    source = {"imported_from": file_versions.file_name(path), "origin_model": labels.model}
    entries, unmatched, left_out = [], {}, Counter[str]()
    for name, (take, given, person) in people.items():
        try:
            clip = _choose(given, offered[take], person)
            spans = _on_frames(given, project.clock(clip.id), left_out)
        except InputError as error:
            unmatched[name] = error.cause
            continue
        named = [span for span in spans if not labels.model or span.label != UNNAMED.name]
        left_out["Left out {} that the model had no class for"] += len(spans) - len(named)
        new = [
            NewLabel.of(
                s,
                person=person,
                track=None,
                origin_score=s.score if labels.model else None,
                **source,
            )
            for s in named
        ]
        subset = given.subset if several_subsets else None
        complete = given.labelled_s == float("inf")
        entries.append(ClipImport(name, clip, new, person=person, subset=subset, complete=complete))
    notes = [*labels.notes, *(say.format(counted(n, "span")) for say, n in left_out.items() if n)]
    if labels.model:
        notes.append("These are a model's results. They become labels, recorded as model-made")
    if unread := [entry.clip.key for entry in entries if entry.clip.duration_s is None]:
        notes.append(
            f"Times were not checked in {counted(len(unread), 'unreadable clip')}, such as {unread[0]}"
        )
    return file_versions.preview_of(
        project, path, entries, author or labels.model, unmatched, notes, labels.terms
    )


def apply(project: Project, preview: Preview, *, done: bool = False) -> Edit:
    """With `done`, what the file gives as labelled in full is marked done."""
    with project.editing(f"Import {preview.path.name}") as editor:
        editor.get_all("clips", [entry.clip.id for entry in preview.matched])
        _remove_replaced(editor, preview)
        if preview.colleague:
            merged_work.add_scheme(editor, preview.colleague)
        # Another window may have added some of it since the preview.
        entries = import_preview.new_part(project, preview.matched, preview.replaced)
        actor_ids = import_preview.add(editor, entries, preview.author)
        if preview.colleague:
            merged_work.add_rest(project, editor, preview.colleague, actor_ids, preview.replaced)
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


def _person_of(name: str, given: ClipLabels, keys: Set[str]) -> tuple[str, ClipLabels, int]:
    """The take that an entry such as "duet (person 2)" is for, the entry, and the person from 0."""
    found = _PERSON.fullmatch(name)
    if not found or name in keys:
        return name, given, 0
    source = _PERSON.sub(r"\1\3", given.source)
    return found[1] + (found[3] or ""), replace(given, source=source), int(found[2]) - 1


def _clips_for(
    project: Project, named: Mapping[str, ClipLabels], clip_id: int | None, progress: Progress
) -> dict[str, list[Clip]]:
    """The clips, read, that each of a file's names may mean."""
    clips = {clip.key: clip for clip in project.clips()}
    if clip_id is None:
        keys = candidates(named, {key: clip.path.as_posix() for key, clip in clips.items()})
    elif len(named) > 1:
        raise InputError(f"holds {len(named):,} clips, so it cannot all go into one")
    else:
        keys = {name: [key for key, clip in clips.items() if clip.id == clip_id] for name in named}
    read = import_preview.read_clips(
        project, (clips[k] for found in keys.values() for k in found), progress
    )
    return {name: [read[clips[key].id] for key in found] for name, found in keys.items()}


def _choose(given: ClipLabels, clips: Sequence[Clip], person: int) -> Clip:
    fitting = [
        c for c in clips if not c.duration_s or given.unit != "seconds" or given.fits(c.duration_s)
    ]
    if clips and not fitting:
        stated_s = max([given.duration_s or 0, *(span.end_s for span in given.spans)])
        raise InputError(
            f"{clips[0].key} lasts {clips[0].duration_s:.2f} s, but these labels are for {stated_s:.2f} s"
        )
    clip = import_preview.only(fitting)
    if person and (clip.kind != Kind.MOTION or (clip.frames and person >= clip.people)):
        raise InputError(f"{clip.key} has no person {person + 1}")
    return clip


def _on_frames(given: ClipLabels, clock: Clock | None, left_out: Counter[str]) -> list[Span]:
    """In seconds and within the clip. `left_out` counts, under what to tell, those that were not."""
    if not clock:
        if given.unit != "seconds":
            raise InputError(
                f"its times are in {given.unit}, and the clip cannot be read to convert them"
            )
        return list(given.spans)
    if given.unit == "percent":
        given = given.lasting(clock.duration_s)
    by_frame = given.unit == "frames"
    length = clock.frames if by_frame else clock.duration_s

    def exact_s(time: float) -> float:
        edge_s = clock.time_s(round(time) if by_frame else clock.edge(time))
        return edge_s if by_frame or abs(edge_s - time) <= _ROUNDING_S or time > length else time

    spans = []
    for span in given.spans:
        start_s, end_s = exact_s(span.start_s), exact_s(span.end_s)
        if start_s >= clock.duration_s:
            left_out["Left out {} that began after the clip's end"] += 1
            continue
        if span.end_s >= length + (1 if by_frame else 1 / clock.fps):
            left_out["Cut {} at the clip's end"] += 1
        if start_s >= end_s:  # shorter than the rounding
            end_s = clock.time_s(clock.edge(start_s) + 1)
        spans.append(
            span
            if (start_s, end_s) == (span.start_s, span.end_s)
            else replace(span, start_s=start_s, end_s=end_s)
        )
    return spans
