"""An example from a file that is not in the project. Only reading one loads torch."""

import os
from pathlib import Path

import numpy as np

from locate_core.features.body import FPS
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion
from locate_core.search.query import Example
from locate_core.search.stretches import check_stretch, read_stretch

_POSE_S = 0.3  # a shorter take is a pose


def file_named(query: str) -> Path | None:
    """The file that FILE or FILE@START-END names, if there is one."""
    paths = (Path(name.strip()) for name in (query, query.rpartition("@")[0]))
    return next((p for p in paths if p.suffix and os.path.isfile(p)), None)  # noqa: PTH113


def read_example(
    query: str,
    path: Path,
    model: str,
    options: ReadOptions | None = None,
    device: str | None = None,
) -> Example:
    """`path` is the file that the query names. With no times, all of it is the example."""
    from locate_core.locate.proposer import Proposer

    motion = read_motion(path, options)
    times_s = (0, motion.duration_s) if Path(query.strip()) == path else read_stretch(query)[1:]
    check_stretch(path.name, times_s[0], times_s[1], motion.frames, motion.fps)
    if motion.duration_s < _POSE_S:
        held = np.repeat(motion.joints[[motion.frame_at(times_s[0])]], int(FPS), axis=0)
        motion, times_s = Motion(held, FPS), (0.5, 0.5)
    [analysis] = Proposer.load(model, device).analyse([motion])
    assert analysis.encoding
    return Example(path.name, analysis.encoding, *times_s)
