"""Learning from each step as it comes (section 3.4), and keeping what was learnt."""

from collections import deque
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from locate_core.achpl.config import Preset
from locate_core.achpl.predictor import Predictor
from locate_core.errors import InputError
from locate_core.tensors import load_tensors, save_tensors

_SURPRISE = 1.5  # times the recent mean loss
_RECENT = 30  # steps


class Learner:
    """The predictor's weights carry from video to video. Its memory of a scene does not."""

    def __init__(self, preset: Preset, device: torch.device) -> None:
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(0)
            self.predictor = Predictor(preset).to(device)
        self.preset = preset
        self.steps = 0
        self._losses: deque[float] = deque(maxlen=_RECENT)
        self._optimiser = torch.optim.Adam(self.predictor.parameters(), preset.rate, fused=True)

    def rate(self, loss: float) -> float:
        """A loss that jumps marks a new event, and not a fault to be learnt away."""
        surprised = bool(self._losses) and loss > _SURPRISE * fmean(self._losses)
        preset = self.preset
        return preset.rate * (preset.surprised_factor if surprised else preset.calm_factor)

    def update(self, loss: Tensor) -> None:
        value = loss.item()
        self._optimiser.param_groups[0]["lr"] = self.rate(value)
        self._losses.append(value)
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()
        self.steps += 1

    def save(self, path: Path) -> None:
        save_tensors(
            path, self.predictor.state_dict(), achpl=self.preset.name, steps=str(self.steps)
        )

    def load(self, path: Path) -> None:
        tensors, metadata = load_tensors(path)
        if not ("achpl" in metadata and metadata.get("steps", "").isdecimal()):
            raise InputError("is not a saved AC-HPL state", path)
        if metadata["achpl"] != self.preset.name:
            raise InputError(
                f"was learnt with the preset {metadata['achpl']!r}, not {self.preset.name!r}", path
            )
        shapes = {name: values.shape for name, values in self.predictor.state_dict().items()}
        if shapes != {name: values.shape for name, values in tensors.items()}:
            raise InputError("its weights do not fit this preset's predictor", path)
        self.predictor.load_state_dict(tensors)
        self.steps = int(metadata["steps"])
        self._losses.clear()
        self._optimiser.state.clear()
