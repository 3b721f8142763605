"""The networks that learn: the event-level predictor, and above it the two actor-level ones."""

from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor, nn

from locate_core.achpl.config import Preset

LstmState: TypeAlias = tuple[Tensor, Tensor]  # an LSTM's hidden and cell states


@dataclass(frozen=True)
class RecurrentState:
    """What one step leaves for the next. Gradients stop here."""

    stack: list[LstmState]
    actor: LstmState
    geometry: LstmState
    anticipated: Tensor  # [cells, channels]


@dataclass(frozen=True)
class Prediction:
    scene: Tensor  # [cells, channels]
    actor: Tensor  # [channels]
    change: Tensor  # [4]: in the leading actor's centre, and the roots of its width and height
    state: RecurrentState


class Predictor(nn.Module):
    """The grid's cells run as a batch through shared LSTMs."""

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        channels, hidden = preset.channels, preset.hidden
        self.residual, self.hidden = preset.residual, hidden
        self.attention = nn.Sequential(
            nn.Linear(channels + hidden, hidden), nn.Tanh(), nn.Linear(hidden, 1)
        )
        widths = [channels * (1 + self.residual), *[hidden] * (preset.depth - 1)]
        self.stack = nn.ModuleList(nn.LSTMCell(width, hidden) for width in widths)
        self.actor, self.actor_head = nn.LSTMCell(channels, hidden), nn.Linear(hidden, channels)
        self.geometry, self.geometry_head = (
            nn.LSTMCell(channels, hidden),
            _zero_initialised(hidden, 4),
        )
        if self.residual:
            # A cell must see its neighbours to tell what is about to move into it.
            self.around = nn.Conv2d(channels, channels, 3, padding=1)
            self.scene_head = _zero_initialised(hidden + channels, channels)

    def forward(self, features: Tensor, past: RecurrentState | None) -> Prediction:
        """From one step's [channels, rows, columns] features, the next step's."""
        cells = features.flatten(1).T  # [cells, channels]
        past = past or self._blank(cells)
        alpha = self.attention(torch.cat([cells, past.stack[-1][0]], 1)).softmax(0)  # [cells, 1]
        signal = alpha * cells
        if self.residual:
            around = self.around(features).flatten(1).T
            signal = torch.cat([signal * len(cells), around], 1)
        stack = []
        for lstm, memory in zip(self.stack, past.stack, strict=True):  # Eq. 1 and 2
            stack.append(lstm(signal, memory))
            signal = stack[-1][0]
        scene = cells + self.scene_head(torch.cat([signal, around], 1)) if self.residual else signal
        event = (alpha * past.anticipated).sum(0)  # section 3.4
        actor, geometry = self.actor(event, past.actor), self.geometry(event, past.geometry)
        kept = RecurrentState(
            [*map(_detached, stack)], _detached(actor), _detached(geometry), scene.detach()
        )
        return Prediction(scene, self.actor_head(actor[0]), self.geometry_head(geometry[0]), kept)

    def _blank(self, cells: Tensor) -> RecurrentState:
        each, one = cells.new_zeros(len(cells), self.hidden), cells.new_zeros(self.hidden)
        return RecurrentState([(each, each)] * len(self.stack), (one, one), (one, one), cells)


def event_error(before: Tensor, now: Tensor, predicted: Tensor) -> Tensor:
    """Eq. 3: each cell's error, weighted by how much it changed. All are [cells, channels]."""
    return torch.linalg.vector_norm(now - before, dim=1) * torch.linalg.vector_norm(
        now - predicted, dim=1
    )


def actor_features(cells: Tensor, error: Tensor) -> Tensor:
    """Eq. 4: the scene's features, pooled where they surprised. [channels]"""
    posterior = error.softmax(0)[:, None] * cells
    return ((cells * posterior).softmax(0) * posterior).sum(0)


def geometry_error(start: Tensor, end: Tensor, change: Tensor) -> Tensor:
    """The last two terms of Eq. 5, for a box that went from `start` to `end`."""
    before, after = (torch.cat([(b[:2] + b[2:]) / 2, (b[2:] - b[:2]).sqrt()]) for b in (start, end))
    miss = after - before - change
    return torch.linalg.vector_norm(miss[:2]) + miss[2:].square().sum()


def _zero_initialised(inputs: int, outputs: int) -> nn.Linear:
    """A layer that starts by predicting no change, which is a good guess."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def _detached(memory: LstmState) -> LstmState:
    return memory[0].detach(), memory[1].detach()
