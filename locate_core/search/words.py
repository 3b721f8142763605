"""Looking for what a reading says."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from locate_core.arrays import Floats
from locate_core.labels.vocabulary import BT20
from locate_core.search.grammar import Clause, Reading, Term
from locate_core.search.labels import Spans
from locate_core.search.lexicon import common_actions
from locate_core.search.model import MEASURED, SearchModel, sigmoid
from locate_core.search.moments import FAINTEST, Moments, in_order, swells, together
from locate_core.search.shelf import Sheet, Shelf

_Curves: TypeAlias = dict[Term, Floats]
_SUREST_GUESS = 0.99  # so that labels come first
_MANNER_SHARE = 0.5  # "sad" counts for less than "walk" does
_LABELS_TO_ADAPT, _LABELS_TO_LEARN_FROM = 3, 200
_SHRINKAGE = 0.02
_LOGIT_AT_LABELS, _LOGIT_AT_LARGE = 1.5, -7.0
_WEAKEST_STEP = 0.15


class WordFinder:
    weakest = 0.08
    convincing = 0.15

    def __init__(
        self,
        reading: Reading,
        model: SearchModel,
        shelf: Shelf,
        labels: Spans,
        rejected: Spans,
        confirmed_only: bool,
    ) -> None:
        self._reading, self._shelf, self._confirmed_only = reading, shelf, confirmed_only
        self._twins = _twins(reading, model) if not confirmed_only else {}
        terms = [*reading.terms, *self._twins.values()]
        self._labels = {term: labels.of(term.class_ids) for term in terms}
        self._rejected = {term: rejected.of(term.class_ids) for term in terms}
        detectors = [_detectors(term, model, shelf, spans) for term, spans in self._labels.items()]
        self._firsts = np.cumsum([0, *map(len, detectors[:-1])])
        every = np.concatenate(detectors).astype(np.float32)
        self._weights, self._biases = every[:, :-1], every[:, -1:]

    def promise(self) -> Floats:
        """[takes]: how well each may hold all that is wanted."""
        chances = self._chances(self._shelf.best_blocks(self._weights).T)
        for term, spans in self._labels.items():
            chances[term][spans.takes] = 1
        clauses = (replace(clause, unwanted=[]) for clause in self._reading.clauses)
        return np.prod([_at_once(clause, chances) for clause in clauses], axis=0)

    def moments(self, sheet: Sheet) -> Moments:
        chances = self._chances(sheet.dot(self._weights))
        for term, labels in self._labels.items():
            if term.class_ids:
                guessed = ~self._rejected[term].cover(sheet) & (not self._confirmed_only)
                chances[term] = np.maximum(chances[term] * guessed, labels.cover(sheet))
        parts = [self._clause(clause, chances, sheet) for clause in self._reading.clauses]
        if self._confirmed_only and not any(term.class_ids for term in self._labels):
            return parts[0][np.zeros(len(parts[0]), bool)]
        if self._reading.ordered:
            return in_order([part[part.scores >= _WEAKEST_STEP] for part in parts], sheet)
        return together(parts, sheet)

    def _chances(self, dots: Floats) -> _Curves:
        logits = np.minimum.reduceat(dots + self._biases, self._firsts)
        chances = _SUREST_GUESS * sigmoid(logits)
        curves = dict(zip(self._labels, chances, strict=True))
        return curves | {t: np.maximum(curves[t], curves[twin]) for t, twin in self._twins.items()}

    def _clause(self, clause: Clause, chances: _Curves, sheet: Sheet) -> Moments:
        found = swells(_at_once(clause, chances), sheet)
        if len(clause.wanted) > 1 or clause.unwanted:
            sure = _at_once(clause, {term: curve == 1 for term, curve in chances.items()})
            return replace(found, labelled=found.mean_of(sure) > 0.5)
        # A label is a hit just as it was drawn, and stands in for any guess that it touches.
        labels = [self._labels[term] for term in clause.wanted[0] if term.class_ids]
        for spans in labels:
            found = found[found.mean_of(spans.cover(sheet)) == 0]
        return Moments.joined([found, *(spans.on(sheet) for spans in labels)])


def _twins(reading: Reading, model: SearchModel) -> dict[Term, Term]:
    """People label a turn when it is all that goes on, so "walk while turning" must measure it."""
    return {
        term: Term("", (name,))
        for clause in reading.clauses
        if len(clause.wanted) + len(clause.unwanted) > 1
        for term in clause.terms
        if (name := "".join(term.concepts) + MEASURED) in model.rows
    }


def _at_once(clause: Clause, chances: _Curves) -> Floats:
    shares = np.array([1 if any_[0].is_action else _MANNER_SHARE for any_ in clause.wanted])
    shares = shares / np.sqrt(shares.sum() * shares.max())
    wanted = (
        np.max([chances[term] for term in any_], axis=0) ** share
        for any_, share in zip(clause.wanted, shares.tolist(), strict=True)
    )
    return np.prod([*wanted, *(1 - chances[term] for term in clause.unwanted)], axis=0)


def _detectors(term: Term, model: SearchModel, shelf: Shelf, labels: Spans) -> Floats:
    """[K, WIDTH + 1]: weights and a bias, for each logit that must be high."""
    rows = [model.rows[concept] for concept in term.concepts]
    known = np.c_[model.weights[rows], model.biases[rows]]
    if rows and len(labels) < _LABELS_TO_ADAPT:
        return known
    some = labels[:: -(-len(labels) // _LABELS_TO_LEARN_FROM)]
    spans = zip(some.takes, some.times_s.tolist(), strict=True)
    shown = np.mean([shelf.stretch(take, *times).mean(0) for take, times in spans], axis=0)
    if not rows:
        return _discriminant(shown, shelf)[None]
    # Labels add nothing to a common action, unless they show something else by that name.
    agrees = sigmoid(known @ np.r_[shown, 1]).min() > FAINTEST
    common = term.name in (*BT20, *common_actions())
    return known if common and agrees else (known + _discriminant(shown, shelf)) / 2


def _discriminant(shown: Floats, shelf: Shelf) -> Floats:
    """Fisher's, between the mean of what is labelled and the library at large."""
    others = shelf.sample
    usual = others.mean(0)
    spread = (others - usual).T @ (others - usual) / len(others) + _SHRINKAGE * np.eye(len(usual))
    weights = np.linalg.solve(spread, shown - usual)
    weights *= (_LOGIT_AT_LABELS - _LOGIT_AT_LARGE) / max(weights @ (shown - usual), 1e-6)
    return np.r_[weights, _LOGIT_AT_LABELS - weights @ shown]
