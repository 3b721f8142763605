"""The models that fine-tuning can start from. Only loading one needs torch."""

from typing import TYPE_CHECKING

from locate_core.locate.card import Card, read_card
from locate_core.search.model import search_model

if TYPE_CHECKING:
    from locate_core.locate.proposer import Proposer

OPEN = "open"  # the search model that has seen no BABEL label


def start_card(model: str) -> Card:
    return search_model(OPEN).card if model == OPEN else read_card(model)


def load_start(model: str, device: str | None) -> "Proposer":
    from locate_core.locate.proposer import Proposer
    from locate_core.search.network import open_start

    return open_start(device) if model == OPEN else Proposer.load(model, device)
