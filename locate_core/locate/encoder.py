"""From features to a memory that knows each step's context."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from locate_core.locate.attention import DeformableAttention
from locate_core.locate.config import ModelConfig
from locate_core.locate.layers import ChannelDropout, Residual, TimeConv, sinusoids

ANCHOR_STEPS = 5  # how long a span an entry of the memory stands for, in steps of its own level


@dataclass(frozen=True)
class Memory:
    entries: Tensor  # [B, S, C]: the levels end to end, finest first
    anchors: Tensor  # [B, S, 2]
    sizes: list[int]


class Pyramid(nn.Module):
    """Convolutions on several time scales, each half the rate of the one before."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.width
        self.levels = nn.ModuleList(
            nn.Sequential(
                *(
                    Residual(width, TimeConv(width, 2**block), config.dropout)
                    for block in range(config.conv_blocks)
                )
            )
            for _ in range(config.levels)
        )
        self.downward = nn.ModuleList(nn.Linear(width, width) for _ in range(config.levels - 1))

    def forward(self, steps: Tensor) -> list[Tensor]:
        levels: list[Tensor] = []
        for blocks in self.levels:
            levels.append(
                blocks((levels[-1][:, ::2] + levels[-1][:, 1::2]) / 2 if levels else steps)
            )
        for index, project in reversed(list(enumerate(self.downward))):
            context = project(levels[index + 1])[:, :, None]
            levels[index] = (levels[index].unflatten(1, (-1, 2)) + context).flatten(1, 2)
        return levels


class EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.width
        self.norm = nn.LayerNorm(width)
        self.attention = DeformableAttention(width, config.heads, config.levels, config.points)
        self.feed_forward = Residual(width, nn.Linear(width, config.hidden), config.dropout)

    def forward(self, entries: Tensor, anchors: Tensor, sizes: list[int]) -> Tensor:
        normed = self.norm(entries)
        return self.feed_forward(entries + self.attention(normed, anchors, normed, sizes))


class Encoder(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.timed = bool(config.extractor.fixed_rows)
        self.embed = nn.Sequential(
            ChannelDropout(config.input_dropout), nn.Linear(config.extractor.size, config.width)
        )
        self.pyramid = Pyramid(config)
        self.layers = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.norm = nn.LayerNorm(config.width)

    def forward(self, features: Tensor) -> Memory:
        """`features` is [B, T, F], with T a multiple of the coarsest level's step."""
        steps = self.embed(features)
        if self.timed:  # A window at a fixed rate starts anywhere, so there the time means nothing.
            steps = steps + sinusoids(
                torch.arange(steps.shape[1], device=steps.device), steps.shape[2]
            )
        levels = self.pyramid(steps)
        sizes = [level.shape[1] for level in levels]
        anchors = _anchors(sizes, steps.device).expand(len(steps), -1, -1)
        entries = torch.cat(levels, 1)
        for layer in self.layers:
            entries = layer(entries, anchors, sizes)
        return Memory(self.norm(entries), anchors, sizes)


def _anchors(sizes: list[int], device: torch.device) -> Tensor:
    levels = []
    for level, size in enumerate(sizes):
        centres = torch.arange(size, device=device) + 0.5
        levels.append(
            2**level * torch.stack([centres - ANCHOR_STEPS / 2, centres + ANCHOR_STEPS / 2], -1)
        )
    return torch.cat(levels)
