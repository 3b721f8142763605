"""Which clip to review next, so that the model learns most from each label."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from locate_core.project.figures import dashboard, expected_spans
from locate_core.project.project import Project

_Class = TypeVar("_Class", bound=Hashable)


def teaching_value(expected: Mapping[_Class, float], labelled: Mapping[_Class, int]) -> float:
    """For each span to check, how much of it is of classes that have few labels so far.

    `expected` is the sum of the clip's proposals' scores in each class.
    """
    news = sum(min(count, 2) / (1 + labelled.get(name, 0)) for name, count in expected.items())
    return news / (1 + sum(expected.values()))


@dataclass(frozen=True)
class Queue:
    values: Mapping[int, float] = field(default_factory=dict)  # by clip id

    @classmethod
    def of(cls, project: Project) -> "Queue":
        labelled = dashboard(project).spans
        return cls(
            {
                clip: teaching_value(spans, labelled)
                for clip, spans in expected_spans(project).items()
            }
        )

    def value(self, clip_id: int) -> float:
        return self.values.get(clip_id, 0)
