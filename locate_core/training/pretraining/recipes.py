"""How each shipped model is trained."""

from collections.abc import Sequence
from pathlib import Path

import torch

from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL
from locate_core.locate.proposer import Proposer
from locate_core.training.job import TrainingJob
from locate_core.training.pretraining.corpus import corpus
from locate_core.training.recipe import recipe_for

_BOTH = [
    "model.cell_size=128",
    "model.dropout=0.13",
    "loss.concept_weight=1.5",
    "augment.captioned=0.6",
    "augment.close_up=0.7",
    "augment.speed=0.3",
    "augment.wander_m=0.015",
    "schedule.averaging=0.997",
]
SETTINGS = {
    OPEN_MODEL: [*_BOTH, "schedule.steps=2400"],
    DEFAULT_MODEL: [
        *_BOTH,
        "schedule.teachers=2",
        "schedule.teacher_steps=450",
        "schedule.steps=2800",
    ],
}


def job_for(
    name: str,
    data: Path,
    device: torch.device,
    changes: Sequence[str] = (),
) -> TrainingJob:
    """`default` starts from `open`."""
    takes = corpus(data, commercial=name == OPEN_MODEL)
    start = Proposer.load(OPEN_MODEL, str(device)) if name == DEFAULT_MODEL else None
    recipe = recipe_for("default", [*SETTINGS[name], *changes])
    return TrainingJob(takes, recipe, device, start, keep_classes=False)
