"""Where each span sits in the timeline. Across it is seconds; down it is pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Ints
from locate_core.project.records import Item, Label, Proposal

ENERGY_HEIGHT = 34
_PADDING = 5
_TALLEST_ROW = 34


def stack(items: Sequence[Item]) -> list[int]:
    """A row for each span, so that none overlap. `items` are in order of their starts."""
    ends: list[float] = []
    rows = []
    for item in items:
        row = next(
            (row for row, end_s in enumerate(ends) if end_s <= item.start_s + 1e-9), len(ends)
        )
        ends[row : row + 1] = [item.end_s]
        rows.append(row)
    return rows


@dataclass(frozen=True)
class Lane:
    top: float
    bottom: float

    def __contains__(self, y: float) -> bool:
        return self.top <= y < self.bottom


class Layout:
    def __init__(
        self, labels: Sequence[Label], proposals: Sequence[Proposal], height: float
    ) -> None:
        self.items: list[Item] = [*labels, *proposals]
        upper, lower = np.array(stack(labels)), np.array(stack(proposals))
        # The labels keep a spare row, so there is always room to draw one that overlaps.
        upper_rows, lower_rows = upper.max(initial=0) + 1.6, max(lower.max(initial=0) + 1, 2)
        room = max(height - ENERGY_HEIGHT - 4 * _PADDING, 1)
        self.row_height = min(_TALLEST_ROW, room / (upper_rows + lower_rows))
        border = ENERGY_HEIGHT + 2 * _PADDING + room * upper_rows / (upper_rows + lower_rows)
        self.labels, self.proposals = Lane(ENERGY_HEIGHT, border), Lane(border, height)
        self.tops = (
            _PADDING
            + np.r_[ENERGY_HEIGHT + upper * self.row_height, border + lower * self.row_height]
        )
        self.times = np.array([(item.start_s, item.end_s) for item in self.items]).reshape(-1, 2)

    def within(
        self, start_s: float, end_s: float, top: float = -np.inf, bottom: float = np.inf
    ) -> Ints:
        """The indices of the spans that touch a rectangle."""
        across = (self.times[:, 0] <= end_s) & (self.times[:, 1] >= start_s)
        return np.flatnonzero(across & (self.tops <= bottom) & (self.tops + self.row_height > top))

    def at(self, time_s: float, y: float, reach_s: float) -> tuple[Item, int | None] | None:
        """The span under a point, and which of its edges (0 or 1) is within reach, if any."""
        near = self.within(time_s - reach_s, time_s + reach_s, y, y)
        if not len(near):
            return None
        index = near[
            np.maximum(self.times[near, 0] - time_s, time_s - self.times[near, 1]).argmin()
        ]
        start_s, end_s = self.times[index]
        grip_s = min(reach_s, (end_s - start_s) / 4)  # a short span keeps a middle to move it by
        return self.items[
            index
        ], 0 if time_s <= start_s + grip_s else 1 if time_s >= end_s - grip_s else None
