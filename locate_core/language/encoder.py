"""The sentence encoder: a few convolutions over word vectors, and a weighted mean.

It uses only what NumPy arrays and torch tensors share, so training and search run the same code,
and a query does not wait for torch to load.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from locate_core.language.words import WORD_SIZE, WordVectors

_WIDTH, _BLOCKS = 128, 2


class Sentences(NamedTuple):
    """Texts end to end, with a row of zeros between them and `_BLOCKS` more at each end."""

    words: Any  # [L + 2 * _BLOCKS, WORD_SIZE]
    members: Any  # [N, L]: 1 where the word belongs to the text


def pack(token_lists: Sequence[Sequence[int]], vectors: WordVectors) -> Sentences:
    tokens = np.array([token for text in token_lists for token in (*text, 0)], int)
    owners = np.arange(len(token_lists)).repeat([len(text) + 1 for text in token_lists])
    members = (owners == np.arange(len(token_lists))[:, None]) & (tokens > 0)
    return Sentences(vectors.vectors(np.pad(tokens, _BLOCKS)), members.astype(np.float32))


def weight_shapes(cell_size: int) -> dict[str, tuple[int, int]]:
    shapes = {"embed": (WORD_SIZE, _WIDTH), "gate": (_WIDTH, 1), "bias": (_WIDTH, 1)}
    for block in range(_BLOCKS):
        shapes |= {f"{part}{block}": (_WIDTH, _WIDTH) for part in ("before", "at", "after", "out")}
    return shapes | {"project": (_WIDTH, cell_size)}


def encode_text(weights: Mapping[str, Any], sentences: Sentences) -> tuple[Any, Any]:
    """Unit vectors [N, cell size], and a bias [N] that makes a rare action less likely."""
    hidden = sentences.words @ weights["embed"]
    present = (sentences.words != 0).any(1)[:, None]
    for block in range(_BLOCKS):
        context = (
            hidden[:-2] @ weights[f"before{block}"]
            + hidden[1:-1] @ weights[f"at{block}"]
            + hidden[2:] @ weights[f"after{block}"]
        )
        present = present[1:-1]
        hidden = (hidden[1:-1] + context.clip(0) @ weights[f"out{block}"] / 2) * present
    shares = (1 + hidden @ weights["gate"] / 8) ** 2
    mean = _unit(sentences.members @ (hidden * shares)) * _WIDTH**0.5
    return _unit(mean @ weights["project"]), (mean @ weights["bias"])[:, 0]


def _unit(vectors: Any) -> Any:
    return vectors / ((vectors**2).sum(1)[:, None] + 1e-9) ** 0.5


def cell_logits(cosines: Any, biases: Any) -> Any:
    """The log odds that a cell shows what a text says, from their cosine and the text's bias."""
    return 16 * cosines + biases - 7
