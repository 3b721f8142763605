"""The models that fine-tuning can start from. Only loading one needs torch."""

from typing import TYPE_CHECKING

from locate_core.locate.card import Card, read_card

if TYPE_CHECKING:
    from locate_core.locate.proposer import Proposer


def start_card(model: str) -> Card:
    return read_card(model)


def load_start(model: str, device: str | None) -> "Proposer":
    from locate_core.locate.proposer import Proposer

    return Proposer.load(model, device)
