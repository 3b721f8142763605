"""Saving and loading networks with their card, as safetensors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from locate_core.errors import InputError
from locate_core.files import replacing
from locate_core.locate.card import FORMAT_VERSION, Card, read_card, weights_path
from locate_core.locate.model import LocATe


def save_model(path: Path, networks: Sequence[LocATe], card: Card) -> None:
    save_tensors(
        path,
        nn.ModuleList(networks).state_dict(),
        format=str(FORMAT_VERSION),
        card=card.model_dump_json(),
    )


def save_tensors(path: Path, tensors: Mapping[str, Tensor], **metadata: str) -> None:
    with replacing(path) as stream:
        stream.write(
            save({name: values.cpu().contiguous() for name, values in tensors.items()}, metadata)
        )


def load_model(model: str | Path) -> tuple[list[LocATe], Card]:
    card, path = read_card(model), weights_path(model)
    with torch.device("meta"):  # The file's own tensors are all the memory that it can ask for.
        networks = [LocATe(part.model, len(part.classes)) for part in card.parts]
    load_weights(nn.ModuleList(networks), path)
    return networks, card


def load_weights(network: nn.Module, path: Path) -> None:
    try:
        weights = {name: values.float() for name, values in load_file(path).items()}
        network.eval().load_state_dict(weights, assign=True)
    except (RuntimeError, SafetensorError) as error:
        raise InputError("its weights do not fit the network that it describes", path) from error
    if not all(values.isfinite().all() for values in weights.values()):
        raise InputError("is damaged: some weights are not numbers", path)
