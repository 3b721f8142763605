"""What the cells are asked to do: name what goes on, and know a moment again in a mirror."""

from collections import Counter

import torch
from torch import Tensor, nn
from torch.nn import functional

from locate_core.compute import mixed_precision
from locate_core.features.body import STEP_SIZE
from locate_core.locate.config import ModelConfig
from locate_core.search.learning.corpus import Corpus
from locate_core.search.learning.rules import measured, mirrored
from locate_core.search.lexicon import concepts
from locate_core.search.model import CELL_STEPS, LIKENESS, MEASURED, SIDED, WIDTH
from locate_core.search.network import SearchNetwork, in_cells
from locate_core.training.batches import Batch

_SCALE = 8  # cells are unit vectors, so logits need long weights
_INHERITED = 0.6  # of its broader concepts' weights, which is most of what a rare one has
_TAKEN_BACK = 0.5
_MIRRORED_ROWS = 2
_MOMENT_CELLS = 4
_TEMPERATURE = 0.15
_SPAN_WEIGHT, _RULE_WEIGHT, _WORD_WEIGHT, _MIRROR_WEIGHT = 3.0, 0.3, 0.4, 0.3
_DRAWN_FROM_FEW = 12  # spans; below this, the descriptions' silence is evidence too


class Objective(nn.Module):
    def __init__(self, corpus: Corpus, config: ModelConfig) -> None:
        super().__init__()
        spans = Counter(span.label for take in corpus.takes for span in take.spans)
        rules = measured(torch.ones(1, 32, STEP_SIZE))
        ruled = [name + MEASURED * (name in corpus.taught) for name in rules]
        self.names = sorted({*ruled, *corpus.drawn}.union(*corpus.said))
        self.network = SearchNetwork(config, len(self.names))
        nn.init.zeros_(self.network.words.weight)
        nn.init.constant_(self.network.words.bias, -4)
        self._columns = [[self.names.index(n) for n in names] for names in (ruled, corpus.drawn)]
        self._inheritance = _inheritance(self.names)
        self._spans_known = torch.tensor(
            [
                [float(n in corpus.taught or (t.labelled and n not in ruled)) for n in corpus.drawn]
                for t in corpus.takes
            ]
        )
        self._span_boost = torch.tensor(
            [(200 / max(1, spans[n])) ** 0.4 for n in corpus.drawn]
        ).clamp(min=1)

        # A description leaves much unsaid, so it never overrules a rule or people's spans.
        self._said = torch.tensor([[float(n in said) for n in self.names] for said in corpus.said])
        alike = Counter(corpus.said)
        weights = torch.tensor([bool(said) * alike[said] ** -0.3 for said in corpus.said])[:, None]
        uses = (self._said * weights).sum(0).clamp(min=1)
        is_ruled = torch.tensor([name in ruled for name in self.names])
        is_drawn = torch.tensor([spans[name] >= _DRAWN_FROM_FEW for name in self.names])
        present = torch.where(is_drawn, 0.5, (weights.sum() / uses) ** 0.4) * ~is_ruled
        self._favour = present
        self._word_weights = weights * torch.where(self._said > 0, present, ~(is_ruled | is_drawn))

    def word_weights(self) -> Tensor:
        return _SCALE * self._inheritance @ self.network.words.weight

    def word_biases(self) -> Tensor:
        """Favouring a rare word in training makes it seem commoner, so some is taken back."""
        return self.network.words.bias - _TAKEN_BACK * self._favour.clamp(min=1).log()

    def forward(self, batch: Batch) -> Tensor:
        rows = len(batch.features)
        features = torch.cat([batch.features, mirrored(batch.features[:_MIRRORED_ROWS])])
        with mixed_precision(features.device, training=True):
            cells = self.network(features)
        present = in_cells(features[..., -1:]) == 1
        logits = functional.linear(cells[:rows], self.word_weights(), self.network.words.bias)
        takes = batch.takes[:, ::CELL_STEPS]
        ruled, drawn = (logits[..., columns] for columns in self._columns)

        truth = in_cells(torch.stack(list(measured(batch.features).values()), -1))
        total = _RULE_WEIGHT * _bce(ruled, truth, present[:rows])
        if drawn.numel():
            covered, known = in_cells(batch.targets.steps), in_cells(batch.targets.known)
            weights = known * self._spans_known[takes] * (1 + covered * (self._span_boost - 1))
            total = total + _SPAN_WEIGHT * _bce(drawn, covered, weights * present[:rows])
        return (
            total / present[:rows].sum()
            + _WORD_WEIGHT * self._word_loss(logits, batch, present[:rows, :, 0])
            + _MIRROR_WEIGHT * _mirror_loss(cells * present, rows)
        )

    def _word_loss(self, logits: Tensor, batch: Batch, present: Tensor) -> Tensor:
        """Some cell of a crop must show each word of its take's description."""
        takes = batch.takes[:, ::CELL_STEPS][present]
        starts = batch.crops + batch.crops.shape[1] * torch.arange(len(logits))[:, None]
        _, crops, sizes = starts[:, ::CELL_STEPS][present].unique(
            return_inverse=True, return_counts=True
        )
        members = functional.one_hot(crops).T / sizes[:, None]  # [crops, cells]
        pooled = (members @ logits[present].clamp(-30, 30).exp()).log()
        owners = takes[members.argmax(1)]
        shares = sizes[:, None].sqrt() / sizes.sqrt().sum()
        return _bce(pooled, self._said[owners], self._word_weights[owners] * shares)


def _bce(logits: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth, weights, reduction="sum")


def _mirror_loss(cells: Tensor, rows: int) -> Tensor:
    """Each mirrored moment must pick out its original among all the moments of the batch."""
    signs = torch.tensor([1] * LIKENESS + [-1] * SIDED)
    apart = (cells[:_MIRRORED_ROWS] - cells[rows:] * signs).square().sum(-1).mean()
    moments = cells.reshape(len(cells), -1, _MOMENT_CELLS, WIDTH)[..., :LIKENESS].mean(2)
    plain, seen = (
        functional.normalize(part.flatten(0, 1), dim=-1)
        for part in (moments[:rows], moments[rows:])
    )
    shown = seen.any(-1).nonzero()[:, 0]
    return functional.cross_entropy(seen[shown] @ plain.T / _TEMPERATURE, shown) + 4 * apart


def _inheritance(names: list[str]) -> Tensor:
    """[concepts, concepts]: how much of each one's own weights goes into each."""
    broader = (concepts()[name.removesuffix(MEASURED)].broader for name in names)
    parents = torch.tensor([[float(name in own) for name in names] for own in broader])
    parents *= _INHERITED / parents.sum(1, keepdim=True).clamp(min=1)
    return torch.linalg.inv(torch.eye(len(names)) - parents)
