"""Keeping a project in step with its watched folders."""

import json
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from locate_core.files import walk
from locate_core.motion.library import each_animation, find_takes
from locate_core.project import clip_edits, library_edits
from locate_core.project.project import Project
from locate_core.project.records import Clip, State

SETTLING_S = 2.0  # A file that is newer may still be being copied.
_SEEN = "watched_files"  # the setting that holds the files' stamps, by folder id


class Changes(NamedTuple):
    added: int = 0
    changed: int = 0  # of clips that are to be read again: those whose files are gone too
    removed: int = 0


def sync_watched(project: Project) -> Changes:
    """Add the files that are new since the last call, and drop the clips of those that are gone.

    A clip that anyone has worked on stays, as missing. One that the user removed stays removed.
    Nothing is done about a folder that is not there, since its drive may only be unplugged.
    """
    before = _seen(project)
    folders = library_edits.watched_folders(project)
    seen, added, changed, removed = {}, 0, 0, 0
    for folder_id, folder in folders.items():
        old = before.get(str(folder_id), [])
        stamps = _stamps(folder) if folder.is_dir() else None
        seen[str(folder_id)] = old if stamps is None else sorted(stamps.values())
        if stamps is None or seen[str(folder_id)] == old:
            continue
        clips = [clip for clip in project.clips() if clip.path.is_relative_to(folder)]
        fresh = set(stamps.values()) - set(old)
        added += _add(project, folder, {path for path in stamps if stamps[path] in fresh})
        unused = _unused(project, [clip for clip in clips if not clip.path.exists()])
        if unused:
            clip_edits.remove(project, unused)
        removed += len(unused)
        changed += sum(bool(c.stamp) and c.id not in unused and c.needs_reading() for c in clips)
    if seen != before:
        project.set_setting(_SEEN, json.dumps(seen))
    return Changes(added, changed, removed)


def _seen(project: Project) -> dict[str, list[int]]:
    with suppress(ValueError, TypeError, AttributeError):  # It is only a cache.
        return {
            key: list(map(int, stamps))
            for key, stamps in json.loads(project.setting(_SEEN)).items()
        }
    return {}


def _stamps(folder: Path) -> dict[Path, int]:
    """For each file that has settled, a number that changes with its name, size or time."""
    stamps, now_s = {}, time.time()
    for _, files in walk(folder):
        for path in files:
            with suppress(OSError):
                status = path.stat()
                if not 0 <= now_s - status.st_mtime < SETTLING_S and ".locate" not in path.name:
                    facts = str(path.relative_to(folder)), status.st_size, status.st_mtime_ns
                    stamps[path] = zlib.crc32(ascii(facts).encode())
    return stamps


def _add(project: Project, folder: Path, files: set[Path]) -> int:
    """The takes and videos among `files`. Gives how many are new to the project."""
    if not files:
        return 0
    places = files | {path.parent for path in files}  # A folder of images is one video.
    takes = each_animation(t for t in find_takes([folder], videos=True) if t.path in places)
    known = {clip.id for clip in project.clips()}
    return len(set(clip_edits.add(project, takes)) - known) if takes else 0


def _unused(project: Project, clips: list[Clip]) -> list[int]:
    """The ids of those that hold nothing of anyone's."""
    tables = ("tags", "moments", "subject_names", "linked_media")
    sql = " UNION ".join(f"SELECT clip_id FROM {table}" for table in tables)
    used = {clip_id for (clip_id,) in project.database.query(sql)}
    return [c.id for c in clips if c.state == State.NEW and not c.note and c.id not in used]
