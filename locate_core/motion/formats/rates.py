"""Frame rates, for formats that keep only times."""

import numpy as np

from locate_core.arrays import Floats

COMMON_RATES = (
    30.0,
    24.0,
    25.0,
    60.0,
    50.0,
    48.0,
    90.0,
    100.0,
    120.0,
    240.0,
    250.0,
    23.976,
    29.97,
    59.94,
    119.88,
)
_SLOWEST_CAPTURE = 10  # keys further apart than this were set by hand, and need frames between


def rate_of_keys(times_s: Floats, stated: float | None = None) -> float:
    """The rate at which keys were recorded or, for sparse keys, one that shows each of them."""
    times_s = times_s - times_s[0]
    steps = np.diff(times_s)

    def shows_all(rate: float) -> bool:
        return bool(np.abs(times_s * rate - np.round(times_s * rate)).max() < 0.05)

    if len(steps) and steps.min() > 0:
        step = np.median(steps)
        rate = float(np.round(steps / step).sum() / times_s[-1])
        if rate > _SLOWEST_CAPTURE - 0.01 and rate >= 0.99 * (stated or 0) and shows_all(rate):
            nearest = min(
                (*COMMON_RATES, float(round(rate))), key=lambda common: abs(common - rate)
            )
            return nearest if abs(nearest / rate - 1) < 4e-4 else round(rate, 3)
    return stated or next(filter(shows_all, COMMON_RATES), 60.0)
