"""Getting a clip ready to show."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from locate_core.arrays import Floats
from locate_core.motion.library import Kind
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import Figure, figure_for
from locate_core.project.records import Clip
from locate_core.scan import Scan, scan, scan_video
from locate_core.video import Video
from locate_core.video.video import Report

ENERGY_FPS = 15.0


@dataclass(frozen=True, eq=False)
class Take:
    motion: Motion
    figure: Figure
    energy: Floats
    others: tuple[Figure, ...] = ()  # anyone else in the file


Loaded: TypeAlias = tuple[Scan, Take | Video | None]


def load(clip: Clip, report: Report | None = None) -> Loaded:
    if clip.kind == Kind.VIDEO:
        return scan_video(clip.path, clip.options, report)
    result, motion = scan(clip.path, clip.options)
    if not motion:
        return result, None
    return result, Take(
        motion, figure_for(motion), motion.energy(ENERGY_FPS), tuple(map(figure_for, motion.others))
    )


def on_licensed_body(take: Take, folder: Path) -> Take:
    from locate_core.body.licensed import licensed_body  # Its imports are slow, and few need it.

    smpl = take.motion.smpl
    return (
        replace(take, figure=figure_for(take.motion, licensed_body(folder, smpl))) if smpl else take
    )
