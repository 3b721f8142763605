"""What is to be trained, on what, and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from locate_core.compute import shared_out
from locate_core.labels.span import Span
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import SpansByClip
from locate_core.training.data.dataset import Dataset, TrainingTake
from locate_core.training.recipe import Recipe


@dataclass(frozen=True)
class TrainingJob:
    data: Dataset
    recipe: Recipe
    device: torch.device
    start: Proposer | None = None  # the model to fine-tune
    keep_classes: bool = True  # whether that model's other classes stay in the new one
    seconds: float | None = None  # for all the networks together, in place of the recipe's steps
    teachers: Sequence[Proposer] = ()  # trained already; the recipe's own are trained in the run

    def plan(self) -> dict[str, Any]:
        """A run resumes from a checkpoint only if this has not changed."""
        return {
            "classes": list(self.data.classes),
            "recipe": self.recipe.model_dump(),
            "from": self.start and self.start.name,
            "seconds": self.seconds,
            "teachers": [teacher.name for teacher in self.teachers],
        }

    def truth(self) -> SpansByClip:
        return {take.key: take.spans for take in self.data.validation}

    def guesses(self, proposer: Proposer) -> dict[str, list[Span]]:
        """The whole ranked list for each validation take, of the classes that it was reviewed for."""
        takes, found = self.data.validation, {}
        for take, spans in zip(takes, propose(proposer, takes, 0), strict=True):
            unknown = set(self.data.classes).difference(take.reviewed or self.data.classes)
            found[take.key] = [span for span in spans if span.label not in unknown]
        return found


def propose(
    proposer: Proposer, takes: Sequence[TrainingTake], min_score: float
) -> list[list[Span]]:
    return shared_out(
        takes, lambda share: proposer.propose((take.motion for take in share), min_score)
    )
