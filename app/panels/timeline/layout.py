"""Where each span sits in the timeline. Across it is seconds; down it is pixels."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from app.state.annotations import Annotations
from app.state.selection import Selection
from app.state.span_table import EMPTY, SpanTable
from locate_core.arrays import Floats, Ints
from locate_core.project.records import MAIN, Item, Label, Person, Subject, Tier, Tracked, Tube

TOP_BAND = 34  # for the motion's energy, and for a moment that was found
_PADDING = 4
_ROW_HEIGHTS = (17, 34)  # least and most; past the least, the lanes scroll


def stack(times: Floats) -> Ints:
    """A row for each of [N, 2] spans, so that none overlap. They are in order of their starts."""
    rows = np.zeros(len(times), int)
    overlapping = times[1:, 0] + 1e-9 < np.maximum.accumulate(times[:-1, 1])
    crowded = np.flatnonzero(np.r_[overlapping, False] | np.r_[False, overlapping])[: len(times)]
    ends: list[float] = []
    found = []
    for start_s, end_s in zip(*times[crowded].T.tolist(), strict=True):
        row = 0
        while row < len(ends) and ends[row] > start_s + 1e-9:
            row += 1
        ends[row : row + 1] = [end_s]
        found.append(row)
    rows[crowded] = found
    return rows


@dataclass(eq=False)
class Lane:
    subject: Subject
    title: str
    table: SpanTable
    spare_rows: float  # so that there is always room to draw a span that overlaps
    takes_labels: bool = True  # or else it holds the subject's proposals
    tier: Tier = MAIN
    actor: str = ""
    shows_boxes: bool = False
    top: float = 0
    bottom: float = 0

    @property
    def items(self) -> list[Item]:
        return list(self.table.items)

    @property
    def tracked(self) -> Tracked | None:
        """The subject, if this lane shows their boxes."""
        return self.subject if self.shows_boxes and isinstance(self.subject, Tracked) else None


def lanes_of(annotations: Annotations, selection: Selection) -> list[Lane]:
    """For each subject and named actor a lane for each tier, and under it one for its proposals.

    With one tier a take's people always have both, so that nothing moves as proposals come and go.
    """
    labels = _by_lane(annotations.label_table)
    proposals = defaultdict(list)
    for proposal in annotations.proposals:
        proposals[proposal.subject_id, annotations.class_of(proposal).tier_id].append(proposal)
    tiers = list(annotations.tiers.values())
    homes = {action.tier_id for action in annotations.classes.values()}
    offered = {tier.id for tier in tiers if tier.id or tier.id in homes or len(tiers) == 1}
    everyone = [(s, a) for s in annotations.subjects.values() for a in selection.coded_under(s)]
    alone, simple = len(everyone) == 1, len(tiers) == 1
    lanes, proposed = [], set()
    for subject, actor in everyone:
        tube, person = isinstance(subject, Tube), isinstance(subject, Person)
        coded = not tube and (not actor or actor in selection.chosen_actors)
        first = subject.id not in proposed
        proposed.add(subject.id)
        shown = [
            tier
            for tier in tiers
            if (subject.id, hash(actor), tier.id) in labels
            or (coded and tier.id in offered)
            or (first and proposals[subject.id, tier.id])
        ]
        for tier in shown or tiers[:1]:
            who = "" if alone and not actor and (person or not simple) else actor or subject.name
            title = (
                (who or "Labels")
                if simple or tube
                else f"{who} · {tier.name}"
                if who
                else tier.name
            )
            spare_rows = 0 if tube or not simple else 0.6 if alone else 0.4
            table = labels.get((subject.id, hash(actor), tier.id), EMPTY)
            boxes = first and tier is (shown or tiers)[0]
            lanes.append(Lane(subject, title, table, spare_rows, True, tier, actor, boxes))
            if first and ((person and simple) or proposals[subject.id, tier.id]):
                table, spare_rows = (
                    SpanTable.of(proposals[subject.id, tier.id]),
                    0.3 if alone else 0,
                )
                lanes.append(Lane(subject, "Proposals", table, spare_rows, False, tier, actor))
    return lanes


def _by_lane(table: SpanTable) -> dict[tuple[int, int, int], SpanTable]:
    columns = [table.keys[name] for name in ("subject_id", "actor", "tier_id")]
    # Sorting is far quicker by the columns that vary, as the smallest integers that hold them.
    varying = [
        c.astype(np.min_scalar_type(-abs(c).max() - 1)) for c in columns if (c != c[:1]).any()
    ]
    order = np.lexsort(varying) if varying else np.arange(len(table))
    changes = np.flatnonzero(np.any([np.diff(column[order]) for column in varying], 0)) + 1
    subject, actor, tier = columns
    return {
        (int(subject[own[0]]), int(actor[own[0]]), int(tier[own[0]])): table[own]
        for own in np.split(order, changes)
        if len(own)
    }


class Layout:
    def __init__(self, lanes: list[Lane], height: float) -> None:
        self.lanes = lanes
        self.table = SpanTable.joined([lane.table for lane in lanes])
        self.items: list[Item] = self.table.items.tolist()
        self.times = self.table.times
        stacks = [stack(lane.table.times) for lane in lanes]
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

    def neighbour(self, item: Item, edge: int) -> Item | None:
        """The label of the same lane that meets this one at that edge."""
        time_s = (item.start_s, item.end_s)[edge]
        for top in self.tops[self.table.among([item])]:
            meeting = (self.tops == top) & (np.abs(self.times[:, 1 - edge] - time_s) < 1e-6)
            for other in self.table.items[meeting & (self.times[:, 0] < self.times[:, 1])]:
                return other if isinstance(other, Label) else None
        return None

    def lane_at(self, y: float) -> Lane | None:
        return next((lane for lane in self.lanes if lane.top <= y < lane.bottom), None)

    def within(
        self, start_s: float, end_s: float, top: float = -np.inf, bottom: float = np.inf
    ) -> Ints:
        """The indices of the spans that touch a rectangle."""
        across = self.table.touching(start_s, end_s)
        return np.flatnonzero(across & (self.tops <= bottom) & (self.tops + self.row_height > top))

    def at(self, time_s: float, y: float, reach_s: float) -> tuple[Item, int | None] | None:
        """The span under a point, and which of its edges (0 or 1) is within reach, if any."""
        near = self.within(time_s - reach_s, time_s + reach_s, y, y)
        if not len(near):
            return None
        outside_s = np.maximum(self.times[near, 0] - time_s, time_s - self.times[near, 1])
        points = near[self.times[near, 0] == self.times[near, 1]]
        if len(points):
            return self.items[points[np.abs(self.times[points, 0] - time_s).argmin()]], None
        item = self.items[near[outside_s.argmin()]]
        return item, gripped_edge(item.start_s, item.end_s, time_s, reach_s)


def gripped_edge(start_s: float, end_s: float, time_s: float, reach_s: float) -> int | None:
    grip_s = min(reach_s, (end_s - start_s) / 4)  # a short span keeps a middle to move it by
    if start_s - reach_s <= time_s <= start_s + grip_s:
        return 0
    return 1 if end_s - grip_s <= time_s <= end_s + reach_s else None
