"""Classes that the trained model knows too: its proposals count as far as the labels agree."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from locate_core.labels.span import Span, bounds, overlap
from locate_core.learning.examples import Example

_MOST_TRUST = 0.9
_PRIOR_LABELS = 3  # what the project's vocabulary counts for, beside a class's labels
_NOTICED = 0.2  # the score from which the model counts as having found a label
_SAME = 0.5  # the IoU from which two spans are one action


def trust(name: str, evidence: Iterable[tuple[Example, Sequence[Span]]], familiar: float) -> float:
    """How far a model means by `name` what people do, from its proposals for their examples.

    It falls where the model finds nothing at their labels, and where its proposals are right less
    often than their scores promise. `familiar` is the share of the labelled classes that the model
    knows: people who have a scheme of their own are less likely to mean what it does.
    """
    labelled = found = right = promised = 0.0
    for example, proposed in evidence:
        own = [span for span in proposed if span.label == name]
        labels, rejected = (
            bounds([span for span in spans if span.label == name])
            for spans in (example.labels, example.rejected)
        )
        ious = overlap(bounds(own)[:, None], labels)
        hits = (ious >= _SAME).any(1)
        refused = (overlap(bounds(own)[:, None], rejected) >= _SAME).any(1)
        scores = np.array([span.score for span in own])
        labelled += len(labels)
        found += ((ious > 0.3).T * scores / _NOTICED).max(1, initial=0).clip(max=1).sum()
        right += hits.sum()
        promised += scores @ (hits | refused | (name in example.reviewed))
    prior = _PRIOR_LABELS * familiar
    recall = (found + prior / 3) / (labelled + prior / 3)
    precision = (right + prior) / (promised + prior)
    support = (right + prior) / (right + _PRIOR_LABELS)
    return float(_MOST_TRUST * support * (min(1, 2.5 * recall) * min(1, 1.25 * precision)) ** 2)


def blend(learnt: Sequence[Span], proposed: Sequence[Span], share: float) -> list[Span]:
    """One class's spans from both sources, with `share` of each chance from the model's `proposed`."""
    ious = overlap(bounds(proposed)[:, None], bounds(learnt))
    blended, free = [], np.ones(len(learnt), bool)
    for span, row in sorted(zip(proposed, ious, strict=True), key=lambda pair: -pair[0].score):
        own, theirs = 0.0, share * span.score
        if (row * free).max(initial=0) >= _SAME:
            match = int((row * free).argmax())
            free[match], own = False, (1 - share) * learnt[match].score
            span = learnt[match] if own > theirs else span
        blended.append(replace(span, score=round(own + theirs, 5)))
    alone = (span for span, is_free in zip(learnt, free, strict=True) if is_free)
    return blended + [replace(span, score=round((1 - share) * span.score, 5)) for span in alone]
