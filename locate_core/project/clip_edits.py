"""Changes to a project's list of clips. The media files are never touched."""

from collections.abc import Mapping, Sequence

from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import TakeFile, free_key
from locate_core.project.database import Edit
from locate_core.project.project import Project


def add(project: Project, takes: Sequence[TakeFile]) -> list[int]:
    """The clip of each take, new or not. Opening a file is not an edit, so it is not undone."""
    paths = [project.stored_path(take.path) for take in takes]
    with project.database.editing("Add clips") as editor:
        rows = project.database.query("SELECT id, key, path FROM clips")
        ids, keys = {row["path"]: row["id"] for row in rows}, {row["key"] for row in rows}
        for take, path in zip(takes, paths, strict=True):
            if path not in ids:
                keys.add(key := free_key(take, keys))
                ids[path] = editor.insert("clips", key=key, path=path)
    return [ids[path] for path in paths]


def remove(project: Project, clip_ids: Sequence[int]) -> Edit:
    with project.database.editing("Remove clips") as editor:
        for clip_id in clip_ids:
            for table in ("labels", "verdicts"):
                for row_id in editor.ids(table, "clip_id", clip_id):
                    editor.delete(table, row_id)
            editor.delete("clips", clip_id)
    return editor.edit


def set_done(project: Project, clip_id: int, done: bool) -> Edit:
    with project.database.editing("Mark done" if done else "Mark not done") as editor:
        editor.update("clips", clip_id, done=int(done))
    return editor.edit


def set_options(project: Project, by_clip: Mapping[int, ReadOptions]) -> Edit:
    """A corrected frame rate keeps each label on the frames that it was drawn over."""
    with project.database.editing("Change how the clip is read") as editor:
        for clip_id, options in by_clip.items():
            old_fps = editor.get("clips", clip_id)["source_fps"]
            editor.update("clips", clip_id, source_fps=options.fps, up=options.up)
            if not old_fps or not options.fps or old_fps == options.fps:
                continue
            for table in ("labels", "verdicts"):
                for row_id in editor.ids(table, "clip_id", clip_id):
                    row = editor.get(table, row_id)
                    times = {
                        end: round(row[end] * old_fps) / options.fps for end in ("start_s", "end_s")
                    }
                    editor.update(table, row_id, **times)
    return editor.edit
