"""Training a search model on the CPU, and writing its file."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from pathlib import Path

import torch

from locate_core.locate.card import FORMAT_VERSION, Card, Part
from locate_core.locate.config import DecodingConfig
from locate_core.search.learning.corpus import Corpus
from locate_core.search.learning.objective import Objective
from locate_core.tensors import save_tensors
from locate_core.training.batches import Batches
from locate_core.training.optimiser import Optimiser
from locate_core.training.recipe import Recipe

_MAX_GRADIENT = 2.0


def train(
    corpus: Corpus, recipe: Recipe, track: Callable[[Sequence[int]], Iterable[int]] = iter
) -> Objective:
    """The result holds a moving average of the weights."""
    schedule = recipe.schedule
    torch.manual_seed(schedule.seed)
    batches = Batches(corpus.takes, corpus.drawn, recipe, [schedule.seed])
    objective = Objective(corpus, recipe.model).train()
    objective.network.mean.copy_(torch.from_numpy(batches.mean))
    objective.network.spread.copy_(torch.from_numpy(batches.spread))
    averaged = deepcopy(objective).eval().requires_grad_(False)
    optimiser = Optimiser(objective.parameters(), schedule)
    for step in track(range(schedule.steps)):
        objective.zero_grad()
        objective(batches[step]).backward()
        torch.nn.utils.clip_grad_norm_(
            objective.parameters(), _MAX_GRADIENT, error_if_nonfinite=True
        )
        optimiser.step((step + 1) / schedule.steps)
        keep = min(schedule.averaging, step / (step + 9))
        for mean, weight in zip(averaged.parameters(), objective.parameters(), strict=True):
            mean.lerp_(weight.detach(), 1 - keep)
    return averaged


def save(
    path: Path, trained: Objective, recipe: Recipe, name: str, terms: list[str], **facts: str
) -> None:
    part = Part(classes=[], model=recipe.model, decoding=DecodingConfig())
    settings = recipe.model_dump(include={"augment", "schedule"})
    card = Card(name=name, parts=[part], terms=terms, training=settings | facts)
    weights = trained.network.state_dict() | {
        "words.weight": trained.word_weights(),
        "words.bias": trained.word_biases(),
    }
    save_tensors(
        path,
        {key: values.half() for key, values in weights.items()},
        format=str(FORMAT_VERSION),
        card=card.model_dump_json(),
        concepts=",".join(trained.names),
    )
