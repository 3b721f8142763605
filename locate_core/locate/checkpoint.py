"""Saving and loading networks with their card, as safetensors."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from locate_core.errors import InputError
from locate_core.locate.card import FORMAT_VERSION, Card, read_card, weights_path
from locate_core.locate.model import LocATe
from locate_core.tensors import load_tensors, save_tensors


def save_model(path: Path, networks: Sequence[LocATe], card: Card) -> None:
    save_tensors(
        path,
        nn.ModuleList(networks).state_dict(),
        format=str(FORMAT_VERSION),
        card=card.model_dump_json(),
    )


def load_model(model: str | Path) -> tuple[list[LocATe], Card]:
    card, path = read_card(model), weights_path(model)
    with torch.device("meta"):  # The file's own tensors are all the memory that it can ask for.
        networks = [LocATe(part.model, len(part.classes)) for part in card.parts]
    load_weights(nn.ModuleList(networks), path)
    return networks, card


def load_weights(network: nn.Module, path: Path) -> None:
    try:
        network.eval().load_state_dict(load_tensors(path)[0], assign=True)
    except RuntimeError as error:
        raise InputError("its weights do not fit the network that it describes", path) from error
