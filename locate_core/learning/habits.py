"""What labels say of each class besides its movement: how long it lasts, and what it occurs with."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.labels.span import bounds, overlap
from locate_core.learning.examples import Example
from locate_core.learning.order import ClassOrder
from locate_core.locate.config import CELL_S

_LENGTH_MARGIN = 1.7


class Habits:
    def __init__(
        self, examples: Sequence[Example], durations_s: Sequence[float], columns: Mapping[str, int]
    ) -> None:
        count = len(columns)
        classes = np.array([columns[span.label] for e in examples for span in e.labels])
        logs = np.log(np.diff(bounds([span for e in examples for span in e.labels]))[:, 0] / CELL_S)
        labels = np.bincount(classes, minlength=count)
        self._log_length = np.bincount(classes, logs, count) / labels
        self._strictness = 0.5 / labels.clip(max=5)
        extremes = np.r_[self._log_length, np.quantile(logs, [0.05, 0.95])]
        self.lengths = (
            float(np.exp(extremes.min())) / _LENGTH_MARGIN,
            float(np.exp(extremes.max())) * _LENGTH_MARGIN,
        )  # of the windows to try, in cells

        self.together = np.eye(count, dtype=bool)  # whether two classes were labelled at one time
        present, once, self._longest_s = np.zeros((3, count))
        for example, duration_s in zip(examples, durations_s, strict=True):
            own = np.array([columns[span.label] for span in example.labels], int)
            times = bounds(example.labels)
            first, second = np.nonzero(overlap(times[:, None], times) > 0.2)
            self.together[own[first], own[second]] = True
            for name, times_seen in Counter(span.label for span in example.labels).items():
                if name in example.reviewed:
                    column = columns[name]
                    present[column] += 1
                    once[column] += times_seen == 1
                    self._longest_s[column] = max(self._longest_s[column], duration_s)
        self._order = ClassOrder(examples, columns)
        self._once = (once / (present + 0.3)) ** 2
        # One subject teaches a class only faintly, but a take is still expected to have its one.
        self._expected = 1 + self._once / present.clip(1) ** 2

    def length_prior(self, windows: Floats) -> Floats:
        """[M, classes], which is 1 at a class's usual length."""
        return np.exp(-self._strictness * (np.log(np.diff(windows)) - self._log_length) ** 2)

    def weigh(self, classes: Ints, windows: Floats, scores: Floats, duration_s: float) -> Floats:
        """Lower a take's peaks where another class fits, out of order, or repeated unusually."""
        rivals, sizes = np.zeros(len(scores)), np.diff(windows)
        for rows in np.array_split(np.argsort(windows[:, 0]), 1 + len(scores) // 256):
            own = windows[rows]
            near = (windows[:, 1] > own[:, 0].min()) & (windows[:, 0] < own[:, 1].max())
            shared = np.minimum(own[:, 1:], windows[near, 1]) - np.maximum(
                own[:, :1], windows[near, 0]
            )
            shared /= np.minimum(sizes[rows], sizes[near].T)
            apart = ~self.together[classes[rows, None], classes[near]]
            rivals[rows] = (shared * apart * scores[near]).max(1, initial=0)
        scores = scores**3 / (scores**2 + rivals**2)
        scores = self._order.weigh(classes, windows.mean(1), scores)
        best = np.zeros(len(self._once))
        np.maximum.at(best, classes, scores)
        # Once to a take says little of a take that is much longer than those that showed it.
        once = self._once * (3 * self._longest_s / duration_s).clip(max=1) ** 2
        return self._expected[classes] * scores * (scores / best[classes]) ** (2 * once[classes])
