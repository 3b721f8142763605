"""Bringing labels in: a preview, which changes nobody's work and may run on a thread, then one edit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.labels.clock import Clock
from locate_core.labels.formats import read_any
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels, Span
from locate_core.project import clip_edits
from locate_core.project.exchange import import_preview, merging, track_importing
from locate_core.project.exchange.import_preview import ClipImport, NewLabel, Preview, Progress
from locate_core.project.project import SUFFIX, Project
from locate_core.project.records import Clip, State
from locate_core.project.store.edit import Edit
from locate_core.text import counted

_ROUNDING_S = 0.000_51  # A time this near a frame's edge is that edge, as a file rounded it.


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
    nobody; by default, the file's name stands in.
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
    offered = _clips_for(project, wanted, clip_id, progress)
    several_subsets = any(clip.subset != "training" for clip in wanted.values())
    matched, unmatched, outside = [], {}, Counter[str]()
    for name, given in wanted.items():
        try:
            clip = _choose(given, offered[name])
            spans = _on_frames(given, project.clock(clip.id), outside)
        except InputError as error:
            unmatched[name] = error.cause
            continue
        new = [NewLabel(s, None, labels.model, s.score if labels.model else None) for s in spans]
        subset = given.subset if several_subsets else None
        complete = given.labelled_s == float("inf")
        matched.append(ClipImport(name, clip, new, subset=subset, complete=complete))
    notes = [*labels.notes, *(say.format(counted(n, "span")) for say, n in outside.items())]
    if labels.model:
        notes.append("These are a model's results. They become labels, recorded as model-made")
    if unread := [a.clip.key for a in matched if a.clip.duration_s is None]:
        notes.append(
            f"Times were not checked in {counted(len(unread), 'unreadable clip')}, such as {unread[0]}"
        )
    matched = import_preview.new_part(project, matched)
    classes = import_preview.new_class_names(project, matched)
    author = author or labels.model or path.resolve().name
    return Preview(path, matched, unmatched, classes, notes, author, labels.terms)


def apply(project: Project, preview: Preview, *, done: bool = False) -> Edit:
    """With `done`, clips that the file gives as labelled in full are marked done."""
    with project.editing(f"Import {preview.path.name}") as editor:
        editor.get_all("clips", [arrival.clip.id for arrival in preview.matched])
        if preview.besides:
            preview.besides(project, editor)
        # Another window may have added some of it since the preview.
        import_preview.add(
            editor, import_preview.new_part(project, preview.matched), preview.author
        )
        subsets = ({"id": a.clip.id, "subset": a.subset} for a in preview.matched if a.subset)
        import_preview.add_absent(editor, "subsets", subsets, "id")
        if preview.matched:
            import_preview.add_absent(editor, "terms", ({"text": t} for t in preview.terms), "text")
        if done:
            complete = [
                a.clip.id for a in preview.matched if a.complete and a.clip.state != State.FLAGGED
            ]
            clip_edits.mark(editor, complete, State.DONE.value, preview.author)
    return editor.edit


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


def _choose(given: ClipLabels, clips: Sequence[Clip]) -> Clip:
    fitting = [
        c for c in clips if not c.duration_s or given.unit != "seconds" or given.fits(c.duration_s)
    ]
    if clips and not fitting:
        stated_s = max([given.duration_s or 0, *(span.end_s for span in given.spans)])
        raise InputError(
            f"{clips[0].key} lasts {clips[0].duration_s:.2f} s, but these labels are for {stated_s:.2f} s"
        )
    return import_preview.only(fitting)


def _on_frames(given: ClipLabels, clock: Clock | None, outside: Counter[str]) -> list[Span]:
    """In seconds and within the clip. `outside` counts, under what to tell, those that were not."""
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
            outside["Left out {} that began after the clip's end"] += 1
            continue
        if span.end_s >= length + (1 if by_frame else 1 / clock.fps):
            outside["Cut {} at the clip's end"] += 1
        if start_s >= end_s:  # shorter than the rounding
            end_s = clock.time_s(clock.edge(start_s) + 1)
        spans.append(
            span
            if (start_s, end_s) == (span.start_s, span.end_s)
            else replace(span, start_s=start_s, end_s=end_s)
        )
    return spans
