"""Scene features (section 3.1), from the lower layers of an ImageNet network."""

from collections.abc import Sequence
from pathlib import Path

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from locate_core.achpl.config import Preset
from locate_core.achpl.frozen import Frozen, loading
from locate_core.video import Picture


class Backbone:
    def __init__(self, preset: Preset, folder: Path, device: torch.device) -> None:
        with torch.device("meta"):  # The layers that are dropped then never take memory.
            network = timm.create_model(preset.backbone.removeprefix("timm/"))
        with loading(folder):
            network.load_state_dict(load_file(folder / "model.safetensors"), assign=True)
        layers: list[nn.Module] = []
        for part in network.children():
            layers += part if isinstance(part, nn.Sequential) else [part]
        self._frozen = Frozen(nn.Sequential(*layers[: preset.layers]), device)
        self._unit = preset.unit

    def __call__(self, pictures: Sequence[Picture]) -> Tensor:
        """[pictures, channels, rows, columns]"""
        features: Tensor = self._frozen.network(self._frozen.batch(pictures))
        return features.float() / self._unit
