"""Which guess answers for which true span."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from locate_core.locate.encoder import ANCHOR_STEPS

_RADIUS_STEPS = 1.5  # of the anchor's own level


class Targets(NamedTuple):
    """The true spans of a batch, padded to one count. Padding has weight 0."""

    spans: Tensor  # [B, G, 2]
    classes: Tensor  # [B, G]
    weights: Tensor  # [B, G]: 1 for a person's label, less for a teacher's guess
    steps: Tensor  # [B, T, classes]: how much of each step each class covers
    known: Tensor  # [B, T, classes]: 1 where the lack of a label means that nothing happens


def hungarian(costs: Sequence[Tensor], weights: Tensor) -> Sequence[Tensor]:
    """Eq. 2. For each of `costs` [B, Q, G], a mask of that shape that pairs guesses with spans.

    All decoder layers come in one call, so a training step visits the host once.
    """
    sizes, real = [cost.shape[1] for cost in costs], (weights > 0)[:, None]
    host = torch.cat(list(costs), 1).nan_to_num(1e6, 1e6, -1e6).where(real, torch.nan).cpu().numpy()
    paired = np.zeros(host.shape, bool)
    for row, tables in enumerate(host):
        columns = np.flatnonzero(~np.isnan(tables[0]))
        for first, stop in pairwise(accumulate(sizes, initial=0)):
            queries, spans = linear_sum_assignment(tables[first:stop, columns])
            paired[row, first + queries, columns[spans]] = True
    return torch.from_numpy(paired).to(weights.device, non_blocking=True).split(sizes, 1)


def nearby(anchors: Tensor, targets: Targets) -> Tensor:
    """One-to-many: [B, S, G] pairs each span with the anchors of about its size and place."""
    size = (anchors[..., 1] - anchors[..., 0])[:, :, None]
    true_size = (targets.spans[..., 1] - targets.spans[..., 0])[:, None]
    octaves = (true_size.clamp(size.min(), size.max()) / size).log2().abs()
    distance = (anchors.mean(-1)[:, :, None] - targets.spans.mean(-1)[:, None]).abs()
    close = distance <= _RADIUS_STEPS * size / ANCHOR_STEPS
    return close & (octaves < 1.25) & (targets.weights > 0)[:, None]
