"""Importing labels into a project, and exporting them from it."""

from collections.abc import Mapping
from pathlib import Path

from locate_core.errors import InputError
from locate_core.project.backups import back_up
from locate_core.project.exchange import exporting, importing
from locate_core.project.exchange.exporting import Exported
from locate_core.project.exchange.import_preview import Preview
from locate_core.project.project import Project
from locate_core.project.store.edit import Edit
from locate_core.workflows.feedback import SILENT, Feedback


def preview_import(
    project: Project,
    path: Path,
    *,
    clip: str | None = None,
    author: str | None = None,
    read_as: Mapping[str, str] | None = None,
    feedback: Feedback = SILENT,
) -> Preview:
    """What importing `path` would do. `clip` is the key of the clip that a file of one is for."""
    clip_id = _clip_id(project, clip)
    return importing.preview(
        project, path, clip_id=clip_id, author=author, read_as=read_as, progress=feedback.track
    )


def apply_import(project: Project, preview: Preview, *, done: bool = False) -> Edit:
    """Back the project up, then import as one undo step."""
    back_up(project.path)
    return importing.apply(project, preview, done=done)


def export_labels(
    project: Project,
    path: Path,
    format_name: str | None = None,
    *,
    clip: str | None = None,
    author: str | None = None,
    overwrite: bool = False,
    feedback: Feedback = SILENT,
) -> Exported:
    """Write the project's labels or tracks: all, or those of one clip's key or one author."""
    return exporting.export(
        project,
        path,
        format_name,
        author=author,
        clip_id=_clip_id(project, clip),
        overwrite=overwrite,
        progress=feedback.track,
    )


def _clip_id(project: Project, key: str | None) -> int | None:
    if key is None:
        return None
    for clip in project.clips():
        if clip.key == key:
            return clip.id
    raise InputError(f"has no clip called {key!r}", project.path)
