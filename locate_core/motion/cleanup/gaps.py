"""Bridging the frames in which tracking was lost."""

from typing import TypeAlias

import numpy as np

from locate_core.arrays import Bools, Floats
from locate_core.errors import InputError
from locate_core.motion.resample import interpolate

Gaps: TypeAlias = tuple[tuple[int, int], ...]  # each one's first frame, and one past its last

_SHORT_S = 1.0


def bridge(values: Floats, lost: Bools) -> Floats:
    """`values` [T, ...] with a straight line across the `lost` frames. The ends are held."""
    known = np.flatnonzero(~lost)
    if not len(known):
        raise InputError("a joint has no usable value in any frame")
    places = np.interp(np.flatnonzero(lost), known, np.arange(len(known)))
    bridged = values.copy()
    bridged[lost] = interpolate(values[known], places)
    return bridged


def ranges(lost: Bools) -> Gaps:
    edges = np.flatnonzero(np.diff(lost, prepend=False, append=False)).tolist()
    return tuple(zip(edges[::2], edges[1::2], strict=True))


def gap_doubts(gaps: Gaps, fps: float) -> tuple[str, ...]:
    first, stop = max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, 0))
    if stop - first <= _SHORT_S * fps:
        return ()
    return (
        f"tracking is lost from {first / fps:.1f} s to {stop / fps:.1f} s, too long to bridge well",
    )
