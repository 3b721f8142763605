"""Previewing files of tracks, each of which holds one video's."""

import re
from collections.abc import Sequence
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.formats import beginning
from locate_core.labels.formats.documents import SpanCollector
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels
from locate_core.labels.track_formats import read_tracks
from locate_core.motion.library import Kind
from locate_core.project.exchange import file_scheme, file_versions, import_preview
from locate_core.project.exchange.import_preview import ClipImport, NewLabel, Preview, Progress
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import new_version
from locate_core.project.store.tubes import pack, video_info


def preview(
    project: Project,
    path: Path,
    files: Sequence[Path],
    clip_id: int | None,
    author: str | None,
    progress: Progress,
) -> Preview:
    """`files` are `path` itself, or those in that folder or zip."""
    videos = [c for c in project.clips() if c.kind == Kind.VIDEO and clip_id in (None, c.id)]
    source: Row = {"imported_from": file_versions.file_name(path)}
    entries, unmatched, notes = [], {}, list[str]()
    collector, rules = SpanCollector(), file_scheme.Rules(project)
    for file in files:
        try:
            chosen = _video_for(file, videos, path.stem if len(files) == 1 else None)
            clip = import_preview.read_clips(project, [chosen], progress)[chosen.id]
            found = read_tracks(file, video_info(clip, project.clock(clip.id)))
        except InputError as error:
            if len(files) == 1:
                raise InputError(error.cause) from error
            unmatched[f"{file.parent.name}/{file.name}"] = error.cause
            continue
        tracks = {
            key: {
                "boxes": pack(track),
                "version": new_version(),
                "lineage": new_version(),
                **source,
            }
            for key, track in enumerate(found.tracks)
        }
        labels = [
            NewLabel.of(action, track=key, **source)
            for key, details in found.details.items()
            for action in rules.allowed(file.name, details.actions, collector)
        ]
        names = {key: details.name for key, details in found.details.items() if details.name}
        entries.append(ClipImport(file.name, clip, labels, tracks, track_names=names))
        notes += found.notes
    notes += collector.notes()
    result = file_versions.preview_of(project, path, entries, author, unmatched, notes)
    return file_scheme.with_scheme(project, result)


def _video_for(path: Path, videos: list[Clip], given_as: str | None) -> Clip:
    """The one that the file is named after, or lies with as MOT's do, or names as CVAT's do."""
    if not videos:
        raise InputError("holds tracks, and only a video has those")
    if len(videos) == 1 and given_as:
        return videos[0]
    here, by_key = path.resolve(), {clip.key: clip for clip in videos}
    names = [f"{here.parent.name}/{here.stem}", here.stem]
    names += (
        [f"{here.parent.parent.name}/img1", here.parent.parent.name] if here.stem == "gt" else []
    )
    names += filter(None, [given_as, here.parent.name])
    names[:0] = re.findall(r"<(?:name|source)>([^<]+)<", beginning(path).partition("<labels>")[0])
    paths = {key: clip.path.as_posix() for key, clip in by_key.items()}
    for keys in candidates(dict.fromkeys(names, ClipLabels([])), paths).values():
        if len(keys) == 1:
            return by_key[keys[0]]
    raise InputError(
        "does not say which video it is for; name it after one, or choose one (--clip)"
    )
