"""Loading pretrained networks, and making them quick to run. They are never trained."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from locate_core.compute import mixed_precision
from locate_core.errors import InputError
from locate_core.video import Picture

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # each colour's mean and deviation
_UNFIT = "does not hold the network that its name says, or is damaged"


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(_UNFIT, folder) from error


def load_transformer(architecture: Any, folder: Path) -> Any:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with loading(folder):
        network, outcome = architecture.from_pretrained(
            folder, use_safetensors=True, local_files_only=True, output_loading_info=True
        )
    if outcome["missing_keys"]:  # It would run, on random weights.
        raise InputError(_UNFIT, folder)
    return network


class Frozen:
    """A network in the quickest precision that the device has, with its batch norms folded away."""

    def __init__(self, network: nn.Module, device: torch.device) -> None:
        with mixed_precision(device, training=True):
            self.dtype = torch.bfloat16 if torch.is_autocast_enabled(device.type) else torch.float32
        _fold_norms(network.eval().requires_grad_(False))
        self.network: Any = network.to(device, self.dtype)
        self.network.to(memory_format=torch.channels_last)
        self.device = device

    def batch(
        self, pictures: Sequence[Picture], colours: Sequence[Sequence[float]] = IMAGENET
    ) -> Tensor:
        """[pictures, 3, height, width]"""
        mean, deviation = 255 * torch.tensor(colours, device=self.device)
        pixels = torch.from_numpy(np.stack(pictures)).to(self.device)
        return ((pixels - mean) / deviation).to(self.dtype).permute(0, 3, 1, 2)


def _fold_norms(network: nn.Module) -> None:
    for parent in list(network.modules()):
        children: list[tuple[str, Any]] = list(parent.named_children())
        for (_, conv), (name, norm) in pairwise(children):
            if isinstance(conv, nn.Conv2d) and hasattr(norm, "running_var"):
                statistics = norm.running_mean, norm.running_var, getattr(norm, "eps", 1e-5)
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight, conv.bias, *statistics, norm.weight, norm.bias
                )
                setattr(parent, name, getattr(norm, "act", nn.Identity()))  # timm keeps it there


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    shrinking = size[0] < picture.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, size, interpolation=method), np.uint8)
