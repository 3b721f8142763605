"""PKU-MMD's skeleton files: a line a frame, with 25 Kinect joints for each of two people."""

import math
import re
from pathlib import Path

import numpy as np

from locate_core.arrays import Bools, Floats, non_finite_rows
from locate_core.body.skeleton import FEET, Joint
from locate_core.errors import InputError
from locate_core.geometry import length, swing
from locate_core.motion.cleanup.conventions import TO_Y_UP
from locate_core.motion.cleanup.gaps import bridge, gap_doubts, ranges
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.table import read_rows
from locate_core.motion.motion import Motion

FPS = 30.0
_WIDTH = 2 * 25 * 3
_GHOST_FRAMES = 15  # the sensor sometimes takes a chair for a person, briefly
_STRANGER_M = 100.0  # nobody is new while someone known could have moved there
# Each of SMPL's joints lies between two of Kinect's: (one, other, share of the way).
_ONE, _OTHER, _SHARE = zip(
    *[(0, 1, 0.1), (12, 12, 0), (16, 16, 0), (0, 1, 0.5), (13, 13, 0), (17, 17, 0), (1, 1, 0)],
    *[(14, 14, 0), (18, 18, 0), (1, 20, 0.3), (15, 15, 0), (19, 19, 0), (20, 2, 0.5)],
    *[(20, 4, 0.4), (20, 8, 0.4), (2, 3, 0.5), (4, 4, 0), (8, 8, 0), (5, 5, 0), (9, 9, 0)],
    *[(6, 6, 0), (10, 10, 0)],
    strict=True,
)


def may_be_motion(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return any(
            len(line.split()) == _WIDTH and _is_row(line) for line in stream.read(8192).split("\n")
        )


def _is_row(line: str) -> bool:
    return bool(re.fullmatch(r"[-+.,\d\seEnNaA]+", line))


def read(path: Path, options: ReadOptions) -> list[Motion]:
    """Frames in which the sensor lost a person are bridged."""
    if not may_be_motion(path):
        raise InputError("not a PKU-MMD skeleton file, which is UTF-8 text with 150 numbers a line")
    with path.open(encoding="utf-8-sig") as stream:
        slots = read_rows(stream, _WIDTH).reshape(-1, 2, 25, 3)
    tracked = np.stack(
        [slot.any((1, 2)) & ~non_finite_rows(slot) for slot in slots.swapaxes(0, 1)], 1
    )
    if not tracked.any():
        raise InputError("nobody is tracked in any frame")
    swapped = _swaps(slots[:, :, 0], tracked)
    slots[swapped], tracked[swapped] = slots[swapped, ::-1], tracked[swapped, ::-1]

    people, upright = [], TO_Y_UP[options.up] if options.up else None
    count = 2 if tracked[:, 1].sum() >= min(_GHOST_FRAMES, len(slots) / 2) else 1
    for person in range(count):
        lost = ~tracked[:, person]
        kinect, share = bridge(slots[:, person], lost), np.array(_SHARE, np.float32)[:, None]
        joints = kinect[:, _ONE] * (1 - share) + kinect[:, _OTHER] * share
        upright = _level(joints[~lost]) if upright is None else upright
        gaps = ranges(lost)
        people.append(Motion(joints @ upright.T, FPS, gaps=gaps, doubts=gap_doubts(gaps, FPS)))
    return people


def _swaps(pelvises: Floats, tracked: Bools) -> Bools:
    """The frames whose two slots must change places, for each person to keep to one.

    The sensor fills the slots in no fixed order, so people are told apart by where they last were.
    """
    swapped = np.zeros(len(tracked), bool)
    last: list[list[float] | None] = [None, None]

    def jump(place: list[float] | None, before: list[float] | None) -> float:
        return 0 if place is None else _STRANGER_M if before is None else math.dist(place, before)

    for frame, (places, seen) in enumerate(zip(pelvises.tolist(), tracked.tolist(), strict=True)):
        now = [place if is_seen else None for place, is_seen in zip(places, seen, strict=True)]
        stay, swap = (sum(map(jump, order, last)) for order in (now, now[::-1]))
        if swap < stay or (last[0] is None and now[0] is None):
            swapped[frame], now = True, now[::-1]
        last = [place or before for place, before in zip(now, last, strict=True)]
    return swapped


def _level(joints: Floats) -> Floats:
    """Undo the sensor's tilt: where the person is tallest, they stand straight."""
    up = joints[:, Joint.NECK] - joints[:, FEET[:2]].mean(1)
    tall = length(up) >= np.percentile(length(up), 70)
    return swing(np.median(up[tall], axis=0), np.array([0, 1.0, 0])).astype(np.float32)
