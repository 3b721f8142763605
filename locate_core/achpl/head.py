"""The paper's two-layer network (section 4.3): from the labelled tubes, labels for the rest."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.tensors import load_tensors, save_tensors

_HIDDEN, _STEPS, _BATCH = 256, 300, 128


class LabelHead(nn.Module):
    """It is small, and stays on the CPU."""

    mean: Tensor
    spread: Tensor

    def __init__(self, classes: Sequence[str], width: int, encoder: str) -> None:
        super().__init__()
        self.classes, self.encoder = list(classes), encoder
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(()))
        self.layers = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(width, _HIDDEN),
            nn.GELU(),
            nn.Dropout(0.5),
            nn.Linear(_HIDDEN, len(classes)),
        )

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.layers((features - self.mean) / self.spread)
        return logits

    @staticmethod
    def fit(
        features: Floats,
        labels: Sequence[str],
        encoder: str = "",
        on_step: Callable[[int, int, float], object] | None = None,
    ) -> "LabelHead":
        """From [items, features]. `encoder` names what made them.

        `on_step` is told the steps done, the steps in all, and the loss.
        """
        classes, targets = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError("label examples of at least two actions first")
        inputs, truth = torch.tensor(features, dtype=torch.float32), torch.from_numpy(targets)
        rarity = 1 / truth.bincount()[truth]  # Each class is drawn as often as any other.
        with torch.random.fork_rng([]), torch.enable_grad():
            torch.default_generator.manual_seed(0)
            head = LabelHead(classes.tolist(), inputs.shape[1], encoder)
            head.mean = inputs.mean(0)
            head.spread = (inputs - head.mean).std().clamp_min(1e-9)
            optimiser = torch.optim.AdamW(head.parameters(), 1e-3, weight_decay=0.1)
            for step in range(_STEPS):
                batch = rarity.multinomial(_BATCH, replacement=True)
                optimiser.zero_grad()
                logits = head(inputs[batch])
                loss = nn.functional.cross_entropy(logits, truth[batch], label_smoothing=0.05)
                loss.backward()
                optimiser.step()
                if on_step:
                    on_step(step + 1, _STEPS, loss.item())
        return head.eval()

    @torch.inference_mode()
    def suggest(self, features: Floats) -> list[tuple[str, float]]:
        """Each item's likeliest label, and its chance."""
        if not len(features):
            return []
        if features.shape[1] != len(self.mean):
            raise InputError(f"the label head was fitted to other features, from {self.encoder}")
        probabilities, best = self(torch.tensor(features, dtype=torch.float32)).softmax(1).max(1)
        return [
            (self.classes[i], p) for i, p in zip(best.tolist(), probabilities.tolist(), strict=True)
        ]

    def save(self, path: Path) -> None:
        save_tensors(
            path, self.state_dict(), classes=json.dumps(self.classes), describer=self.encoder
        )

    @staticmethod
    def load(path: Path) -> "LabelHead":
        tensors, metadata = load_tensors(path)
        try:
            classes = [str(name) for name in json.loads(metadata["classes"])]
            with torch.device("meta"):
                head = LabelHead(classes, len(tensors["mean"]), metadata["describer"])
            head.load_state_dict(tensors, assign=True)
        except (KeyError, ValueError, TypeError, RuntimeError) as error:
            raise InputError("is not a saved label head", path) from error
        return head.eval()
