"""Our own `.npz`: `joints` [frames, 22, 3] and `fps`."""

from pathlib import Path

import numpy as np

from locate_core.archive import Archive
from locate_core.files import replacing
from locate_core.motion.conventions import TO_Y_UP, Axis, metres_per_unit, up_axis
from locate_core.motion.motion import Motion


def read(archive: Archive, fps: float, up: Axis | None) -> Motion:
    motion = Motion(archive.numbers("joints"), fps)
    scale = metres_per_unit(motion.joints)
    up = up or up_axis(motion.joints * scale, "y")
    if (scale, up) == (1, "y"):
        return motion
    return Motion(motion.joints @ (scale * TO_Y_UP[up].T), fps)


def write(path: Path, motion: Motion) -> None:
    with replacing(path) as stream:
        np.savez(stream, joints=motion.joints.astype(np.float32), fps=motion.fps)
