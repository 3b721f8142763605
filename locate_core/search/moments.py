"""Scored stretches of a shortlist: finding them in a curve, and joining them."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, fields, replace

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.locate.config import CELL_S
from locate_core.search.index import Shortlist, ranges

FAINTEST = 0.002
_EDGE, _PEAK_REACH = 0.5, 8  # A moment ends at this share of any peak within so many cells.
_BRIEF = 0.8 / CELL_S  # anything shorter is more likely a flicker
_SHORTEST = 1.0 / CELL_S  # of a hit
_INSIDE, _LEAST_PART = 0.7, 0.2  # of a guess that lies in an action, and their least IoU
SMOOTHING = np.array([0.25, 0.5, 0.25], np.float32)
_NEIGHBOURS = np.arange(-6, 6)
_LEAD, _PAUSE, _CONTEXT, _NEAR = (time_s / CELL_S for time_s in (0.25, 2, 4, 8))


@dataclass(frozen=True, eq=False)
class Moments:
    starts: Floats
    ends: Floats
    scores: Floats
    labelled: Bools  # a person's label, and not a guess

    @classmethod
    def guessed(cls, starts: Ints, ends: Ints, scores: Floats) -> "Moments":
        return cls(starts.astype(float), ends.astype(float), scores, np.zeros(len(scores), bool))

    @classmethod
    def joined(cls, parts: Sequence["Moments"]) -> "Moments":
        """In order of their starts."""
        every = cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))
        return every[every.starts.argsort(kind="stable")]

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Ints | Bools) -> "Moments":
        return Moments(self.starts[rows], self.ends[rows], self.scores[rows], self.labelled[rows])

    def takes(self, shortlist: Shortlist) -> Ints:
        return shortlist.takes[self.starts.astype(int)]

    def cells(self, among: Sized) -> tuple[Ints, Ints]:
        """The first cell of each, and one past its last."""
        first = self.starts.round().astype(int).clip(max=len(among) - 1)
        return first, self.ends.round().astype(int).clip(first + 1, len(among))

    def mean_of(self, curve: Floats | Bools) -> Floats:
        sums, (first, stop) = np.r_[0, curve.cumsum(dtype=float)], self.cells(curve)
        return (sums[stop] - sums[first]) / (stop - first)


def running_max(curve: Floats, shortlist: Shortlist, reach: int) -> Floats:
    """The most within `reach` cells in the same take."""
    most, covered = curve.copy(), 0
    while covered < reach:
        shift = min(covered + 1, reach - covered)
        same = shortlist.takes[shift:] == shortlist.takes[:-shift]
        earlier, later = most[:-shift] * same, most[shift:] * same
        np.maximum(most[shift:], earlier, out=most[shift:])
        np.maximum(most[:-shift], later, out=most[:-shift])
        covered += shift
    return most


def find_peaks(chances: Floats, shortlist: Shortlist, brief_cells: float = _BRIEF) -> Moments:
    """Where a curve of chances stands high."""
    curve = np.convolve(chances * shortlist.real, SMOOTHING, "same") * shortlist.real
    high = (curve > FAINTEST) & (curve > _EDGE * running_max(curve, shortlist, _PEAK_REACH))
    edges = np.flatnonzero(np.diff(high, prepend=False))  # every take ends in an empty cell
    starts, ends = edges[::2], edges[1::2]
    found = Moments.guessed(starts, ends, np.maximum.reduceat(curve, edges)[::2])
    trust = np.sqrt((ends - starts) / brief_cells).clip(max=1)
    return replace(found, scores=(found.scores + found.mean_of(curve)) / 2 * trust)


def sliding_windows(shortlist: Shortlist, size: int, stride: int = 4) -> tuple[Ints, Ints]:
    """The first cell of each window, and one past its last. A shorter take is one window."""
    room = (shortlist.sizes - size).clip(0)
    counts = -(-room // stride) + 1
    offsets = np.minimum(ranges(0 * counts, counts) * stride, room.repeat(counts))
    first = shortlist.starts.repeat(counts) + offsets
    return first, first + shortlist.sizes.clip(max=size).repeat(counts)


def local_best(moments: Moments, shortlist: Shortlist) -> Moments:
    """Those that no moment with nearly the same middle beats."""
    middles = ((moments.starts + moments.ends) / 2).astype(int)
    best = np.full(len(shortlist), 0, moments.scores.dtype)
    np.maximum.at(best, middles, moments.scores)
    reach = int(np.median(moments.ends - moments.starts) / 4) if len(moments) else 0
    return moments[moments.scores >= running_max(best, shortlist, reach)[middles]]


def whole_actions(moments: Moments, shortlist: Shortlist) -> Moments:
    """Each guess grows to the ends of the proposed action that it is part of, and is no fragment."""
    starts, ends = moments.starts, moments.ends
    if len(shortlist.segments):
        segments = shortlist.segments[
            shortlist.segments.sum(1, where=[True, True, False]).argsort()
        ]
        rows = (segments[:, 0] + segments[:, 1]).searchsorted(starts + ends)[:, None] + _NEIGHBOURS
        first, last, chances = segments[rows.clip(0, len(segments) - 1)].transpose(2, 0, 1)
        shared = np.minimum(last, ends[:, None]) - np.maximum(first, starts[:, None])
        iou = shared / (np.maximum(last, ends[:, None]) - np.minimum(first, starts[:, None]))
        fits = (shared > _INSIDE * (ends - starts)[:, None]) & (iou > _LEAST_PART)
        best = (np.arange(len(rows)), (fits * iou * chances).argmax(1))
        starts, ends = np.where(fits[best], [first[best], last[best]], [starts, ends])
    own = moments.starts.astype(int)
    lacking = (_SHORTEST - (ends - starts)).clip(0)
    origins, limits = shortlist.origins[shortlist.takes[own]], shortlist.limits[own]
    ends = np.minimum(np.maximum(ends + lacking / 2, origins + _SHORTEST), limits)
    starts = np.maximum(np.minimum(starts - lacking / 2, limits - _SHORTEST), origins)
    starts, ends = np.where(moments.labelled, [moments.starts, moments.ends], [starts, ends])
    return replace(moments, starts=starts, ends=ends)


def in_order(parts: Sequence[Moments], shortlist: Shortlist) -> Moments:
    """Each part starts after the one before, and no later than a short pause after it ends."""
    chain, latest = parts[0], parts[0].starts
    for count, part in enumerate(parts[1:], 2):
        if not len(chain):
            break
        rows, fits = _neighbours(part, chain, latest, shortlist)
        starts = part.starts[:, None]
        fits &= (latest[rows] + _LEAD <= starts) & (starts <= chain.ends[rows] + _PAUSE)
        best = rows[np.arange(len(part)), (chain.scores[rows] * fits).argmax(1)]
        follows = np.flatnonzero(fits.any(1))
        before, part = chain[best[follows]], part[follows]
        chain = Moments(
            np.maximum(before.starts, part.starts - _CONTEXT) if count == 2 else before.starts,
            np.minimum(part.ends, part.starts + _CONTEXT) if count == len(parts) else part.ends,
            before.scores ** (1 - 1 / count) * part.scores ** (1 / count),
            before.labelled & part.labelled,
        )
        latest = part.starts
    return chain


def together(parts: Sequence[Moments], shortlist: Shortlist) -> Moments:
    """The parts near one another, in any order. One that is missing costs dearly."""
    found = []
    for anchors in parts:
        starts, ends, scores = anchors.starts, anchors.ends, anchors.scores
        labelled = anchors.labelled
        for part in (part for part in parts if part is not anchors):
            if not len(part):
                scores, labelled = scores * FAINTEST / 2, labelled & False
                continue
            rows, fits = _neighbours(anchors, part, part.starts, shortlist)
            gaps = np.maximum(
                part.starts[rows] - anchors.ends[:, None], anchors.starts[:, None] - part.ends[rows]
            )
            worth = part.scores[rows] * fits / (1 + (gaps.clip(0) / _NEAR) ** 2)
            near, worth = part[rows[np.arange(len(rows)), worth.argmax(1)]], worth.max(1)
            shown = worth > FAINTEST
            starts = np.where(shown, np.minimum(starts, near.starts), starts)
            ends = np.where(shown, np.maximum(ends, near.ends), ends)
            scores, labelled = scores * worth.clip(FAINTEST / 2), labelled & near.labelled & shown
        found.append(Moments(starts, ends, scores ** (1 / len(parts)), labelled))
    return Moments.joined(found)


def _neighbours(
    of: Moments, among: Moments, places: Floats, shortlist: Shortlist
) -> tuple[Ints, Bools]:
    """[len(of), K]: rows of `among` whose sorted `places` are near, and which share the take."""
    rows = (places.searchsorted(of.starts)[:, None] + _NEIGHBOURS).clip(0, len(among) - 1)
    return rows, among.takes(shortlist)[rows] == of.takes(shortlist)[:, None]
