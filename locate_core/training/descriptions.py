"""Learning from a few words about a whole take, such as "soccer - kick ball"."""

import re
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from locate_core.locate.layers import class_head
from locate_core.locate.model import Output
from locate_core.training.batches import Batch

_FEWEST_USES = 4
_WORD_WEIGHT = 0.3


def stems(text: str) -> set[str]:
    """ "Running" and "runs" both give "run"."""
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return {
        re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word)) for word in words
    }


class DescriptionLoss(nn.Module):
    """Some step of a take must show each of its words. A word that names a class asks for that class."""

    words: Tensor
    named: Tensor

    def __init__(self, descriptions: Sequence[str], classes: Sequence[str], width: int) -> None:
        super().__init__()
        said = [stems(text) for text in descriptions]
        uses = Counter(stem for text in set(descriptions) for stem in stems(text))
        vocabulary = sorted(stem for stem, count in uses.items() if count >= _FEWEST_USES)
        names = [stems(name.split()[0]) for name in classes]
        self.register_buffer(
            "words", torch.tensor([[float(w in s) for w in vocabulary] for s in said])
        )
        self.register_buffer(
            "named", torch.tensor([[float(bool(n & s)) for n in names] for s in said])
        )
        self.head = class_head(width, len(vocabulary))

    def forward(self, output: Output, batch: Batch) -> Tensor:
        finest = output.memory.entries[:, : output.memory.sizes[0]]
        words = self.words[batch.takes]
        present = (batch.takes >= 0)[..., None]
        logits = _pooled(self.head(finest), batch)
        weight = present * words.any(-1, keepdim=True)
        total = _WORD_WEIGHT * functional.binary_cross_entropy_with_logits(
            logits, words, weight, reduction="sum"
        )
        if output.steps is not None:
            missed = functional.softplus(-_pooled(output.steps, batch))
            total = total + _WORD_WEIGHT * (missed * self.named[batch.takes] * present).sum()
        return total / batch.takes.numel()


def _pooled(logits: Tensor, batch: Batch) -> Tensor:
    """At each step, a soft maximum of `logits` [B, T, N] over its crop."""
    index = batch.crops[..., None].expand_as(logits)
    odds = logits.float().clamp(-30, 30).exp()
    means = torch.zeros_like(odds).scatter_reduce(1, index, odds, "mean", include_self=False)
    return means.gather(1, index).log()
