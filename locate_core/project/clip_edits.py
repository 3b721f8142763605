"""Changes to a project's list of clips. The media files are never touched."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from locate_core.errors import InputError
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind, TakeFile, free_key
from locate_core.motion.rigs.mapping import RigMapping
from locate_core.project.project import Project
from locate_core.project.records import Clip, Proposal, State
from locate_core.project.store import reviews, subjects
from locate_core.project.store.edit import Edit, Row
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import tidy
from locate_core.project.store.scan_results import forget_removed
from locate_core.scan import scan

_Source = tuple[Path, str | None]  # a file, and which of its animations

MAX_NOTE_LENGTH = 100_000
_TIMED = ("labels", "verdicts", "moments")
_UNTIMED = ("tracks", "reviews", "finishes", "subject_names", "linked_media", "tags")


def add(project: Project, takes: Sequence[TakeFile]) -> list[int]:
    """The clip of each take, new or not. Opening a file is not an edit, so it is not undone."""
    sources = [(take.path.resolve(), take.animation) for take in takes]
    with project.editing("Add clips") as editor:
        rows = project.database.rows("clips")
        keys = {row["key"] for row in rows}
        ids = {_source(project, row): row["id"] for row in reversed(rows)}
        new: dict[_Source, Row] = {}
        for take, source in zip(takes, sources, strict=True):
            if source not in ids and source not in new:
                keys.add(key := free_key(take, keys))
                new[source] = {"key": key, "kind": take.kind, "animation": take.animation}
                new[source] |= project.media_paths.stored(source[0])
        ids |= zip(new, subjects.add_clips(project.database, len(new)), strict=True)
        editor.insert_all("clips", [{"id": ids[source], **row} for source, row in new.items()])
    return [ids[source] for source in sources]


def remove(project: Project, clip_ids: Sequence[int]) -> Edit:
    with project.editing("Remove clips") as editor:
        forget_removed(project.database)
        for table in (*_TIMED, *_UNTIMED):
            editor.discard(table, editor.where(table, "clip_id", clip_ids))
        editor.discard("clips", editor.get_all("clips", list(set(clip_ids))))
    return editor.edit


def set_state(
    project: Project,
    clip_ids: Sequence[int],
    state: State,
    pending: Sequence[Proposal] | None = None,
) -> Edit:
    """New and in review both clear the mark: the clip's labels decide which of the two it is.

    Done makes each subject reviewed for the classes that there are now, less those of its
    `pending` proposals: by default, the confident ones. A subject that has pending proposals and
    no label is reviewed for nothing. Any other state takes a done clip's reviews back.
    """
    marked = state in (State.DONE, State.FLAGGED)
    with project.editing(f"Mark {state}" if marked else "Reopen") as editor:
        rows = editor.get_all("clips", list(dict.fromkeys(clip_ids)))
        if state == State.DONE:
            _finish(project, editor, [row["id"] for row in rows], pending)
        else:
            _reopen(editor, rows)
        editor.update_all("clips", [(r, {"status": state.value if marked else None}) for r in rows])
    return editor.edit


def set_done(
    project: Project, clip_id: int, done: bool, pending: Sequence[Proposal] | None = None
) -> Edit:
    return set_state(project, [clip_id], State.DONE if done else State.IN_REVIEW, pending)


def _finish(
    project: Project, editor: Editor, clip_ids: Sequence[int], pending: Sequence[Proposal] | None
) -> None:
    if pending is None:
        pending = [p for clip_id in clip_ids for p in project.proposals(clip_id) if p.confident]
    unsettled = defaultdict(set)
    for proposal in pending:
        unsettled[proposal.subject_id].add(proposal.class_id)
    finished = [s for i in clip_ids for s in subjects.people_and_scenes(project.database, i)]
    actor_ids = [row["id"] for row in editor.where("tracks", "clip_id", clip_ids)]
    classes = reviews.all_classes(project.database)
    reviewed = {
        subject_id: classes - unsettled[subject_id]
        for subject_id in (*(subject.id for subject in finished), *actor_ids)
        if not unsettled[subject_id] or project.labels_of(subject_id)
    }
    reviews.extend(editor, reviewed, done=True)
    sign_finished(editor, {subject.id: subject.clip_id for subject in finished}, editor.author)


def sign_finished(editor: Editor, clip_ids: Mapping[int, int], author: str) -> None:
    """Record who marked subjects done. `clip_ids` gives each subject's clip."""
    rows = editor.where("finishes", "clip_id", clip_ids.values())
    signed = {row["subject_id"] for row in rows if row["author"] == author}
    editor.insert_all(
        "finishes",
        [
            {"clip_id": clip_id, "subject_id": subject_id, "author": author}
            for subject_id, clip_id in clip_ids.items()
            if subject_id not in signed
        ],
    )


def _reopen(editor: Editor, clips: Sequence[Row]) -> None:
    ids = [row["id"] for row in clips if row["status"] == State.DONE]
    editor.delete("reviews", editor.where("reviews", "clip_id", ids))
    signed = editor.where("finishes", "clip_id", ids)
    editor.delete("finishes", [row for row in signed if row["author"] == editor.author])


