"""How each shipped model is trained."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch

from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL
from locate_core.locate.proposer import Proposer
from locate_core.training.job import TrainingJob
from locate_core.training.pretraining.corpus import corpus
from locate_core.training.recipe import recipe_for

_BOTH = [
    "model.cell_size=128",
    "augment.captioned=0.6",
    "augment.close_up=0.7",
    "augment.speed=0.3",
    "schedule.averaging=0.997",
]
SETTINGS = {
    OPEN_MODEL: [*_BOTH, "schedule.steps=2000"],
    DEFAULT_MODEL: [*_BOTH, "schedule.steps=2000"],
}


def job_for(
    name: str,
    data: Path,
    device: torch.device,
    changes: Sequence[str] = (),
    held_out: Iterable[str] = (),
) -> TrainingJob:
    """`default` starts from `open`. CMU takes that are `held_out` teach it nothing more."""
    takes = corpus(data, commercial=name == OPEN_MODEL, held_out=held_out)
    start = Proposer.load(OPEN_MODEL, str(device)) if name == DEFAULT_MODEL else None
    recipe = recipe_for("default", [*SETTINGS[name], *changes])
    return TrainingJob(takes, recipe, device, start, keep_classes=False)
