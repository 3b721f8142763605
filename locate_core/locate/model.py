"""The LocATe network (figure 2 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from locate_core.features.snippets import SNIPPETS
from locate_core.locate.config import ModelConfig
from locate_core.locate.decoder import Decoder, Guesses, Heads
from locate_core.locate.embedding import CellHead, TextHead
from locate_core.locate.encoder import Encoder, Memory
from locate_core.locate.layers import class_head, sinusoids
from locate_core.locate.spans import pick


@dataclass(frozen=True)
class Output:
    layers: list[Guesses]  # one for each decoder layer; the last is the answer
    first_stage: Guesses | None  # one guess for each entry of the memory
    steps: Tensor | None  # [B, T, classes] logits of what is going on at each step
    memory: Memory
    cells: Tensor | None = None  # [B, T / CELL_STEPS, cell size]


class LocATe(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, config: ModelConfig, classes: int) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.register_buffer("mean", torch.zeros(config.extractor.size))
        self.register_buffer("spread", torch.ones(config.extractor.size))
        self.encoder = Encoder(config)
        self.decoder = Decoder(config, classes)
        self.step_head = class_head(width, classes) if config.step_head else None
        self.cell_head = CellHead(config) if config.cell_size else None
        self.text = TextHead(config) if config.cell_size else None
        if config.two_stage:
            self.first_stage = Heads(width, classes)
            self.embed_span = nn.Linear(width, width)
        else:
            count = SNIPPETS // config.steps_per_query
            centres = torch.linspace(0, SNIPPETS, count)
            self.queries = nn.Parameter(torch.randn(count, width))
            self.query_spans = nn.Parameter(torch.stack([centres - 10, centres + 10], -1))

    def forward(self, features: Tensor, *, cells: bool = True) -> Output:
        """`features` is [B, T, F]. A step of all zeros is padding, and stays zero."""
        present = features[..., -1:] != 0
        memory = self.encoder((features - self.mean) / self.spread * present)
        first_stage = None
        if self.config.two_stage:
            first_stage = self.first_stage(memory.entries, memory.anchors)
            queries, spans = self._best_of(first_stage, memory)
        else:
            queries = self.queries.expand(len(features), -1, -1)
            spans = self.query_spans.expand(len(features), -1, -1)
        finest = memory.entries[:, : memory.sizes[0]]
        steps = self.step_head(finest).float() if self.step_head else None
        embedded = self.cell_head(finest) if cells and self.cell_head else None
        return Output(self.decoder(queries, spans, memory), first_stage, steps, memory, embedded)

    def with_classes(
        self, sources: Sequence[int | None], config: ModelConfig | None = None
    ) -> "LocATe":
        """A copy for other classes. Each starts from one of this network's, or afresh if None.

        `config` may drop the text side, or read more features, which then come first.
        """
        network = LocATe(config or self.config, len(sources))
        own, weights = self.state_dict(), network.state_dict()
        for name, fresh in weights.items():
            if name.split(".")[-2:-1] in (["classify"], ["step_head"]):
                for new, old in enumerate(sources):
                    if old is not None:
                        fresh[new] = own[name][old]
            else:
                if name == "encoder.embed.1.weight":
                    fresh.zero_()
                fresh[..., -own[name].shape[-1] :] = own[name]
        return network

    def _best_of(self, proposals: Guesses, memory: Memory) -> tuple[Tensor, Tensor]:
        """The two-stage decoder: the first stage's likeliest spans become the queries."""
        count = memory.sizes[0] // self.config.steps_per_query
        best = proposals.logits.amax(-1).topk(count).indices
        spans = pick(proposals.spans, best).detach()
        size = sinusoids(spans[..., 1] - spans[..., 0], self.config.width)
        return pick(memory.entries, best) + self.embed_span(size), spans
