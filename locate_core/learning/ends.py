"""Where an action that is under way may start and end, and where a subject's motion changes."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from locate_core.arrays import Floats
from locate_core.labels.span import Span, bounds, overlap
from locate_core.learning.features import motion_energy
from locate_core.locate.config import CELL_S
from locate_core.locate.encoding import Encoding

_SEGMENT_SHARE = 0.3  # what a movement of any class counts for, beside a proposal of this one
_PLAIN_LENGTHS_S = np.array([2.0, 1.0, 4.0, 8.0, 0.5])
_DISTINCT = 0.55  # two offers have no more IoU than this
_MOST_OFFERS = 6
_LEAST_CHANGE = 0.15  # of the log of motion energy, in a cell


def offered_ends(
    encoding: Encoding, time_s: float, guesses: Sequence[Span]
) -> list[tuple[float, float]]:
    """Distinct spans around `time_s`, best first. `guesses` are the models' for the class.

    Movements of any class come next, and then spans of plain lengths, so there is always one.
    """
    plain = time_s + _PLAIN_LENGTHS_S[:, None] * [-0.5, 0.5]
    segments = encoding.segments.astype(float)
    spans = [
        *guesses,
        *encoding.spans("", segments[:, :2], _SEGMENT_SHARE * segments[:, 2], 0),
        *encoding.spans("", plain, np.zeros(len(plain)), 0),
    ]
    offers: list[Span] = []
    for span in sorted(spans, key=lambda span: -span.score):
        is_new = (overlap(bounds([span]), bounds(offers)) <= _DISTINCT).all()
        if is_new and span.start_s <= time_s < span.end_s:
            offers.append(span)
    return [(span.start_s, span.end_s) for span in offers[:_MOST_OFFERS]]


def motion_changes_s(encoding: Encoding) -> Floats:
    """The times at which the body speeds up or slows down most sharply, in order."""
    energy = gaussian_filter1d(np.log(motion_energy(encoding) + 0.1), 0.7)
    change = abs(np.diff(energy))
    peaks = find_peaks(change, height=_LEAST_CHANGE)[0]
    before, at, after = (change[peaks + step] for step in (-1, 0, 1))
    return (peaks + 1 + (after - before) / (before + at + after)) * CELL_S
