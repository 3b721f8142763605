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
from safetensors.torch import load
from torch import nn
from torch.utils.data import DataLoader

from locate_core.compute import average, flushing_denormals
from locate_core.errors import InputError
from locate_core.locate.model import LocATe
from locate_core.tensors import save_tensors
from locate_core.training.data.batches import Batch, Batches
from locate_core.training.loop.objective import Objective
from locate_core.training.loop.optimiser import Optimiser

_MAX_GRADIENT = 2.0
_GPU_WORKERS = 4


@dataclass(frozen=True)
class Budget:
    """How long to train: `seconds` if they are given, or else `steps`."""

    steps: int
    seconds: float | None = None

    def spent(self, steps: int, seconds: float) -> float:
        return min(1, seconds / self.seconds if self.seconds else steps / self.steps)


class Trainer:
    def __init__(self, network: LocATe, batches: Batches, device: torch.device) -> None:
        self.batches, self.device = batches, device
        self.network = network.to(device).train()
        self._objective = Objective(batches.recipe.loss, batches.class_counts).to(device)
        self.averaged = deepcopy(network).eval().requires_grad_(False)
        self.steps, self.seconds, self.progress, self.stopped = 0, 0.0, 0.0, False
        self._rows_at_once = batches.recipe.schedule.rows
        self._weights = list(network.parameters())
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
            with flushing_denormals():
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
            state = load(path.read_bytes())  # Windows cannot replace a file that is still mapped.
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
        return nn.ModuleList([self.network, self.averaged])

    def _backward(self, batch: Batch) -> None:
        """When memory runs out, the same batch goes through in smaller parts."""
        rows = len(batch.features)
        while True:
            self._shared.zero_()
            try:
                for first in range(0, rows, self._rows_at_once):
                    part = slice(first, min(rows, first + self._rows_at_once))
                    loss = self._objective(self.network, batch, part) * (part.stop - first) / rows
                    loss.backward()
                    self._news[0] += loss.detach()
                return
            except torch.OutOfMemoryError as error:
                if self._rows_at_once == 1:
                    raise InputError(f"{self.device} is out of memory, even for one row") from error
                self._rows_at_once //= 2

    @torch.no_grad()
    def _update(self) -> None:
        self._gradients *= (_MAX_GRADIENT / self._gradients.norm()).clamp(max=1)
        self._optimiser.step(self.progress)
        keep = min(self.batches.recipe.schedule.averaging, 1 - 1 / self.steps)
        for mean, weight in zip(self.averaged.parameters(), self._weights, strict=True):
            mean.lerp_(weight, 1 - keep)
