"""Linking a clip with other recordings of its event, which then share its playhead and labels."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from locate_core.errors import InputError
from locate_core.motion.formats import READERS
from locate_core.project import clip_edits
from locate_core.project.project import Project
from locate_core.project.records import Clip, State
from locate_core.project.store.edit import Edit
from locate_core.video.paths import MOVIE_SUFFIXES, SOUND_SUFFIXES

# Label files share their endings with some formats of motion.
_PLAYABLE = {*READERS, *MOVIE_SUFFIXES, *SOUND_SUFFIXES} - {".txt", ".csv", ".json"}
_VIEW = re.compile(
    r"[ _.-]+(cam(era)?|view|mic|audio|sound|video|mocap|front|back|side|left|right|top)[ _-]?\w{,2}$"
)


def kind_of(path: Path) -> Literal["motion", "video", "sound"]:
    suffix = path.suffix.lower()
    return "sound" if suffix in SOUND_SUFFIXES else "motion" if suffix in READERS else "video"


def add(project: Project, clip_id: int, path: Path, offset_s: float = 0.0) -> Edit:
    """`offset_s` is where on the clip's clock the recording starts.

    If it is a clip itself, with no work in it, that clip goes, so that the event has one set of labels.
    """
    with project.editing("Link recording") as editor:
        if not (clip := project.clip(clip_id)):
            raise editor.conflict()
        if not path.exists():
            raise InputError("no such file", path)
        if not (
            path.is_dir() or path.suffix.lower() in (*READERS, *MOVIE_SUFFIXES, *SOUND_SUFFIXES)
        ):
            raise InputError("is not a take, a video or a sound file", path)
        if path.resolve() in (clip.path, *(link.path for link in project.links(clip_id))):
            raise InputError("is already one of this clip's recordings", path)
        row = {"clip_id": clip_id, "kind": kind_of(path), "offset_s": _checked(offset_s)}
        editor.insert("linked_media", **row, **project.media_paths.stored(path))
        for other in project.clips():
            unused = other.state == State.NEW and not other.note
            if (
                other.path == path.resolve()
                and unused
                and not editor.where("moments", "clip_id", [other.id])
            ):
                editor.edit.changes += clip_edits.remove(project, [other.id]).changes
    return editor.edit


def set_offset(project: Project, link_id: int, offset_s: float) -> Edit:
    with project.editing("Change offset") as editor:
        editor.update("linked_media", link_id, offset_s=_checked(offset_s))
    return editor.edit


def remove(project: Project, link_id: int) -> Edit:
    with project.editing("Unlink recording") as editor:
        editor.delete("linked_media", [editor.get("linked_media", link_id)])
    return editor.edit


def offers(project: Project, clip: Clip) -> list[Path]:
    """Files beside the clip, and other clips, that are named as it is but for the camera.

    Two takes are never offered for each other, nor two videos of just the same name.
    """
    beside: list[Path] = []
    with suppress(OSError):
        beside = sorted(
            path for path in clip.path.parent.iterdir() if path.suffix.lower() in _PLAYABLE
        )
    event, kind = _event(clip.path), kind_of(clip.path)
    sql = "SELECT path, relative FROM clips WHERE instr(lower(key), ?)"
    others = (project.media_paths.find(*row) for row in project.database.query(sql, event))
    linked = {clip.path, *(link.path for link in project.links(clip.id))}
    return [
        path
        for path in dict.fromkeys([*beside, *others])
        if path not in linked
        and _event(path) == event
        and (kind_of(path) != kind or (kind == "video" and path.stem != clip.path.stem))
    ]


def _event(path: Path) -> str:
    return _VIEW.sub("", path.stem.casefold())


def _checked(offset_s: float) -> float:
    if not math.isfinite(offset_s):
        raise InputError("An offset is a number of seconds")
    return offset_s
