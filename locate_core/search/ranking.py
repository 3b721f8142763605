"""From a finder's moments to a list of hits: filtered, swayed by marks, and free of repeats."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.search.examples import likeness
from locate_core.search.labels import Spans
from locate_core.search.model import CELL_S
from locate_core.search.moments import Moments
from locate_core.search.query import Filters
from locate_core.search.shelf import BLOCK_CELLS, Place, Sheet, Shelf

SHEET_CELLS = 32_000  # 2.4 hours
_SAME_MOMENT = 0.25  # two hits that share this much of the shorter one
_SAME_TAKE = 0.9  # each further guess from a take scores this much less, so that the list varies
_FAR_BEHIND = 0.25  # of the best guess; to show anything weaker would be padding
_RIDGE = 0.5


class Finder(Protocol):
    weakest: float  # the least score that is worth showing
    convincing: float  # unless some hit scores this much, nothing fits

    def promise(self) -> Floats: ...
    def moments(self, sheet: Sheet) -> Moments: ...


class Found(NamedTuple):
    place: Place
    score: float
    labelled: bool


class _Candidates(NamedTuple):
    takes: Ints
    times_s: Floats  # [N, 2]
    scores: Floats
    labelled: Bools


@dataclass(frozen=True, eq=False)
class Ranking:
    shelf: Shelf
    finder: Finder
    filters: Filters
    allowed: Bools  # [takes]
    labels: Spans
    good: Sequence[Place]
    bad: Sequence[Place]
    example: Place | None

    def best(self, top: int) -> list[Found]:
        """Takes are looked at closely a sheet at a time, likeliest first, until there are enough."""
        taste = self._taste()
        promise = self.finder.promise()
        if taste is not None:
            promise = promise * self._sway(self.shelf.best_blocks(taste)[:, 0])
        found: list[_Candidates] = []
        hits: list[Found] = []
        for takes in self._shortlists(promise):
            sheet = Sheet(self.shelf, takes)
            moments = self.finder.moments(sheet)
            best_guess = next((hit.score for hit in hits if not hit.labelled), 0)
            moments = moments[moments.scores >= max(self.finder.weakest, _FAR_BEHIND * best_guess)]
            needed = self.finder.weakest if found else self.finder.convincing
            if not (moments.scores >= needed).any():
                break
            found.append(self._candidates(moments[self._passing(moments, sheet)], sheet, taste))
            hits = self._distinct(
                _Candidates._make(map(np.concatenate, zip(*found, strict=True))), top
            )
            if len(hits) == top:
                break
        return hits

    def _shortlists(self, promise: Floats) -> Iterator[Ints]:
        """Each twice the last, up to a size that bounds the memory."""
        takes = np.flatnonzero(self.allowed)
        takes = takes[np.argsort(-promise[takes])]
        reached = np.cumsum(np.diff(self.shelf.edges)[takes]) * BLOCK_CELLS
        first, cells = 0, SHEET_CELLS
        while first < len(takes):
            stop = int(reached.searchsorted(reached[first] + cells, "right"))
            yield np.sort(takes[first:stop])
            first, cells = stop, min(2 * cells, 8 * SHEET_CELLS)

    def _taste(self) -> Floats | None:
        """[1, WIDTH]: weights that give about 1 on the good hits and -1 on the bad."""
        if not self.good and not self.bad:
            return None
        marked = np.array([likeness(self.shelf.stretch(*p)) for p in (*self.good, *self.bad)])
        marks = np.repeat([1, -1], [len(self.good), len(self.bad)])
        shares = np.linalg.solve(marked @ marked.T + _RIDGE * np.eye(len(marks)), marks)
        return (shares @ marked)[None].astype(np.float32)

    def _sway(self, liking: Floats) -> Floats:
        return np.sqrt(((1 + liking) / 2).clip(0.01, 1))

    def _passing(self, moments: Moments, sheet: Sheet) -> Bools:
        filters, durations_s = self.filters, (moments.ends - moments.starts) * CELL_S
        speeds = moments.mean_of(sheet.speeds)
        passing = (filters.min_duration_s <= durations_s) & (durations_s <= filters.max_duration_s)
        passing &= (filters.min_speed <= speeds) & (speeds <= filters.max_speed)
        if filters.confirmed_only:
            passing &= moments.mean_of(self.labels.cover(sheet)) >= 0.5
        return passing

    def _candidates(self, moments: Moments, sheet: Sheet, taste: Floats | None) -> _Candidates:
        takes, scores = moments.takes(sheet), moments.scores
        if taste is not None:
            sway = self._sway(moments.mean_of(sheet.dot(taste)[0]))
            scores = scores * np.where(moments.labelled, 1, sway)
        times_s = (np.c_[moments.starts, moments.ends] - sheet.origins[takes, None]) * CELL_S
        return _Candidates(takes, times_s, scores, moments.labelled)

    def _distinct(self, candidates: _Candidates, top: int) -> list[Found]:
        takes, times_s, scores, labelled = candidates
        sources = np.arange(len(self.allowed)) if self.filters.copies else self.shelf.recordings
        shown: dict[int, list[Place]] = defaultdict(list)
        barred: dict[int, list[Place]] = defaultdict(list)
        for place in self.bad:
            barred[sources[place.take]].append(place)
        floor = 0.0  # set by the best guess
        queue = list(zip((-scores).tolist(), range(len(scores)), strict=True))
        heapq.heapify(queue)
        hits: list[Found] = []
        while queue and len(hits) < top:
            cost, row = heapq.heappop(queue)
            place, source = Place(int(takes[row]), *times_s[row].tolist()), sources[takes[row]]
            own = [self.example] if self.example and self.example.take == place.take else []
            if any(_repeats(place, other) for other in (*own, *barred[source], *shown[source])):
                continue
            if self.filters.one_per_take and shown[source]:
                continue
            score = float(scores[row]) * (
                1 if labelled[row] else _SAME_TAKE ** min(len(shown[source]), 3)
            )
            if score < max(floor, self.finder.weakest if shown[source] else 0):
                continue
            if score < -cost:
                heapq.heappush(queue, (-score, row))
            else:
                floor = floor or _FAR_BEHIND * score * (not labelled[row])
                shown[source].append(place)
                hits.append(Found(place, score, bool(labelled[row])))
        return hits


def _repeats(one: Place, other: Place) -> bool:
    shared = min(one.end_s, other.end_s) - max(one.start_s, other.start_s)
    return shared > _SAME_MOMENT * min(one.end_s - one.start_s, other.end_s - other.start_s)
