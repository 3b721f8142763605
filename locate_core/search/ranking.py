"""From a finder's moments to a list of hits: filtered, swayed by marks, and free of repeats."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.features.pose import ground_speed
from locate_core.locate.config import CELL_S
from locate_core.search.index import BLOCK_CELLS, Place, SearchIndex, Shortlist
from locate_core.search.labels import Spans
from locate_core.search.moments import Moments
from locate_core.search.query import Filters

SHORTLIST_CELLS = 32_000  # 2.4 hours
_SAME_MOMENT = 0.25  # two hits that share this much of the shorter one
_SAME_TAKE = 0.9  # each further guess from a take scores this much less, so that the list varies
_NEAREST = 10  # weak hits fill the list until it shows so many takes
_WRITTEN = 0.6  # where a take's name or notes hold the query, scores go to the power of 1 - this
_RIDGE = 0.5


class Finder(Protocol):
    convincing: float  # a hit that scores less is weak

    def promise(self) -> Floats:
        """[takes]: a quick guess at each take's best score, by which takes are shortlisted."""

    def moments(self, shortlist: Shortlist) -> Moments:
        """The scored candidates in those takes."""


class Found(NamedTuple):
    place: Place
    score: float
    labelled: bool
    seen: bool  # the motion itself is convincing


class _Candidates(NamedTuple):
    takes: Ints
    times_s: Floats  # [N, 2]
    scores: Floats
    labelled: Bools
    seen: Bools


@dataclass(frozen=True, eq=False)
class Ranking:
    index: SearchIndex
    finder: Finder
    filters: Filters
    allowed: Bools  # [takes]
    written: Floats  # [takes]: the share of the query that is in each one's name, notes and tags
    labels: Spans
    good: Sequence[Place]
    bad: Sequence[Place]
    example: Place | None

    def best(self, top: int) -> list[Found]:
        """Takes are looked at a shortlist at a time, likeliest first, until there are enough."""
        taste = self._taste()
        promise = np.maximum(self.finder.promise(), self.written == 1)
        promise = promise.clip(0) ** (1 - _WRITTEN * self.written)
        if taste is not None:
            promise = promise * self._sway(self.index.best_blocks(taste)[:, 0])
        found: list[_Candidates] = []
        hits: list[Found] = []
        for takes in self._shortlists(promise):
            shortlist = Shortlist(self.index, takes)
            moments = self._with_named_takes(self.finder.moments(shortlist), shortlist, takes)
            passing = moments[self._passing(moments, shortlist)]
            found.append(self._candidates(passing, shortlist, taste))
            every = _Candidates._make(map(np.concatenate, zip(*found, strict=True)))
            hits = self._distinct(every, top)
            exhausted = (moments.scores < self.finder.convincing).all()
            if exhausted or (len(hits) == top and hits[-1].score >= self.finder.convincing):
                break
        return hits

    def _shortlists(self, promise: Floats) -> Iterator[Ints]:
        """Each twice the last, up to a size that bounds the memory."""
        takes = np.flatnonzero(self.allowed)
        takes = takes[np.argsort(-promise[takes])]
        reached = np.cumsum(np.diff(self.index.edges)[takes]) * BLOCK_CELLS
        first, cells = 0, SHORTLIST_CELLS
        while first < len(takes):
            stop = int(reached.searchsorted(reached[first] + cells, "right"))
            yield np.sort(takes[first:stop])
            first, cells = stop, min(2 * cells, 8 * SHORTLIST_CELLS)

    def _with_named_takes(self, moments: Moments, shortlist: Shortlist, takes: Ints) -> Moments:
        """A take whose name says it all is a hit from end to end, unless a moment of it convinces."""
        starts = shortlist.origins[takes[self.written[takes] == 1]]
        scores = np.full(len(starts), 0.99 * self.finder.convincing)
        whole = Moments.guessed(starts, starts, scores)
        return Moments.joined([moments, replace(whole, ends=shortlist.limits[starts])])

    def _taste(self) -> Floats | None:
        """[1, cell size]: weights that give about 1 on the good hits and -1 on the bad."""
        if not self.good and not self.bad:
            return None
        marked = np.array([self.index.direction(place) for place in (*self.good, *self.bad)])
        marks = np.repeat([1, -1], [len(self.good), len(self.bad)])
        shares = np.linalg.solve(marked @ marked.T + _RIDGE * np.eye(len(marks)), marks)
        return (shares @ marked)[None].astype(np.float32)

    def _sway(self, liking: Floats) -> Floats:
        return np.sqrt(((1 + liking) / 2).clip(0.01, 1))

    def _passing(self, moments: Moments, shortlist: Shortlist) -> Bools:
        filters, durations_s = self.filters, (moments.ends - moments.starts) * CELL_S
        speeds = moments.mean_of(ground_speed(shortlist.poses))
        passing = (filters.min_duration_s <= durations_s) & (durations_s <= filters.max_duration_s)
        passing &= (filters.min_speed <= speeds) & (speeds <= filters.max_speed)
        if filters.confirmed_only:
            passing &= moments.mean_of(self.labels.cover(shortlist)) >= 0.5
        return passing & (moments.scores > 0)

    def _candidates(
        self, moments: Moments, shortlist: Shortlist, taste: Floats | None
    ) -> _Candidates:
        takes, seen = moments.takes(shortlist), moments.scores >= self.finder.convincing
        scores = moments.scores ** (1 - _WRITTEN * self.written[takes])
        if taste is not None:
            sway = self._sway(moments.mean_of(shortlist.dot(taste)[0]))
            scores = scores * np.where(moments.labelled, 1, sway)
        times_s = (np.c_[moments.starts, moments.ends] - shortlist.origins[takes, None]) * CELL_S
        return _Candidates(takes, times_s, scores, moments.labelled, seen)

    def _distinct(self, candidates: _Candidates, top: int) -> list[Found]:
        takes, times_s, scores, labelled, seen = candidates
        sources = np.arange(len(self.allowed)) if self.filters.copies else self.index.recordings
        shown: dict[int, list[Place]] = {}
        barred: dict[int, list[Place]] = defaultdict(list)
        for place in self.bad:
            barred[sources[place.take]].append(place)
        queue = list(zip((-scores).tolist(), range(len(scores)), strict=True))
        heapq.heapify(queue)
        hits: list[Found] = []
        while queue and len(hits) < top:
            cost, row = heapq.heappop(queue)
            place, source = Place(int(takes[row]), *times_s[row].tolist()), sources[takes[row]]
            earlier, weak = shown.get(source, []), not seen[row] and -cost < self.finder.convincing
            if weak and len(shown) >= _NEAREST:
                break
            if earlier and (weak or self.filters.one_per_take):
                continue
            own = [self.example] if self.example and self.example.take == place.take else []
            if any(_repeats(place, other) for other in (*own, *barred[source], *earlier)):
                continue
            score = float(scores[row]) * (
                1 if labelled[row] else _SAME_TAKE ** min(len(earlier), 3)
            )
            if score < -cost:
                heapq.heappush(queue, (-score, row))
            else:
                shown.setdefault(source, []).append(place)
                hits.append(Found(place, score, bool(labelled[row]), bool(seen[row])))
        return hits


def _repeats(one: Place, other: Place) -> bool:
    shared = min(one.end_s, other.end_s) - max(one.start_s, other.start_s)
    return shared > _SAME_MOMENT * min(one.end_s - one.start_s, other.end_s - other.start_s)
