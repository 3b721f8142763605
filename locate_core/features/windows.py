"""Cutting a take of any length into pieces that the network can take in."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from locate_core.arrays import Floats
from locate_core.features.body import FPS, FRAMES_PER_STEP, STEP_S
from locate_core.features.extractors import EXTRACTORS, Extractor, People
from locate_core.motion.cleanup.cuts import find_cuts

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


def windows(people: People, extractor_name: str = "body") -> list[Window]:
    """A window's size depends on its own take alone."""
    extractor, frames = EXTRACTORS[extractor_name], len(people)
    if rows := extractor.fixed_rows:
        whole_s = (0, frames / FPS)
        return [Window(extractor.extract(people, None), 0, frames / FPS / rows, (0, rows), whole_s)]
    edges = [0, *find_cuts(people[:, 0]), frames]
    pieces = [(a, b) for a, b in pairwise(edges) if b - a >= _SHORTEST_FRAMES]
    return [window for piece in pieces for window in _slide(people, extractor, *piece)]


def _slide(people: People, extractor: Extractor, first: int, stop: int) -> list[Window]:
    count = max(1, -(-(stop - first - _OVERLAP_FRAMES) // (_WINDOW_FRAMES - _OVERLAP_FRAMES)))
    reach = _OVERLAP_FRAMES // 2
    borders = np.linspace(first + reach, stop - reach, count + 1).astype(int).tolist()
    borders[0], borders[-1] = first, stop
    result = []
    for left, right in pairwise(borders):
        start, end = max(first, left - reach), min(stop, right + reach)
        rows = extractor.extract(people[start:end], None)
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
