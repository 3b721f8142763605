"""How each shipped model is trained: `open`, from it a `draft`, and from that `default`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL
from locate_core.locate.proposer import Proposer
from locate_core.training.job import TrainingJob
from locate_core.training.pretraining.corpus import corpus, with_postures
from locate_core.training.recipe import recipe_for

DRAFT = "draft"
_SHARED = [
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
    OPEN_MODEL: ["schedule.steps=2400"],
    DRAFT: ["schedule.teachers=2", "schedule.teacher_steps=450", "schedule.steps=2800"],
    # Captions and scripts teach what, and blur when. So the last stage leans on people's spans.
    DEFAULT_MODEL: [
        "schedule.steps=1200",
        "schedule.learning_rate=0.0014",
        "augment.captioned=0.35",
        "augment.close_up=0.45",
        "augment.wander_m=0.006",
    ],
}


def job_for(
    name: str,
    data: Path,
    device: torch.device,
    changes: Sequence[str] = (),
    start: str | None = None,
    teachers: Sequence[str] = (),
) -> TrainingJob:
    takes = corpus(data, commercial=name == OPEN_MODEL)
    if name == DEFAULT_MODEL:
        takes = replace(takes, training=[*map(with_postures, takes.training)])
    return TrainingJob(
        takes,
        recipe_for("default", [*_SHARED, *SETTINGS[name], *changes]),
        device,
        Proposer.load(start, str(device)) if start else None,
        keep_classes=False,
        teachers=[Proposer.load(teacher, str(device)) for teacher in teachers],
    )
