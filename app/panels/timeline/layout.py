"""Where each span sits in the timeline. Across it is seconds; down it is pixels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.state.annotations import Annotations
from locate_core.arrays import Ints
from locate_core.project.records import Item, Person, Subject, Tracked, Tube

TOP_BAND = 34  # for the motion's energy, and for a moment that was found
_PADDING = 4
_ROW_HEIGHTS = (17, 34)  # least and most; past the least, the lanes scroll


def stack(items: Sequence[Item]) -> list[int]:
    """A row for each span, so that none overlap. `items` are in order of their starts."""
    ends: list[float] = []
    rows = []
    for item in items:
        row, start_s = 0, item.start_s + 1e-9
        while row < len(ends) and ends[row] > start_s:
            row += 1
        ends[row : row + 1] = [item.end_s]
        rows.append(row)
    return rows


@dataclass(eq=False)
class Lane:
    subject: Subject
    title: str
    items: Sequence[Item]
    spare_rows: float  # so that there is always room to draw a span that overlaps
    takes_labels: bool = True  # or else it holds the subject's proposals
    top: float = 0
    bottom: float = 0

    @property
    def tracked(self) -> Tracked | None:
        """The subject, if this lane shows their boxes."""
        return self.subject if self.takes_labels and isinstance(self.subject, Tracked) else None


def lanes_of(annotations: Annotations) -> list[Lane]:
    """A lane for each subject's labels, and under it one for their proposals.

    A take's people always have both, so that nothing moves as proposals come and go.
    """
    labels, proposals = _by_subject(annotations.labels), _by_subject(annotations.proposals)
    lanes, alone = [], len(annotations.subjects) == 1
    for subject in annotations.subjects.values():
        person = isinstance(subject, Person)
        spare_rows = 0 if isinstance(subject, Tube) else 0.6 if alone else 0.4
        title = "Labels" if person and alone else subject.name
        lanes.append(Lane(subject, title, labels[subject.id], spare_rows))
        if person or proposals[subject.id]:
            lanes.append(
                Lane(
                    subject,
                    "Proposals",
                    proposals[subject.id],
                    0.3 if alone else 0,
                    takes_labels=False,
                )
            )
    return lanes


def _by_subject(spans: Sequence[Item]) -> dict[int, list[Item]]:
    grouped = defaultdict(list)
    for span in spans:
        grouped[span.subject_id].append(span)
    return grouped


class Layout:
    def __init__(self, lanes: list[Lane], height: float) -> None:
        self.lanes = lanes
        self.items = [item for lane in lanes for item in lane.items]
        self.times = np.array([(item.start_s, item.end_s) for item in self.items]).reshape(-1, 2)
        stacks = [np.array(stack(lane.items)) for lane in lanes]
        sizes = [
            rows.max(initial=0) + 1 + lane.spare_rows
            for rows, lane in zip(stacks, lanes, strict=True)
        ]
        share = (height - TOP_BAND - 2 * _PADDING * len(lanes)) / max(sum(sizes), 1)
        self.row_height = float(np.clip(share, *_ROW_HEIGHTS))
        self.height, tops = float(TOP_BAND), [np.zeros(0)]
        for lane, rows, size in zip(lanes, stacks, sizes, strict=True):
            lane.top = self.height
            lane.bottom = self.height = lane.top + 2 * _PADDING + size * max(share, self.row_height)
            tops.append(lane.top + _PADDING + rows * self.row_height)
        self.tops = np.concatenate(tops)

    def lane_at(self, y: float) -> Lane | None:
        return next((lane for lane in self.lanes if lane.top <= y < lane.bottom), None)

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
        outside_s = np.maximum(self.times[near, 0] - time_s, time_s - self.times[near, 1])
        item = self.items[near[outside_s.argmin()]]
        return item, gripped_edge(item.start_s, item.end_s, time_s, reach_s)


def gripped_edge(start_s: float, end_s: float, time_s: float, reach_s: float) -> int | None:
    grip_s = min(reach_s, (end_s - start_s) / 4)  # a short span keeps a middle to move it by
    if start_s - reach_s <= time_s <= start_s + grip_s:
        return 0
    return 1 if end_s - grip_s <= time_s <= end_s + reach_s else None
