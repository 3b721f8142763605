"""A clip's file, read and ready to show. Only here does the window choose how to read it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from locate_core.arrays import Floats
from locate_core.motion.animation.animation import Animation
from locate_core.motion.animation.character import Character
from locate_core.motion.animation.retargeting import character_figure
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import Figure, figure_for
from locate_core.project.project import Project
from locate_core.project.records import Clip, Moment, Person
from locate_core.scan import Scan, scan, scan_video
from locate_core.video import Video
from locate_core.video.video import Report

ENERGY_FPS = 15.0


@dataclass(frozen=True, eq=False)
class Performer:
    motion: Motion
    figure: Figure
    energy: Floats  # how much they move, at `ENERGY_FPS`


@dataclass(frozen=True, eq=False)
class Take:
    performers: tuple[Performer, ...]  # by `Person.index`

    @property
    def motion(self) -> Motion:
        """The first performer's, which has what they all share: the frames and the floor."""
        return self.performers[0].motion


Media: TypeAlias = Take | Video
Loaded: TypeAlias = tuple[Scan, Media | None]  # None if the file cannot be read


def load(clip: Clip, report: Report | None = None) -> Loaded:
    return load_file(clip.path, clip.kind, clip.options, report)


def load_file(path: Path, kind: Kind, options: ReadOptions, report: Report | None) -> Loaded:
    if kind == Kind.VIDEO:
        return scan_video(path, options, report)
    result, motion = scan(path, options)
    if not motion:
        return result, None
    people = (motion, *motion.others)
    return result, Take(tuple(Performer(m, figure_for(m), m.energy(ENERGY_FPS)) for m in people))


def on_licensed_bodies(take: Take, folder: Path) -> Take:
    """The take, with the user's SMPL bodies for the performers who have SMPL poses."""
    from locate_core.body.licensed import licensed_body  # Its imports are slow, and few need it.

    return Take(
        tuple(
            replace(p, figure=figure_for(p.motion, licensed_body(folder, p.motion.smpl)))
            if p.motion.smpl
            else p
            for p in take.performers
        )
    )


def on_character(take: Take, character: Character) -> Take:
    return Take(
        tuple(replace(p, figure=character_figure(character, p.motion)) for p in take.performers)
    )


def previewed(animation: Animation) -> Take:
    """An export as the viewer shows it."""
    motion = animation.motion()
    return Take((Performer(motion, animation.figure(), motion.energy(ENERGY_FPS)),))


def clip_as_read_for(project: Project, moment: Moment) -> Clip | None:
    """The moment's clip, with options that read the moment's own person from the file."""
    clip, subject = project.clip(moment.clip_id), project.subject(moment.subject_id)
    if clip and isinstance(subject, Person):
        return replace(clip, options=clip.options_for(subject))
    return clip
