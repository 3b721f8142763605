"""Small parts that the encoder and decoder share."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class TimeConv(nn.Linear):
    """A convolution of three taps along [B, T, C], without moving the channels first."""

    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__(3 * width, width)
        self.dilation = dilation

    def forward(self, input: Tensor) -> Tensor:
        kernel = self.weight.view(self.out_features, 1, 3, -1).permute(0, 3, 1, 2)
        image = input[:, None].permute(0, 3, 1, 2)
        reach = self.dilation
        image = functional.conv2d(image, kernel, self.bias, padding=(0, reach), dilation=(1, reach))
        return image.permute(0, 2, 3, 1)[:, 0]


class ChannelDropout(nn.Dropout):
    """Drops a channel for a whole row: neighbouring steps would otherwise stand in for it."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p:
            return input
        return input * super().forward(torch.ones_like(input[:, :1]))


class Residual(nn.Sequential):
    """x + output(GELU(inner(norm(x))))."""

    def __init__(self, width: int, inner: nn.Linear, dropout: float) -> None:
        output = nn.Linear(inner.out_features, width)
        super().__init__(nn.LayerNorm(width), inner, nn.GELU(), ChannelDropout(dropout), output)

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


def span_head(width: int) -> nn.Sequential:
    """The paper's three-layer regression network. It starts out moving nothing."""
    last = nn.Linear(width, 2)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(
        nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), last
    )


def class_head(width: int, classes: int) -> nn.Linear:
    """Starts out sure that nothing happens, as is true of nearly every query."""
    head = nn.Linear(width, classes)
    nn.init.constant_(head.bias, -math.log(99))
    return head


def sinusoids(times: Tensor, width: int) -> Tensor:
    """[...] steps to [..., width], with wavelengths from 4 to 1,024 steps."""
    wavelengths = 2 ** torch.linspace(2, 10, width // 2, device=times.device)
    angles = 2 * math.pi * times[..., None] / wavelengths
    return torch.cat([angles.sin(), angles.cos()], -1)
