"""Running a network on windows as they come, with those of one size in one batch."""

from collections import defaultdict
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from locate_core.features.windows import Window

_Tag = TypeVar("_Tag")
_CPU_STEPS = 2048  # what stays in a processor's cache
_GPU_STEPS = 65536


class Batcher(Generic[_Tag]):
    """`run` gets the windows with their tags, and their features [B, T, F] on the device.

    It must change nothing until its work on the device is done, for a batch that runs out of
    memory is tried again in halves.
    """

    def __init__(
        self, device: torch.device, run: Callable[[list[tuple[_Tag, Window]], Tensor], None]
    ) -> None:
        self._device, self._run = device, run
        self._steps = _CPU_STEPS if device.type == "cpu" else _GPU_STEPS
        self._waiting: dict[int, list[tuple[_Tag, Window]]] = defaultdict(list)

    def add(self, tag: _Tag, window: Window) -> None:
        size = len(window.features)
        self._waiting[size].append((tag, window))
        if (len(self._waiting[size]) + 1) * size > self._steps:
            self._send(self._waiting.pop(size))

    def flush(self) -> None:
        while self._waiting:
            self._send(self._waiting.popitem()[1])

    @torch.inference_mode()
    def _send(self, batch: list[tuple[_Tag, Window]]) -> None:
        features = torch.from_numpy(np.stack([window.features for _, window in batch]))
        try:
            self._run(batch, features.to(self._device))
            return
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
        half = len(batch) // 2
        self._steps = min(self._steps, half * features.shape[1])
        self._send(batch[:half])
        self._send(batch[half:])