def mark_reviewed(project: Project, subject_ids: Sequence[int], class_ids: Sequence[int]) -> Edit:
    """Say that these subjects are labelled in full for these classes too."""
    with project.editing("Mark reviewed") as editor:
        editor.get_all("classes", class_ids)
        reviews.extend(editor, dict.fromkeys(subject_ids, frozenset(class_ids)), done=False)
    return editor.edit


def rename_subject(project: Project, subject_id: int, name: str) -> Edit:
    """Name a person, an actor or a scene. A blank name gives back its number."""
    with project.editing("Rename") as editor:
        clip_id = subjects.clip_of(project.database, subject_id)
        editor.delete("subject_names", editor.where("subject_names", "subject_id", [subject_id]))
        if name.strip():
            name = tidy(name, "subject")
            editor.insert("subject_names", clip_id=clip_id, subject_id=subject_id, name=name)
    return editor.edit


def set_note(project: Project, clip_id: int, note: str) -> Edit:
    if len(note) > MAX_NOTE_LENGTH:
        raise InputError(f"A note holds at most {MAX_NOTE_LENGTH:,} characters")
    with project.editing("Change note") as editor:
        editor.update("clips", clip_id, note=note)
    return editor.edit


def set_options(project: Project, by_clip: Mapping[int, ReadOptions]) -> Edit:
    """Store each clip's frame rate and up axis. The rate overrides one that the file states.

    A changed rate keeps each label on the frames that it was drawn over. The options' mappings are
    not the clip's to keep: see `save_mapping`.
    """
    with project.editing("Change how the clip is read") as editor:
        for clip_id, options in by_clip.items():
            if not (clip := project.clip(clip_id)):
                raise editor.conflict()
            editor.update("clips", clip_id, source_fps=options.fps, up=options.up)
            if clip.options.fps != options.fps:
                _change_rate(editor, clip, options.fps)
    return editor.edit


def _change_rate(editor: Editor, clip: Clip, given_fps: float | None) -> None:
    timed = {t: editor.database.rows(t, "clip_id = ? AND end_s NOT NULL", clip.id) for t in _TIMED}
    if not any(timed.values()) or (clip.kind == Kind.VIDEO and not clip.lacks_rate):
        return  # A movie times each of its own frames.
    old_fps, fps = _rate(clip, clip.options.fps), _rate(clip, given_fps)
    if not (old_fps and fps) or old_fps == fps:
        return

    def times(row: Row) -> Row:
        first, end = round(row["start_s"] * old_fps), round(row["end_s"] * old_fps)
        if row["start_s"] < row["end_s"]:
            end = max(first + 1, end)
        return {"start_s": first / fps, "end_s": end / fps}

    for table, rows in timed.items():
        editor.update_all(table, [(row, times(row)) for row in rows])


def _rate(clip: Clip, given_fps: float | None) -> float:
    """The rate that the clip is read at, or 0 if it cannot be read."""
    if given_fps:
        return given_fps
    if clip.options.fps is None and clip.fps and not clip.needs_reading():
        return clip.fps
    return scan(clip.path, replace(clip.options, fps=None))[0].fps


def save_mapping(project: Project, mapping: RigMapping) -> Edit:
    """From now on every clip of that rig is read with it."""
    with project.editing("Map rig") as editor:
        if known := editor.where("mappings", "rig", [mapping.rig]):
            editor.update("mappings", known[0]["id"], json=mapping.to_json())
        else:
            editor.insert("mappings", rig=mapping.rig, json=mapping.to_json())
    return editor.edit


def accept_change(project: Project, clip_ids: Sequence[int]) -> Edit:
    """Say that the labels still hold for files that have changed under them."""
    with project.editing("Accept changed file") as editor:
        now = {row["id"]: row["content"] for row in editor.where("scans", "id", clip_ids)}
        rows = editor.where("originals", "id", (i for i, content in now.items() if content))
        editor.update_all("originals", [(row, {"content": now[row["id"]]}) for row in rows])
    return editor.edit


def relink(project: Project, paths: Mapping[int, Path]) -> Edit:
    """Point clips at their files' new places. One that holds something else is flagged once read."""
    with project.editing("Find moved files") as editor:
        rows = editor.get_all("clips", list(paths))
        editor.update_all("clips", [(r, project.media_paths.stored(paths[r["id"]])) for r in rows])
        came_from = {row["id"]: row["path"] for row in rows}
        owners: dict[_Source, Row] = {}
        for row in project.database.rows("clips"):
            owner = owners.setdefault(_source(project, row), row)
            if came_from.get(owner["id"]) != came_from.get(row["id"]):
                _drop_double(project, editor, row if owner["id"] in paths else owner)
    return editor.edit


def _drop_double(project: Project, editor: Editor, row: Row) -> None:
    """Opening the moved folder will have added its files anew. Those clips give way, if unused."""
    clip = project.clip(row["id"])
    assert clip
    if clip.state != State.NEW or clip.note or editor.where("moments", "clip_id", [clip.id]):
        raise InputError(f"already belongs to the clip “{clip.key}”", clip.path)
    for table in _UNTIMED:
        editor.discard(table, editor.where(table, "clip_id", [clip.id]))
    editor.discard("clips", [row])


def _source(project: Project, row: Row) -> _Source:
    return project.media_paths.find(row["path"], row["relative"]), row["animation"]
