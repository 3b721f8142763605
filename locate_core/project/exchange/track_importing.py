"""Previewing a file of tracks, which holds one video's."""

import re
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.formats import beginning
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels
from locate_core.labels.track_formats import read_tracks
from locate_core.motion.library import Kind
from locate_core.project.exchange import file_versions, import_preview
from locate_core.project.exchange.import_preview import ClipImport, NewLabel, Preview, Progress
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import new_version
from locate_core.project.store.tubes import pack, video_info

_MOT_ROW = re.compile(r'^(?:"?-?[0-9.]+"?[,;\t ]+){5}"?[0-9]', re.MULTILINE)


def recognises(path: Path) -> bool:
    if path.is_dir():
        return False
    start, suffix = beginning(path), path.suffix.lower()
    if start.startswith("<"):
        return "<annotations" in start
    return suffix == ".zip" or (suffix in (".txt", ".csv") and bool(_MOT_ROW.search(start)))


def preview(
    project: Project, path: Path, clip_id: int | None, author: str | None, progress: Progress
) -> Preview:
    videos = [clip for clip in project.clips() if clip.kind == Kind.VIDEO]
    chosen = (
        _video_for(path, videos)
        if clip_id is None
        else next((c for c in videos if c.id == clip_id), None)
    )
    if not chosen:
        raise InputError("holds tracks, and only a video has those")
    clip = import_preview.read_clips(project, [chosen], progress)[chosen.id]
    found = read_tracks(path, video_info(clip, project.clock(clip.id)))
    source: Row = {"imported_from": file_versions.file_name(path)}
    tracks = {
        key: {"boxes": pack(track), "version": new_version(), "lineage": new_version(), **source}
        for key, track in enumerate(found.tracks)
    }
    labels = [
        NewLabel.of(span, track=key, **source)
        for key, track in enumerate(found.tracks)
        for span in track.actions
    ]
    entry = ClipImport(path.name, clip, labels, tracks)
    return file_versions.preview_of(project, path, [entry], author, {}, found.notes)


def _video_for(path: Path, videos: list[Clip]) -> Clip | None:
    """The one that the file is named after, or lies with as MOT's do, or names as CVAT's do."""
    if len(videos) < 2:
        return next(iter(videos), None)
    here, by_key = path.resolve(), {clip.key: clip for clip in videos}
    names = [f"{here.parent.name}/{here.stem}", here.stem]
    names += [f"{here.parent.parent.name}/img1", here.parent.parent.name] * (here.stem == "gt")
    names[:0] = re.findall(r"<(?:name|source)>([^<]+)<", beginning(path).partition("<labels>")[0])
    paths = {key: clip.path.as_posix() for key, clip in by_key.items()}
    for keys in candidates(dict.fromkeys(names, ClipLabels([])), paths).values():
        if len(keys) == 1:
            return by_key[keys[0]]
    raise InputError(
        "does not say which video it is for; name it after one, or choose one (--clip)"
    )
