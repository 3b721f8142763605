"""Exporting a project's moments as named clips."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from locate_core.errors import InputError
from locate_core.motion.export import CLIP_WRITERS, Cut, ExportOptions, export_cuts
from locate_core.motion.export.events import Event, events_path
from locate_core.motion.formats import read_motion
from locate_core.motion.library import Kind
from locate_core.project import library_edits
from locate_core.project.project import Project
from locate_core.project.records import Moment, Person
from locate_core.workflows.feedback import SILENT, Feedback

NAME_FIELDS = ("take", "label", "query", "start", "end", "n")
_MAX_NAME = 120


class Shot(NamedTuple):
    """A moment to export, and what the user said of it alone."""

    moment: Moment
    loop: bool = False
    name: str = ""  # in place of the settings' pattern


@dataclass(frozen=True)
class ExportSettings:
    """How moments are written. It holds only plain values, so that a preset can be stored."""

    suffix: str = ".fbx"
    fps: float = 0.0  # 0 for each take's own
    travel: str = "body"  # "body", "root" or "none"
    origin: bool = False
    mirror: bool = False
    events: bool = False
    one_file: bool = False
    pattern: str = "{take}_{start}-{end}"

    def in_one_file(self, cuts: Sequence[Cut]) -> bool:
        return self.one_file and self.suffix in CLIP_WRITERS and len(cuts) > 1

    def options(self, moment: Moment, character: Path | None, loop: bool) -> ExportOptions:
        has_skeleton = self.suffix != ".npz"
        return ExportOptions(
            moment.start_s,
            moment.end_s,
            self.fps or None,
            self.mirror,
            in_place=self.travel == "none",
            loop=loop,
            origin=self.origin,
            root_motion=self.travel == "root" and has_skeleton,
            character=character if has_skeleton else None,
            events=self.events,
        )


PRESETS = {
    "As captured": ExportSettings(".bvh"),
    "Unity": ExportSettings(".fbx", 30.0, "root", True, events=True, pattern="{label}_{n}"),
    "Unreal": ExportSettings(".fbx", 30.0, "root", True, events=True, pattern="A_{label}_{n}"),
    "Godot": ExportSettings(".glb", 30.0, "root", True, one_file=True, pattern="{label}_{n}"),
    "Blender": ExportSettings(".glb", 24.0, "body", True, one_file=True, pattern="{label}_{n}"),
}


def cuts_for(
    project: Project,
    shots: Sequence[Shot],
    settings: ExportSettings,
    query: str = "",
) -> list[Cut]:
    """A cut of each moment on the project's character, under a name that no other has."""
    character, names = (
        library_edits.character_path(project),
        {c.id: c.name for c in project.classes()},
    )
    cuts, taken = [], set[str]()
    for number, (moment, loop, own_name) in enumerate(shots, 1):
        clip, subject = project.clip(moment.clip_id), project.subject(moment.subject_id)
        if not clip or clip.kind != Kind.MOTION:
            raise InputError("Only the moments of takes that are in the project can be exported")
        labels = [
            Event(names[label.class_id], label.start_s, label.end_s)
            for label in project.labels_of(moment.subject_id)
            if label.start_s < moment.end_s and moment.start_s < label.end_s
        ]
        values = clip.key, _main_label(labels, moment) or query or clip.key, query
        times = f"{moment.start_s:.2f}", f"{moment.end_s:.2f}", f"{number:02}"
        name = _filled(
            own_name or settings.pattern, dict(zip(NAME_FIELDS, (*values, *times), strict=True))
        )
        name = next(each for each in _numbered(name) if each.casefold() not in taken)
        taken.add(name.casefold())
        read = clip.options_for(subject) if isinstance(subject, Person) else clip.options
        cuts.append(Cut(clip.path, settings.options(moment, character, loop), read, name, labels))
    return cuts


def write_cuts(
    cuts: Sequence[Cut], folder: Path, settings: ExportSettings, feedback: Feedback = SILENT
) -> tuple[list[Path], list[InputError]]:
    """The files written, and the errors of those that failed. No file is ever replaced."""
    files = (
        [("clips", list(cuts))]
        if settings.in_one_file(cuts)
        else [(cut.name, [cut]) for cut in cuts]
    )
    reader, written, faults = lru_cache(4)(read_motion), [], []
    for stem, own in feedback.track(files, "Exporting"):
        paths = (folder / f"{each}{settings.suffix}" for each in _numbered(stem))
        try:
            out = next(
                p
                for p in paths
                if not (p.exists() or (settings.events and events_path(p).exists()))
            )
            export_cuts(own, out, reader=reader)
        except InputError as error:
            faults.append(error)
        else:
            written.append(out)
    return written, faults


def _main_label(labels: Sequence[Event], moment: Moment) -> str:
    """The name of the one that covers most of the moment."""
    overlaps = [
        (min(end, moment.end_s) - max(start, moment.start_s), name) for name, start, end in labels
    ]
    return max(overlaps, default=(0, ""))[1]


def _filled(pattern: str, values: dict[str, str]) -> str:
    """A name that is safe as a file's on any system."""
    if unknown := set(re.findall(r"\{(\w*)\}", pattern)) - values.keys():
        known = ", ".join(f"{{{field}}}" for field in values)
        raise InputError(f"A name cannot have {{{min(unknown)}}}: use {known}")
    name = re.sub(r"\{(\w*)\}", lambda field: values[field[1]], pattern)
    name = re.sub(r"[^\w.@-]+", "_", name).encode()[-_MAX_NAME:].decode(errors="ignore").strip("._")
    return f"{name}_" if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d|", name) else name


def _numbered(name: str) -> Iterator[str]:
    return chain([name], (f"{name}_{number}" for number in count(2)))
