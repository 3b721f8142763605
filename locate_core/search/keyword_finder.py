"""Looking for keywords: each has a curve of chances over the cells, and operators combine them."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from locate_core.arrays import Floats
from locate_core.locate.card import sigmoid
from locate_core.locate.text_model import TextModel
from locate_core.search.grammar import Clause, Reading
from locate_core.search.index import Place, SearchIndex, Shortlist
from locate_core.search.labels import Spans
from locate_core.search.moments import Moments, find_peaks, in_order, together, whole_actions
from locate_core.search.vocabulary import Term

_Curves: TypeAlias = dict[Term, Floats]
SUREST_GUESS = 0.99  # so that labels come first
_LABELS_TO_ADAPT, _LABELS_TO_LEARN_FROM = 3, 200
_SHRINKAGE = 0.02
_LOGIT_AT_LABELS, _LOGIT_AT_LARGE = 1.5, -7.0
_AGREES, _DISAGREES = 0.3, 0.02  # the model's chance for a name, on what people labelled with it
_WEAKEST_STEP = 0.05
_WHOLE_SHARE = 0.5  # of a score, from the moment as a whole against the query as a whole


def resemblance(cosines: Floats) -> Floats:
    """A score from 0 to 1, for the cosine between a text and a stretch."""
    return SUREST_GUESS * sigmoid(10 * (cosines - 0.45))


class KeywordFinder:
    convincing = 0.3

    def __init__(
        self,
        reading: Reading,
        model: TextModel,
        index: SearchIndex,
        labels: Spans,
        rejected: Spans,
        confirmed_only: bool,
    ) -> None:
        self._reading, self._index, self._confirmed_only = reading, index, confirmed_only
        self._labels = {term: labels.of(term.class_ids) for term in reading.terms}
        self._rejected = {term: rejected.of(term.class_ids) for term in reading.terms}
        every = np.array([_detector(t, model, index, spans) for t, spans in self._labels.items()])
        self._weights, self._biases = every[:, :-1], every[:, -1:]
        plain = all(
            term.text and not term.turn and len(self._labels[term]) < _LABELS_TO_ADAPT
            for term in reading.wanted
        )
        whole = (" then " if reading.ordered else " and ").join(c.text for c in reading.clauses)
        has_choice = any(len(any_) > 1 for clause in reading.clauses for any_ in clause.wanted)
        self._whole = model.vectors([whole])[0] if plain and not has_choice else None

    def promise(self) -> Floats:
        """[takes]: how well each may hold all that is wanted."""
        chances = self._chances(self._index.best_blocks(self._weights).T)
        for term, spans in self._labels.items():
            if term.turn:
                chances[term] = chances[term] * term.turn.possible(self._index)
            chances[term][spans.takes] = 1
        clauses = (replace(clause, unwanted=[]) for clause in self._reading.clauses)
        return np.prod([_at_once(clause, chances) for clause in clauses], axis=0)

    def moments(self, shortlist: Shortlist) -> Moments:
        chances = self._chances(shortlist.dot(self._weights))
        for term, labels in self._labels.items():
            if term.turn:
                chances[term] = (
                    SUREST_GUESS * term.turn.fit(shortlist) * (chances[term] if term.text else 1)
                )
            guessed = ~self._rejected[term].cover(shortlist) & (not self._confirmed_only)
            chances[term] = np.maximum(chances[term] * guessed, labels.cover(shortlist))
        parts = [self._clause(clause, chances, shortlist) for clause in self._reading.clauses]
        if self._reading.ordered:
            found = in_order([part[part.scores >= _WEAKEST_STEP] for part in parts], shortlist)
        else:
            found = together(parts, shortlist)
        if self._whole is None:
            return found
        whole = resemblance(shortlist.pooled(*found.cells(shortlist)) @ self._whole)
        blend = found.scores ** (1 - _WHOLE_SHARE) * whole**_WHOLE_SHARE
        return replace(found, scores=np.where(found.labelled, found.scores, blend))

    def _chances(self, dots: Floats) -> _Curves:
        return dict(zip(self._labels, SUREST_GUESS * sigmoid(dots + self._biases), strict=True))

    def _clause(self, clause: Clause, chances: _Curves, shortlist: Shortlist) -> Moments:
        found = find_peaks(_at_once(clause, chances), shortlist)
        exact = clause.unwanted or any(term.turn for term in clause.terms)  # Its ends are meant.
        if len(clause.wanted) > 1 or exact:
            sure = _at_once(clause, {term: curve == 1 for term, curve in chances.items()})
            found = replace(found, labelled=found.mean_of(sure) > 0.5)
            return found if exact else whole_actions(found, shortlist)
        # A label is a hit just as it was drawn, and stands in for any guess that it touches.
        labels = [self._labels[term] for term in clause.wanted[0] if term.class_ids]
        for spans in labels:
            found = found[found.mean_of(spans.cover(shortlist)) == 0]
        guesses = whole_actions(found, shortlist)
        return Moments.joined([guesses, *(spans.on(shortlist) for spans in labels)])


def _at_once(clause: Clause, chances: _Curves) -> Floats:
    share = len(clause.wanted) ** -0.5
    wanted = (np.max([chances[term] for term in any_], axis=0) ** share for any_ in clause.wanted)
    return np.prod([*wanted, *(1 - chances[term] for term in clause.unwanted)], axis=0)


def _detector(term: Term, model: TextModel, index: SearchIndex, labels: Spans) -> Floats:
    """[cell size + 1]: weights and a bias. Labels adapt a name that the model knows poorly."""
    named = model.detectors([term.text or ("turn" if term.turn else "")])[0]
    if not (term.text or term.turn):
        named = np.r_[0 * named[:-1], -50]
    if not len(labels) or (term.text and len(labels) < _LABELS_TO_ADAPT):
        return named
    some = labels[:: -(-len(labels) // _LABELS_TO_LEARN_FROM)]
    spans = zip(some.takes, some.times_s.tolist(), strict=True)
    shown = np.mean([index.direction(Place(take, *times)) for take, times in spans], axis=0)
    chance = sigmoid(named @ np.r_[shown, 1])
    if chance > _AGREES:
        return named
    learnt = _discriminant(shown, index)
    return learnt if chance < _DISAGREES else (named + learnt) / 2


def _discriminant(shown: Floats, index: SearchIndex) -> Floats:
    """Fisher's, between the mean of what is labelled and the library at large."""
    others = index.sample
    usual = others.mean(0)
    spread = (others - usual).T @ (others - usual) / len(others) + _SHRINKAGE * np.eye(len(usual))
    weights = np.linalg.solve(spread, shown - usual)
    weights *= (_LOGIT_AT_LABELS - _LOGIT_AT_LARGE) / max(weights @ (shown - usual), 1e-6)
    return np.r_[weights, _LOGIT_AT_LABELS - weights @ shown]
