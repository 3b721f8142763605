"""Scored stretches of a sheet: finding them in a curve, and joining them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.search.model import CELL_S
from locate_core.search.shelf import Sheet

FAINTEST = 0.02
_EDGE, _PEAK_REACH = 0.5, 8  # A moment ends at this share of any peak within so many cells.
_BRIEF = 0.8 / CELL_S  # anything shorter is more likely a flicker
_SMOOTHING = np.array([0.25, 0.5, 0.25], np.float32)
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

    def takes(self, sheet: Sheet) -> Ints:
        return sheet.takes[self.starts.astype(int)]

    def mean_of(self, curve: Floats | Bools) -> Floats:
        sums = np.r_[0, curve.cumsum(dtype=float)]
        first = self.starts.round().astype(int).clip(max=len(curve) - 1)
        stop = self.ends.round().astype(int).clip(first + 1, len(curve))
        return (sums[stop] - sums[first]) / (stop - first)


def running_max(curve: Floats, sheet: Sheet, reach: int) -> Floats:
    """The most within `reach` cells in the same take."""
    most, covered = curve.copy(), 0
    while covered < reach:
        shift = min(covered + 1, reach - covered)
        same = sheet.takes[shift:] == sheet.takes[:-shift]
        earlier, later = most[:-shift] * same, most[shift:] * same
        np.maximum(most[shift:], earlier, out=most[shift:])
        np.maximum(most[:-shift], later, out=most[:-shift])
        covered += shift
    return most


def swells(chances: Floats, sheet: Sheet) -> Moments:
    """Where a curve of chances stands high."""
    curve = np.convolve(chances * sheet.real, _SMOOTHING, "same") * sheet.real
    high = (curve > FAINTEST) & (curve > _EDGE * running_max(curve, sheet, _PEAK_REACH))
    edges = np.flatnonzero(np.diff(high, prepend=False))  # every take ends in an empty cell
    starts, ends = edges[::2], edges[1::2]
    found = Moments.guessed(starts, ends, np.maximum.reduceat(curve, edges)[::2])
    trust = np.sqrt((ends - starts) / _BRIEF).clip(max=1)
    return replace(found, scores=(found.scores + found.mean_of(curve)) / 2 * trust)


def in_order(parts: Sequence[Moments], sheet: Sheet) -> Moments:
    """Each part starts after the one before, and no later than a short pause after it ends."""
    chain, latest = parts[0], parts[0].starts
    for count, part in enumerate(parts[1:], 2):
        if not len(chain):
            break
        rows, fits = _neighbours(part, chain, latest, sheet)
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


def together(parts: Sequence[Moments], sheet: Sheet) -> Moments:
    """The parts near one another, in any order. One that is missing costs dearly."""
    found = []
    for anchors in parts:
        starts, ends, scores = anchors.starts, anchors.ends, anchors.scores
        labelled = anchors.labelled
        for part in (part for part in parts if part is not anchors):
            if not len(part):
                scores, labelled = scores * FAINTEST / 2, labelled & False
                continue
            rows, fits = _neighbours(anchors, part, part.starts, sheet)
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


def _neighbours(of: Moments, among: Moments, places: Floats, sheet: Sheet) -> tuple[Ints, Bools]:
    """[len(of), K]: rows of `among` whose sorted `places` are near, and which share the take."""
    rows = (places.searchsorted(of.starts)[:, None] + _NEIGHBOURS).clip(0, len(among) - 1)
    return rows, among.takes(sheet)[rows] == of.takes(sheet)[:, None]
