"""Changes to a project's list of clips. The media files are never touched."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from locate_core.errors import InputError
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import TakeFile, free_key
from locate_core.motion.rigs.mapping import RigMapping
from locate_core.project.project import Project
from locate_core.project.records import State
from locate_core.project.store.edit import Edit, Row
from locate_core.project.store.editor import Editor
from locate_core.project.store.scan_results import forget_removed

MAX_NOTE_LENGTH = 100_000
_TIMED = ("labels", "verdicts", "moments")


def add(project: Project, takes: Sequence[TakeFile]) -> list[int]:
    """The clip of each take, new or not. Opening a file is not an edit, so it is not undone."""
    paths = [take.path.resolve() for take in takes]
    with project.editing("Add clips") as editor:
        rows = project.database.rows("clips")
        keys = {row["key"] for row in rows}
        ids = {_path(project, row): row["id"] for row in reversed(rows)}
        new: dict[Path, Row] = {}
        for take, path in zip(takes, paths, strict=True):
            if path not in ids and path not in new:
                keys.add(key := free_key(take, keys))
                new[path] = {"key": key, "kind": take.kind, **project.media_paths.stored(path)}
        ids |= zip(new, editor.insert_all("clips", list(new.values())), strict=True)
    return [ids[path] for path in paths]


def add_person(project: Project, clip_id: int, person: int) -> Edit:
    """Give another of a file's people, counted from 0, a clip of their own."""
    with project.editing("Add a clip for another person") as editor:
        row, rows = editor.get("clips", clip_id), project.database.rows("clips")
        same = [other for other in rows if _path(project, other) == _path(project, row)]
        if any(other["person"] == person for other in same):
            raise InputError(f"Person {person + 1} already has a clip")
        keys, key = {other["key"] for other in rows}, f"{same[0]['key']} (person {person + 1})"
        while key in keys:
            key += "+"
        shared = {name: row[name] for name in ("kind", "path", "relative", "source_fps", "up")}
        editor.insert("clips", key=key, person=person, **shared)
    return editor.edit


def remove(project: Project, clip_ids: Sequence[int]) -> Edit:
    with project.editing("Remove clips") as editor:
        forget_removed(project.database)
        for table in (*_TIMED, "tracks", "tube_verdicts", "finishes"):
            editor.discard(table, editor.where(table, "clip_id", clip_ids))
        editor.discard("clips", editor.get_all("clips", list(set(clip_ids))))
    return editor.edit


def set_state(project: Project, clip_ids: Sequence[int], state: State) -> Edit:
    """New and in review both clear the mark: the clip's labels decide which of the two it is."""
    marked = state in (State.DONE, State.FLAGGED)
    with project.editing(f"Mark {state}" if marked else "Reopen") as editor:
        mark(editor, clip_ids, state.value if marked else None, editor.author)
    return editor.edit


def set_done(project: Project, clip_id: int, done: bool) -> Edit:
    return set_state(project, [clip_id], State.DONE if done else State.IN_REVIEW)


def mark(editor: Editor, clip_ids: Sequence[int], status: str | None, author: str) -> None:
    ids = list(dict.fromkeys(clip_ids))
    editor.update_all("clips", [(row, {"status": status}) for row in editor.get_all("clips", ids)])
    own = [row for row in editor.where("finishes", "clip_id", ids) if row["author"] == author]
    if status == State.DONE:
        signed = {row["clip_id"] for row in own}
        rows = [{"clip_id": clip_id, "author": author} for clip_id in ids if clip_id not in signed]
        editor.insert_all("finishes", rows)
    else:
        editor.delete("finishes", own)


def set_note(project: Project, clip_id: int, note: str) -> Edit:
    if len(note) > MAX_NOTE_LENGTH:
        raise InputError(f"A note holds at most {MAX_NOTE_LENGTH:,} characters")
    with project.editing("Change note") as editor:
        editor.update("clips", clip_id, note=note)
    return editor.edit


def set_options(project: Project, by_clip: Mapping[int, ReadOptions]) -> Edit:
    """A corrected frame rate keeps each label on the frames that it was drawn over.

    The options' mappings are not the clip's to keep: see `save_mapping`.
    """
    with project.editing("Change how the clip is read") as editor:
        rows = editor.get_all("clips", list(by_clip))
        for row, options in zip(rows, by_clip.values(), strict=True):
            values = {"source_fps": options.fps, "up": options.up, "person": options.person}
            editor.update_all("clips", [(row, values)])
            old_fps = row["source_fps"]
            if old_fps and options.fps and old_fps != options.fps:
                _change_rate(editor, row["id"], old_fps, options.fps)
    return editor.edit


def _change_rate(editor: Editor, clip_id: int, old_fps: float, fps: float) -> None:
    def times(row: Row) -> Row:
        first = round(row["start_s"] * old_fps)
        return {
            "start_s": first / fps,
            "end_s": max(first + 1, round(row["end_s"] * old_fps)) / fps,
        }

    if editor.database.value("SELECT frames AND NOT borrows_rate FROM scans WHERE id = ?", clip_id):
        return  # The file states its own rate, so the option changes nothing.
    for table in _TIMED:
        rows = editor.where(table, "clip_id", [clip_id])
        editor.update_all(table, [(row, times(row)) for row in rows])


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
        owners: dict[tuple[Path, int], Row] = {}
        for row in project.database.rows("clips"):
            owner = owners.setdefault((_path(project, row), row["person"]), row)
            if owner is not row and {owner["id"], row["id"]} & paths.keys():
                _drop_double(project, editor, row if owner["id"] in paths else owner)
    return editor.edit


def _drop_double(project: Project, editor: Editor, row: Row) -> None:
    """Opening the moved folder will have added its files anew. Those clips give way, if unused."""
    clip = project.clip(row["id"])
    assert clip
    if clip.state != State.NEW or clip.note or editor.where("moments", "clip_id", [clip.id]):
        raise InputError(f"already belongs to the clip “{clip.key}”", clip.path)
    editor.discard("finishes", editor.where("finishes", "clip_id", [clip.id]))
    editor.discard("clips", [row])


def _path(project: Project, row: Row) -> Path:
    return project.media_paths.find(row["path"], row["relative"])
