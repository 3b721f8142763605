"""Getting a clip ready to show."""

from dataclasses import dataclass, replace
from pathlib import Path

from locate_core.arrays import Floats
from locate_core.body.figure import Figure, figure_for
from locate_core.motion.motion import Motion
from locate_core.motion.scan import Scan, scan
from locate_core.project.records import Clip

ENERGY_FPS = 15.0


@dataclass(frozen=True, eq=False)
class Take:
    motion: Motion
    figure: Figure
    energy: Floats


def load_take(clip: Clip) -> tuple[Scan, Take | None]:
    result, motion = scan(clip.path, clip.options)
    return result, Take(motion, figure_for(motion), motion.energy(ENERGY_FPS)) if motion else None


def on_licensed_body(take: Take, folder: Path) -> Take:
    from locate_core.body.licensed import licensed_body  # Its imports are slow, and few need it.

    smpl = take.motion.smpl
    return (
        replace(take, figure=figure_for(take.motion, licensed_body(folder, smpl))) if smpl else take
    )
