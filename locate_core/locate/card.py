"""What a model file says about itself. Reading it does not load torch."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, ValidationError
from safetensors import SafetensorError, safe_open

from locate_core.arrays import Floats
from locate_core.errors import InputError, blame
from locate_core.files import RESOURCES
from locate_core.labels.span import UNNAMED
from locate_core.locate.config import DecodingConfig, ModelConfig, Settings

FORMAT_VERSION = 2
DEFAULT_MODEL, OPEN_MODEL = "default", "open"
SHIPPED = {name: RESOURCES / f"{name}.safetensors" for name in (DEFAULT_MODEL, OPEN_MODEL)}
WEIGHTS_NAME = "model.safetensors"
_NON_COMMERCIAL = re.compile(r"non\W?commercial|not for commercial|\bby\W?nc\b", re.IGNORECASE)
_LENGTHS_S = (0.3, 30)


class Calibration(Settings):
    """A logistic curve from a span's raw score, and its length, to the chance that it is right."""

    slope: float = Field(1.0, gt=0)
    length: float = 0.0  # networks are too sure of long spans, and not sure enough of short ones
    shift: float = 0.0
    class_shifts: dict[str, float] = {}  # added for the classes that it under- or overrates

    def chance(self, scores: Floats, lengths_s: Floats, labels: Iterable[str]) -> Floats:
        odds = evidence(scores, lengths_s) @ [self.slope, self.length, self.shift]
        return sigmoid(odds + self._shifts(labels))

    def score_for(self, chances: Floats, labels: Iterable[str]) -> Floats:
        """The lowest score that can reach each chance in its class."""
        boost = (self.length * np.log(_LENGTHS_S)).max() + self._shifts(labels)
        return sigmoid((logit(chances) - self.shift - boost) / self.slope)

    def _shifts(self, labels: Iterable[str]) -> Floats:
        return np.array([self.class_shifts.get(label, 0) for label in labels])


def evidence(scores: Floats, lengths_s: Floats) -> Floats:
    return np.c_[logit(scores), np.log(lengths_s.clip(*_LENGTHS_S)), np.ones(len(scores))]


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits.clip(-50, 50)))


def logit(chances: Floats) -> Floats:
    chances = np.clip(chances.astype(float), 1e-9, 1 - 1e-9)
    return np.log(chances / (1 - chances))


class Part(Settings):
    """One network, and the classes that it answers for."""

    classes: list[str]
    model: ModelConfig
    decoding: DecodingConfig
    calibration: Calibration = Calibration()

    def renamed(self, names: Mapping[str, str]) -> "Part":
        """`names` gives each class's new name."""
        shifts = {
            names[n]: shift for n, shift in self.calibration.class_shifts.items() if n in names
        }
        calibration = self.calibration.model_copy(update={"class_shifts": shifts})
        classes = [names[name] for name in self.classes]
        return self.model_copy(update={"classes": classes, "calibration": calibration})


class Card(Settings):
    """A fine-tuned model has several parts: classes that it was not taught keep their old network."""

    name: str
    parts: list[Part] = Field(min_length=1, max_length=64)
    threshold: float = Field(0.25, ge=0, le=1)  # proposals from this chance up are shown
    thresholds: dict[str, float] = {}  # for the classes that have one of their own
    terms: list[str] = []  # what the training data asks of anyone who uses the weights
    training: dict[str, Any] = {}  # how the weights were made, for people to read

    @property
    def classes(self) -> list[str]:
        return [name for part in self.parts for name in part.classes if name != UNNAMED]

    def threshold_of(self, label: str) -> float:
        """The least chance at which a proposal of that class is shown by default."""
        return self.thresholds.get(label, self.threshold)

    @property
    def non_commercial(self) -> bool:
        return any(map(_NON_COMMERCIAL.search, self.terms))


def weights_path(model: str | Path) -> Path:
    """`model` is "default", "open", a training run's folder, or a weights file."""
    path = SHIPPED[model] if isinstance(model, str) and model in SHIPPED else Path(model)
    if path.is_dir():
        if not (path / WEIGHTS_NAME).is_file():
            raise InputError(f"not a finished training run: it has no {WEIGHTS_NAME}", path)
        return path / WEIGHTS_NAME
    if not path.is_file():
        raise InputError("no such model; give 'default', 'open' or a training run's folder", path)
    return path


def read_card(model: str | Path) -> Card:
    path = weights_path(model)
    with blame(path):
        try:
            with safe_open(path, "numpy") as weights:
                metadata = weights.metadata() or {}
            if int(metadata["format"]) > FORMAT_VERSION:
                raise InputError("made by a newer LocATe Studio; upgrade to use it")
            return Card.model_validate_json(metadata["card"])
        except (SafetensorError, KeyError, ValidationError, ValueError) as error:
            raise InputError("not a LocATe model, or damaged") from error


def identity(model: str | Path) -> str:
    """A name that changes whenever the weights do."""
    digest = hashlib.sha256(weights_path(model).read_bytes()).hexdigest()
    return f"{read_card(model).name}@{digest[:12]}"
