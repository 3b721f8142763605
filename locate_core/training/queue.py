"""Which clip to review next, so that the model learns most from each label."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

_Class = TypeVar("_Class", bound=Hashable)


def teaching_value(expected: Mapping[_Class, float], labelled: Mapping[_Class, int]) -> float:
    """For each span to check, how much of it is of classes that have few labels so far.

    `expected` is the sum of the clip's proposals' scores in each class.
    """
    news = sum(min(count, 2) / (1 + labelled.get(name, 0)) for name, count in expected.items())
    return news / (1 + sum(expected.values()))
