"""A project's tags, watched folders and character."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.project.store.edit import Edit
from locate_core.project.store.names import tidy

FAVOURITE = "favourite"  # a tag like any other, with a key and a filter of its own
_CHARACTER = {"path": "character", "relative": "character_relative"}  # the settings that hold it


def tags(project: Project) -> dict[int, list[str]]:
    """By clip id, for the clips that have any."""
    found = defaultdict(list)
    for clip_id, name in project.database.query("SELECT clip_id, name FROM tags ORDER BY id"):
        found[clip_id].append(name)
    return dict(found)


def toggle_tag(project: Project, clip_ids: Sequence[int], name: str) -> Edit:
    """Give the clips a tag or, if they all have it, take it off. Letter case makes no new tag."""
    name = tidy(name, "tag")
    with project.editing("Change tags") as editor:
        rows = [r for r in project.database.rows("tags") if r["name"].casefold() == name.casefold()]
        wanted = {row["id"] for row in editor.get_all("clips", list(set(clip_ids)))}
        if lacking := sorted(wanted - {row["clip_id"] for row in rows}):
            spelling = rows[0]["name"] if rows else name
            editor.insert_all(
                "tags", [{"clip_id": clip_id, "name": spelling} for clip_id in lacking]
            )
        else:
            editor.delete("tags", [row for row in rows if row["clip_id"] in wanted])
    return editor.edit


def watched_folders(project: Project) -> dict[int, Path]:
    rows = project.database.rows("watched_folders")
    return {row["id"]: project.media_paths.find(row["path"], row["relative"]) for row in rows}


def watch(project: Project, folder: Path) -> Edit:
    if not folder.is_dir():
        raise InputError("not a folder", folder)
    with project.editing("Watch folder") as editor:
        if folder.resolve() not in watched_folders(project).values():
            editor.insert("watched_folders", **project.media_paths.stored(folder))
    return editor.edit


def unwatch(project: Project, folder_id: int) -> Edit:
    """Its clips stay."""
    with project.editing("Stop watching folder") as editor:
        editor.delete("watched_folders", [editor.get("watched_folders", folder_id)])
    return editor.edit


def character_path(project: Project) -> Path | None:
    """The rigged file that takes play and are exported on."""
    path, relative = map(project.setting, _CHARACTER.values())
    known = isinstance(path, str | bytes) and isinstance(relative, str | bytes)
    return (
        project.media_paths.find(path, relative)
        if known and "\0" not in os.fsdecode(path)
        else None
    )


def set_character(project: Project, path: Path | None) -> None:
    """It is a setting, like the model, and so is not undone."""
    stored = project.media_paths.stored(path) if path else {}
    with project.database.transaction():
        for part, setting in _CHARACTER.items():
            project.set_setting(setting, stored.get(part))
