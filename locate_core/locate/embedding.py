"""The heads that put motion and text in one space."""

import torch
from torch import Tensor, nn

from locate_core.language.encoder import Sentences, encode_text, weight_shapes
from locate_core.locate.config import CELL_STEPS, ModelConfig
from locate_core.locate.layers import ChannelDropout


class CellHead(nn.Sequential):
    """The encoder's finest level [B, T, C] to cells [B, T / CELL_STEPS, size], each within ±1."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(
            nn.Linear(CELL_STEPS * config.width, config.hidden),
            nn.GELU(),
            ChannelDropout(config.dropout),
            nn.Linear(config.hidden, config.cell_size),
        )

    def forward(self, input: Tensor) -> Tensor:
        return (super().forward(input.unflatten(1, (-1, CELL_STEPS)).flatten(2)).float() / 4).tanh()


class TextHead(nn.ParameterDict):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        for name, (inputs, outputs) in weight_shapes(config.cell_size).items():
            bound = (3 / inputs) ** 0.5 if outputs > 1 else 0
            self[name] = nn.init.uniform_(torch.empty(inputs, outputs), -bound, bound)

    def encode(self, sentences: Sentences) -> tuple[Tensor, Tensor]:
        return encode_text(dict(self.items()), sentences)
