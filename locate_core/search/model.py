"""The search models, as far as a query needs them. Reading one does not load torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.features.windows import STEP_S
from locate_core.files import RESOURCES
from locate_core.locate.card import Card, identity, read_card
from locate_core.project.project import Project
from locate_core.search.lexicon import concepts

MODELS = {name: RESOURCES / f"search_{name}.safetensors" for name in ("default", "open")}
SETTING = "search_model"

# A take is indexed as a row of cells. Each holds a unit vector that a mirror leaves alone, and
# then a few numbers that a mirror negates.
CELL_STEPS = 2
CELL_S = CELL_STEPS * STEP_S
LIKENESS, SIDED = 88, 8
WIDTH = LIKENESS + SIDED
MEASURED = "*"  # ends the name of a concept's twin, which was taught by rule and not by labels


@dataclass(frozen=True, eq=False)
class SearchModel:
    path: Path
    card: Card
    identity: str  # changes whenever the weights do
    rows: Mapping[str, int]  # of the concepts that it was taught
    weights: Floats  # [concepts, WIDTH]: with `biases`, from a cell to each concept's logit
    biases: Floats

    def taught(self, concept: str) -> tuple[str, ...]:
        """`concept` if the model knows it, or else the nearest broader ones that it does."""
        if concept in self.rows:
            return (concept,)
        broader = (name for parent in concepts()[concept].broader for name in self.taught(parent))
        return tuple(dict.fromkeys(broader))


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def read_model(path: Path) -> SearchModel:
    card = read_card(path)
    with safe_open(path, "numpy") as file:
        rows = {name: row for row, name in enumerate(file.metadata()["concepts"].split(","))}
        weights, biases = (file.get_tensor(f"words.{part}") for part in ("weight", "bias"))
    return SearchModel(path, card, identity(path), rows, weights.astype("f4"), biases.astype("f4"))


@cache
def search_model(name: str = "default") -> SearchModel:
    if name.lower() not in MODELS:
        raise InputError(f"there is no search model {name!r}; choose from {', '.join(MODELS)}")
    return read_model(MODELS[name.lower()])


def chosen_model(project: Project) -> str:
    return project.setting(SETTING) or "default"


def choose_model(project: Project, name: str) -> None:
    """Every clip is then due to be indexed again."""
    search_model(name)
    project.set_setting(SETTING, name.lower())
