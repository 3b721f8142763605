"""The training loop, on one process or on all those of a `torchrun` launch."""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.utils.data import DataLoader

from locate_core.compute import average, mixed_precision
from locate_core.errors import InputError
from locate_core.locate.checkpoint import save_tensors
from locate_core.locate.loss import SetLoss
from locate_core.locate.matcher import Targets
from locate_core.locate.model import LocATe
from locate_core.training.batches import Batch, Batches
from locate_core.training.descriptions import DescriptionLoss
from locate_core.training.optimiser import Optimiser

_MAX_GRADIENT = 2.0
_GPU_WORKERS = 4


@dataclass(frozen=True)
class Budget:
    """How long to train: `seconds` if they are given, or else `steps`."""

    steps: int
    seconds: float | None = None

    def spent(self, steps: int, seconds: float) -> float:
        return min(1, seconds / self.seconds if self.seconds else steps / self.steps)


class Objective(nn.Module):
    def __init__(self, network: LocATe, batches: Batches) -> None:
        super().__init__()
        self.network = network
        self.spans = SetLoss(batches.recipe.loss, batches.class_counts)
        said = [take.description for take in batches.takes]
        self.words = (
            DescriptionLoss(said, list(batches.class_ids), network.config.width)
            if any(said)
            else None
        )

    def forward(self, batch: Batch) -> Tensor:
        with mixed_precision(batch.features.device, training=True):
            output = self.network(batch.features)
            words = self.words(output, batch) if self.words else 0
        return self.spans(output, batch.targets) + words


class Trainer:
    def __init__(self, network: LocATe, batches: Batches, device: torch.device) -> None:
        self.batches, self.device = batches, device
        self.objective = Objective(network, batches).to(device).train()
        self.averaged = deepcopy(network).eval().requires_grad_(False)
        self.steps, self.seconds, self.progress, self.stopped = 0, 0.0, 0.0, False
        self._rows_at_once = batches.recipe.schedule.rows
        self._weights = list(self.objective.parameters())
        self._optimiser = Optimiser(self._weights, batches.recipe.schedule)
        # The gradients are views of one tensor, so processes share them in a single exchange. It
        # ends with the loss, the progress and the wish to stop, so all stop on the same step.
        sizes = [weight.numel() for weight in self._weights]
        self._shared = torch.zeros(sum(sizes) + 3, device=device)
        self._gradients, self._news = self._shared.split([sum(sizes), 3])
        for weight, part in zip(self._weights, self._gradients.split(sizes), strict=True):
            weight.grad = part.view_as(weight)

    def run(self, budget: Budget, stop_wanted: Callable[[], bool]) -> Iterator[float]:
        """Yields each step's loss. Time that the caller then spends is not counted."""
        on_gpu = self.device.type == "cuda"
        loader = DataLoader(
            self.batches,
            None,
            sampler=itertools.count(self.steps),
            num_workers=_GPU_WORKERS * on_gpu,
            pin_memory=on_gpu,
        )
        batches = iter(loader)
        while self.progress < 1 and not self.stopped:
            began = time.monotonic()
            self._backward(next(batches))
            self.steps += 1
            self._news[1] = budget.spent(self.steps, self.seconds + time.monotonic() - began)
            self._news[2] = float(stop_wanted())
            loss, progress, stop = average(self._shared)[-3:].tolist()
            if not math.isfinite(loss):
                raise InputError(
                    f"the loss is not a number at step {self.steps}; lower schedule.learning_rate"
                )
            self.progress, self.stopped = round(progress, 6), stop > 0
            self._update()
            self.seconds += time.monotonic() - began
            yield loss

    def save(self, path: Path) -> None:
        optimiser = {
            f"optimiser.{name}": values for name, values in self._optimiser.state().items()
        }
        clock = torch.tensor([self.steps, self.seconds, self.progress], dtype=torch.double)
        save_tensors(path, self._networks().state_dict() | optimiser | {"clock": clock})

    def resume(self, path: Path) -> None:
        """Carry on from the checkpoint at `path`, if there is one."""
        if not path.exists():
            return
        try:
            state = load_file(path)
            self._networks().load_state_dict(
                {name: state[name] for name in self._networks().state_dict()}
            )
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise InputError(
                "this checkpoint is damaged; delete it to start again", path
            ) from error
        self._optimiser.restore(
            {k.partition(".")[2]: v for k, v in state.items() if k.startswith("optimiser.")}
        )
        steps, self.seconds, self.progress = state["clock"].tolist()
        self.steps = int(steps)

    def _networks(self) -> nn.Module:
        return nn.ModuleList([self.objective, self.averaged])

    def _backward(self, batch: Batch) -> None:
        """When memory runs out, the same batch goes through in smaller parts."""
        rows = len(batch.features)
        while True:
            self._shared.zero_()
            try:
                for first in range(0, rows, self._rows_at_once):
                    part = _rows(batch, slice(first, first + self._rows_at_once), self.device)
                    loss = self.objective(part) * len(part.features) / rows
                    loss.backward()
                    self._news[0] += loss.detach()
                return
            except torch.OutOfMemoryError:
                if self._rows_at_once == 1:
                    raise
                self._rows_at_once //= 2

    @torch.no_grad()
    def _update(self) -> None:
        self._gradients *= (_MAX_GRADIENT / self._gradients.norm()).clamp(max=1)
        self._optimiser.step(self.progress)
        keep = min(self.batches.recipe.schedule.averaging, self.steps / (self.steps + 9))
        for mean, weight in zip(
            self.averaged.parameters(), self.objective.network.parameters(), strict=True
        ):
            mean.lerp_(weight, 1 - keep)


def _rows(batch: Batch, rows: slice, device: torch.device) -> Batch:
    def part(values: Tensor) -> Tensor:
        return values[rows].to(device, non_blocking=True)

    return Batch(
        part(batch.features),
        Targets(*map(part, batch.targets)),
        part(batch.takes),
        part(batch.crops),
    )
