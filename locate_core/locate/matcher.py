"""Which guess answers for which true span."""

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


def hungarian(cost: Tensor, weights: Tensor) -> Tensor:
    """Eq. 2. From `cost` [..., B, Q, G], a mask of that shape that pairs guesses with spans.

    All decoder layers come in one call, so a training step visits the host once.
    """
    real = (weights > 0)[:, None, :]
    host = cost.nan_to_num(1e6, 1e6, -1e6).where(real, torch.nan).flatten(0, -3).cpu().numpy()
    paired = np.zeros(host.shape, bool)
    for table, marks in zip(host, paired, strict=True):
        columns = np.flatnonzero(~np.isnan(table[0]))
        queries, spans = linear_sum_assignment(table[:, columns])
        marks[queries, columns[spans]] = True
    return torch.from_numpy(paired).to(cost.device, non_blocking=True).view(cost.shape)


def nearby(anchors: Tensor, targets: Targets) -> Tensor:
    """One-to-many: [B, S, G] pairs each span with the anchors of about its size and place."""
    size = (anchors[..., 1] - anchors[..., 0])[:, :, None]
    true_size = (targets.spans[..., 1] - targets.spans[..., 0])[:, None]
    octaves = (true_size.clamp(size.min(), size.max()) / size).log2().abs()
    distance = (anchors.mean(-1)[:, :, None] - targets.spans.mean(-1)[:, None]).abs()
    close = distance <= _RADIUS_STEPS * size / ANCHOR_STEPS
    return close & (octaves < 1.25) & (targets.weights > 0)[:, None]
