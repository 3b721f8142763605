"""How the weights move, and how fast at each point of a run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor

from locate_core.compute import mixed_precision
from locate_core.training.recipe import ScheduleConfig

_MUON_RATE = 5  # times Adam's
_NARROWEST_MATRIX = 64
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal (Jordan et al., 2024).

    torch's own takes a matrix at a time, always in bfloat16, which most processors emulate. This
    one stacks the matrices of a shape, in the precision that suits the device.
    """

    def __init__(self, matrices: list[Tensor], lr: float, weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": alike} for alike in by_shape.values()]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.9})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            velocity = self.state[matrices[0]].setdefault("velocity", torch.zeros_like(gradients))
            velocity.mul_(group["momentum"]).add_(gradients)
            updates = _orthogonal(gradients.add_(velocity, alpha=group["momentum"]))
            scale = max(1, updates.shape[1] / updates.shape[2]) ** 0.5
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * scale)


def _orthogonal(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    with mixed_precision(matrices.device, training=True):
        for _ in range(5):
            gram = matrices @ matrices.mT
            matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices


class Optimiser:
    """Muon for the wide matrices if the schedule asks for it, and Adam for the rest."""

    def __init__(self, parameters: Iterable[Tensor], config: ScheduleConfig) -> None:
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for parameter in parameters:
            wide = parameter.ndim == 2 and min(parameter.shape) >= _NARROWEST_MATRIX
            (matrices if wide and config.optimiser == "muon" else others).append(parameter)
        rate, decay = config.learning_rate, config.weight_decay
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=decay, fused=True)
        ]
        if matrices:
            self._parts.append(Muon(matrices, _MUON_RATE * rate, decay))

    def step(self, progress: float) -> None:
        """The rate rises over the run's first twentieth, holds, and falls to near nothing."""
        share = min(0.05 + progress / 0.05, 1, 0.05 + (1 - progress) / 0.6)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = part.defaults["lr"] * share
            part.step()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{name}": values
            for number, part in enumerate(self._parts)
            for index, entries in part.state_dict()["state"].items()
            for name, values in entries.items()
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for number, part in enumerate(self._parts):
            entries: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for key, values in state.items():
                owner, index, name = key.split(".")
                if int(owner) == number:
                    entries[int(index)][name] = values
            part.load_state_dict(part.state_dict() | {"state": entries})
