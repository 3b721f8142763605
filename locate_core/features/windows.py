"""Cutting a take of any length into pieces that the network can take in."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from locate_core.arrays import Floats
from locate_core.features.body import FPS, FRAMES_PER_STEP, SNIPPETS, snippets, steps
from locate_core.locate.config import Input
from locate_core.motion.cleanup.cuts import find_cuts

STEP_S = FRAMES_PER_STEP / FPS
_WINDOW_FRAMES = 2080  # 69 s
_OVERLAP_FRAMES = 600
_SHORTEST_FRAMES = 8  # between cuts; anything shorter is a glitch
_LEAD_STEPS = 4  # of padding either side, which shows the network where the take ends
_SIZE_STEPS = 32


@dataclass(frozen=True, eq=False)
class Window:
    features: Floats  # [T, F], with padding
    origin_s: float  # the time in the take of the first row
    step_s: float
    extent: tuple[float, float]  # the rows that hold motion
    owns_s: tuple[float, float]  # it answers for the spans whose middles lie here


def windows(joints: Floats, kind: Input = "steps") -> list[Window]:
    """`joints` are at the model's rate. A window's size depends on its own take alone."""
    if kind == "snippets":
        duration_s = len(joints) / FPS
        return [Window(snippets(joints), 0, duration_s / SNIPPETS, (0, SNIPPETS), (0, duration_s))]
    edges = [0, *find_cuts(joints), len(joints)]
    pieces = [(a, b) for a, b in pairwise(edges) if b - a >= _SHORTEST_FRAMES]
    return [window for piece in pieces for window in _slide(joints, *piece)]


def _slide(joints: Floats, first: int, stop: int) -> list[Window]:
    count = max(1, -(-(stop - first - _OVERLAP_FRAMES) // (_WINDOW_FRAMES - _OVERLAP_FRAMES)))
    reach = _OVERLAP_FRAMES // 2
    borders = np.linspace(first + reach, stop - reach, count + 1).astype(int).tolist()
    borders[0], borders[-1] = first, stop
    result = []
    for left, right in pairwise(borders):
        start, end = max(first, left - reach), min(stop, right + reach)
        rows = steps(joints[start:end])
        size = -(-(len(rows) + 2 * _LEAD_STEPS) // _SIZE_STEPS) * _SIZE_STEPS
        padded = np.zeros((size, rows.shape[1]), np.float32)
        padded[_LEAD_STEPS : _LEAD_STEPS + len(rows)] = rows
        extent = (_LEAD_STEPS, _LEAD_STEPS + (end - start) / FRAMES_PER_STEP)
        result.append(
            Window(
                padded,
                start / FPS - _LEAD_STEPS * STEP_S,
                STEP_S,
                extent,
                (left / FPS, right / FPS),
            )
        )
    return result
