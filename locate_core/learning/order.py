"""The order of classes in recordings that follow a script, as those of a study often do."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.learning.examples import Example

_BY_CHANCE = 0.4  # a take must agree with the order more than this for it to count
_FEW_CLASSES = 4  # so few are often in order by chance


class ClassOrder:
    def __init__(self, examples: Sequence[Example], columns: Mapping[str, int]) -> None:
        """It is learnt from the classes that come just once in a subject that is done for them."""
        votes, seen = np.zeros((2, len(columns), len(columns)))
        for example in examples:
            counts = Counter(span.label for span in example.labels)
            spans = [span for span in example.labels if span.label in example.reviewed]
            own = np.array([columns[span.label] for span in spans], int)
            once = np.array([counts[span.label] == 1 for span in spans], bool)
            starts_s = np.array([span.start_s for span in spans])[once]
            votes[np.ix_(own[once], own[once])] += np.sign(starts_s - starts_s[:, None])
            seen[np.ix_(own, own)] += 1
        self._before = votes / seen.clip(1)  # 1 if the row's class always comes first; -1 if never

    def weigh(self, classes: Ints, middles: Floats, scores: Floats) -> Floats:
        """Lower the peaks that are out of order, as far as the take's best ones are in order."""
        weighed = scores
        for _ in range(2):
            ranked = np.argsort(-weighed)
            best = ranked[np.unique(classes[ranked], return_index=True)[1]]
            if len(best) <= _FEW_CLASSES:
                break
            order = self._before[classes[:, None], classes[best]]
            agreement = np.sign(middles[best] - middles[:, None]) * order
            weights = weighed[best] / weighed[best].mean()
            agreed = weights @ agreement[best] @ weights / (weights.sum() ** 2 - weights @ weights)
            trust = max(0, (agreed - _BY_CHANCE) / (1 - _BY_CHANCE))
            weighed = scores * np.exp(-trust * ((-agreement).clip(0) @ weights).clip(max=2))
        return weighed
