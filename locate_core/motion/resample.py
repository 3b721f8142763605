"""Changing a take's frame rate. Frame n is at n / fps seconds."""

import numpy as np

from locate_core.arrays import Floats, Ints


def interpolate(values: Floats, positions: Floats) -> Floats:
    """`values` [T, ...] at fractional frame `positions`, holding the first and last."""
    positions = np.clip(positions, 0, len(values) - 1)
    before = positions.astype(int)
    after = np.minimum(before + 1, len(values) - 1)
    share = (positions - before).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] * (1 - share) + values[after] * share


def frames_around(positions: Floats) -> tuple[Ints, Floats]:
    """The whole frames that fractional `positions` lie between, and the positions among those."""
    frames = np.unique([np.floor(positions), np.ceil(positions)]).astype(int)
    return frames, np.interp(positions, frames, np.arange(len(frames)))


def resample(values: Floats, fps: float, new_fps: float) -> Floats:
    """The same stretch of time at `new_fps`. Slowing the rate averages, so nothing aliases."""
    if fps == new_fps:
        return values
    step = fps / new_fps
    positions = np.arange(max(1, round(len(values) / step))) * step
    taps = max(1, round(step))
    spread = (np.arange(taps) - (taps - 1) / 2) * step / taps
    return np.mean([interpolate(values, positions + shift) for shift in spread], axis=0)
