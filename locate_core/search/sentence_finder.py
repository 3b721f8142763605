"""Looking for a sentence: its vector is compared with that of each stretch of a few seconds."""

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.locate.card import sigmoid
from locate_core.locate.config import CELL_S
from locate_core.locate.text_model import TextModel
from locate_core.search.grammar import Reading
from locate_core.search.index import SearchIndex, Shortlist
from locate_core.search.keyword_finder import resemblance
from locate_core.search.moments import (
    Moments,
    local_best,
    running_max,
    sliding_windows,
    whole_actions,
)

_WINDOWS_S = (2.7, 5, 10)
_BRIEF_COST = 0.07  # of a cosine. Among many short windows, one fits by chance.
_CONTEXT_S, _CONTEXT_SHARE = 7, 0.3  # so much on either side has this share of a stretch's score
_TURN_SHARE, _TURN_REACH = 0.3, 12  # what a stretch loses if no such turn is within so many cells
_ORDER_SHARE = 1.0


class SentenceFinder:
    convincing = 0.5

    def __init__(self, reading: Reading, model: TextModel, index: SearchIndex) -> None:
        self._index, self._vector = index, model.vectors([reading.sentence])[0]
        steps = [clause.text for clause in reading.clauses if reading.ordered and clause.wanted]
        self._steps = model.vectors(steps) if len(steps) > 1 else None
        self._turns = [term.turn for term in reading.wanted if term.turn]
        unwanted = [term.text for clause in reading.clauses for term in clause.unwanted]
        self._unwanted = model.detectors([text for text in unwanted if text])

    def promise(self) -> Floats:
        cosines = np.convolve(self._index.blocks @ self._vector, [0.3, 0.4, 0.3], "full")[1:-1]
        best = self._index.best_blocks(self._vector[None])[:, 0]
        return resemblance(
            np.maximum(np.maximum.reduceat(cosines, self._index.edges[:-1]), 0.8 * best)
        )

    def moments(self, shortlist: Shortlist) -> Moments:
        windows = [sliding_windows(shortlist, round(s / CELL_S)) for s in _WINDOWS_S]
        first, stop = np.concatenate(windows, axis=1)
        origins = shortlist.origins[shortlist.takes[first]]
        ends, reach = np.ceil(shortlist.limits[first]).astype(int), round(_CONTEXT_S / CELL_S)
        around = np.maximum(first - reach, origins), np.minimum(stop + reach, ends)
        own, context = (
            shortlist.pooled(*cells) @ self._vector for cells in ((first, stop), around)
        )
        cosines = own + _CONTEXT_SHARE * (context - own)
        cosines -= _BRIEF_COST * np.log((around[1] - around[0]).clip(max=38) / (stop - first)).clip(
            0
        )
        if self._steps is not None:
            cosines += _ORDER_SHARE * _in_order(self._steps, first, stop, shortlist)
        found = Moments.guessed(first, stop, resemblance(cosines))
        for turn in self._turns:
            there = running_max(turn.fit(shortlist), shortlist, _TURN_REACH)
            found.scores[:] *= 1 - _TURN_SHARE * (1 - found.mean_of(there))
        for *weights, bias in self._unwanted:
            found.scores[:] *= 1 - found.mean_of(sigmoid(shortlist.dot(np.array(weights)) + bias))
        return whole_actions(local_best(found, shortlist), shortlist)


def _in_order(steps: Floats, first: Ints, stop: Ints, shortlist: Shortlist) -> Floats:
    """How much better each step of a sentence fits its own part of a stretch than the whole of it."""
    sums = np.pad(shortlist.dot(steps).cumsum(1), ((0, 0), (1, 0)))
    edges = np.linspace(first, stop, len(steps) + 1).round().astype(int)
    gains = [
        (row[b] - row[a]) / (b - a).clip(1) - (row[stop] - row[first]) / (stop - first)
        for row, a, b in zip(sums, edges, edges[1:], strict=False)
    ]
    return np.mean(gains, axis=0)
