"""What the learner is given: subjects as the models left them, and what people said of them."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from locate_core.labels.span import Span
from locate_core.locate.encoding import Encoding


@dataclass(frozen=True, eq=False)
class Observation:
    """One subject, with no labels."""

    people: Sequence[Encoding]  # the subject's own, and then those of anyone else in the take
    proposed: Sequence[Span] | None = None  # by the trained model; None if it has not been run
    person: int = 0  # the subject's place among the take's people

    @property
    def encoding(self) -> Encoding:
        return self.people[0]


@dataclass(frozen=True)
class Example:
    """One subject's labels."""

    subject_id: int
    labels: Sequence[Span]
    rejected: Sequence[Span] = ()
    reviewed: Set[str] = frozenset()  # the classes for which the lack of a label teaches


def latest_labels(examples: Sequence[Example], budget: int) -> list[list[Span]]:
    """For each example, the labels to learn from: the last of each class, `budget` in all.

    Rare classes keep all of theirs, and every class keeps at least one.
    """
    counts = np.array([*Counter(s.label for e in examples for s in e.labels).values()])
    limits = np.arange(1, budget + 1)
    limit = max(1, int((np.minimum(counts, limits[:, None]).sum(1) <= budget).sum()))
    taken: Counter[str] = Counter()
    kept = []
    for example in reversed(examples):
        own = []
        for span in reversed(example.labels):
            taken[span.label] += 1
            if taken[span.label] <= limit:
                own.append(span)
        kept.append(own[::-1])
    return kept[::-1]
