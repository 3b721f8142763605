"""LocATe's encoder, with a head that gives the index its cells."""

import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from locate_core.compute import choose_device
from locate_core.locate.checkpoint import load_weights
from locate_core.locate.config import ModelConfig
from locate_core.locate.encoder import Encoder
from locate_core.locate.model import LocATe
from locate_core.locate.proposer import Proposer
from locate_core.search.model import CELL_STEPS, LIKENESS, WIDTH, SearchModel, search_model


class SearchNetwork(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, config: ModelConfig, concepts: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(config.input_size))
        self.register_buffer("spread", torch.ones(config.input_size))
        self.encoder = Encoder(config)
        self.project = nn.Linear(config.width, WIDTH)
        self.words = nn.Linear(WIDTH, concepts)

    def forward(self, features: Tensor) -> Tensor:
        """Steps [B, T, F] to cells [B, T / CELL_STEPS, WIDTH], all between -1 and 1."""
        present = features[..., -1:] != 0
        memory = self.encoder((features - self.mean) / self.spread * present)
        cells = self.project(in_cells(memory.entries[:, : memory.sizes[0]])).float()
        likeness, sided = cells[..., :LIKENESS], cells[..., LIKENESS:]
        return torch.cat([functional.normalize(likeness, dim=-1), (sided / 4).tanh()], -1)


def in_cells(steps: Tensor) -> Tensor:
    return steps.unflatten(1, (-1, CELL_STEPS)).mean(2)


def load_network(model: SearchModel) -> SearchNetwork:
    with torch.device("meta"):
        network = SearchNetwork(model.card.parts[0].model, len(model.rows))
    load_weights(network, model.path)
    return network


def open_start(device: str | None = None) -> Proposer:
    """A LocATe with the open model's encoder and no classes, to fine-tune on a studio's labels."""
    model = search_model("open")
    with torch.random.fork_rng([]), warnings.catch_warnings(action="ignore"):  # of empty heads
        torch.default_generator.manual_seed(0)  # The decoder is new, and the same every time.
        network = LocATe(model.card.parts[0].model, 0)
    network.load_state_dict(load_network(model).state_dict(), strict=False)
    return Proposer([network.eval()], model.card, choose_device(device), model.identity)
