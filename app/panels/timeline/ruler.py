"""The time axis."""

import math

import pyqtgraph as pg

from app.widgets.basic import clock_text

_TICKS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14400)
_ROOM_PX = 70


class Ruler(pg.AxisItem):
    def tickValues(
        self, minVal: float, maxVal: float, size: float
    ) -> list[tuple[float, list[float]]]:
        roomy = (tick for tick in _TICKS_S if tick * size >= _ROOM_PX * (maxVal - minVal))
        step = next(roomy, _TICKS_S[-1])
        numbers = range(math.ceil(minVal / step), math.floor(maxVal / step) + 1)
        return [(step, [number * step for number in numbers])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        decimals = 0 if spacing >= 1 else 1 if spacing >= 0.1 else 2
        return [clock_text(value, decimals) for value in values]
