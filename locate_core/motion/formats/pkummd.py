"""PKU-MMD's skeleton files: a line a frame, with 25 Kinect joints for each of two people."""

from pathlib import Path

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.conventions import TO_Y_UP
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.table import parse_rows
from locate_core.motion.geometry import length, swing
from locate_core.motion.motion import Motion
from locate_core.motion.resample import interpolate
from locate_core.motion.skeleton import FEET, Joint

FPS = 30.0
_WIDTH = 2 * 25 * 3
# Each of SMPL's joints lies between two of Kinect's: (one, other, share of the way).
_ONE, _OTHER, _SHARE = zip(
    *[(0, 1, 0.1), (12, 12, 0), (16, 16, 0), (0, 1, 0.5), (13, 13, 0), (17, 17, 0), (1, 1, 0)],
    *[(14, 14, 0), (18, 18, 0), (1, 20, 0.3), (15, 15, 0), (19, 19, 0), (20, 2, 0.5)],
    *[(20, 4, 0.4), (20, 8, 0.4), (2, 3, 0.5), (4, 4, 0), (8, 8, 0), (5, 5, 0), (9, 9, 0)],
    *[(6, 6, 0), (10, 10, 0)],
    strict=True,
)


def may_be_motion(path: Path) -> bool:
    with path.open("rb") as stream:
        words = stream.readline(4096).split()
    return len(words) == _WIDTH and all(word[-1:].isdigit() for word in words)


def read(path: Path, options: ReadOptions) -> Motion:
    """The first person that the sensor tracks. Frames with nobody in them are bridged."""
    if not may_be_motion(path):
        raise InputError("not a PKU-MMD skeleton file, which has 150 numbers on each line")
    people = parse_rows(path.read_text("utf-8-sig"), _WIDTH).reshape(-1, 2, 25, 3)
    tracked = people.any(axis=(2, 3))
    seen = np.flatnonzero(tracked.any(1))
    if not len(seen):
        raise InputError("nobody is tracked in any frame")
    person = people[seen, tracked[seen].argmax(1)]
    person = interpolate(person, np.interp(np.arange(len(people)), seen, np.arange(len(seen))))
    share = np.array(_SHARE, np.float32)[:, None]
    joints = person[:, _ONE] * (1 - share) + person[:, _OTHER] * share
    return Motion(joints @ (TO_Y_UP[options.up] if options.up else _level(joints)).T, FPS)


def _level(joints: Floats) -> Floats:
    """Undo the sensor's tilt: where the person is tallest, they stand straight."""
    up = joints[:, Joint.NECK] - joints[:, FEET[:2]].mean(1)
    tall = length(up) >= np.percentile(length(up), 70)
    return swing(np.median(up[tall], axis=0), np.array([0, 1.0, 0])).astype(np.float32)
