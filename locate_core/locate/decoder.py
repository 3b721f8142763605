"""From span queries to spans, by reading the encoder's memory."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from locate_core.locate.attention import DeformableAttention
from locate_core.locate.config import ModelConfig
from locate_core.locate.encoder import Memory
from locate_core.locate.layers import Residual, class_head, span_head
from locate_core.locate.spans import adjust, generalised_iou


@dataclass(frozen=True)
class Guesses:
    logits: Tensor  # [B, Q, classes]
    spans: Tensor  # [B, Q, 2]


class Heads(nn.Module):
    """The recognition and regression networks of section 4.2."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.classify = class_head(width, classes)
        self.regress = span_head(width)

    def forward(self, queries: Tensor, spans: Tensor) -> Guesses:
        return Guesses(self.classify(queries).float(), adjust(spans, self.regress(queries)))


class SpanAttention(nn.Module):
    """Self-attention between queries. Each head leans, by its own amount, to overlapping spans."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)
        self.lean = nn.Parameter(torch.linspace(2, 8, heads, device="cpu"))

    def forward(self, queries: Tensor, spans: Tensor) -> Tensor:
        parts = self.project(queries).unflatten(-1, (3, len(self.lean), -1)).permute(2, 0, 3, 1, 4)
        overlap = generalised_iou(spans[:, None, :, None], spans[:, None, None])
        bias = (self.lean[:, None, None] * overlap).to(parts.dtype)
        read = functional.scaled_dot_product_attention(parts[0], parts[1], parts[2], bias)
        return self.output(read.transpose(1, 2).flatten(2))


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.width
        self.self_norm, self.cross_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.self_attention = SpanAttention(width, config.heads)
        self.cross_attention = DeformableAttention(
            width, config.heads, config.levels, config.points
        )
        self.feed_forward = Residual(width, nn.Linear(width, config.hidden), config.dropout)

    def forward(self, queries: Tensor, spans: Tensor, memory: Memory) -> Tensor:
        queries = queries + self.self_attention(self.self_norm(queries), spans)
        read = self.cross_attention(self.cross_norm(queries), spans, memory.entries, memory.sizes)
        return self.feed_forward(queries + read)


class Decoder(nn.Module):
    def __init__(self, config: ModelConfig, classes: int) -> None:
        super().__init__()
        self.refine = config.refine
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.norm = nn.LayerNorm(config.width)
        self.heads = Heads(config.width, classes)

    def forward(self, queries: Tensor, spans: Tensor, memory: Memory) -> list[Guesses]:
        """Each layer's guesses. With refinement, a layer starts from the spans of the last."""
        guesses = []
        for layer in self.layers:
            queries = layer(queries, spans, memory)
            guesses.append(self.heads(self.norm(queries), spans))
            if self.refine:
                spans = guesses[-1].spans.detach()
        return guesses
