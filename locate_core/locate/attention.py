"""Deformable attention in one dimension (Eq. 1), over one or more time scales."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class DeformableAttention(nn.Module):
    """Each query reads a few interpolated points near its span, at places that it chooses."""

    def __init__(self, width: int, heads: int, levels: int, points: int) -> None:
        super().__init__()
        self.shape = (heads, levels, points)
        self.offsets = nn.Linear(width, heads * levels * points)
        self.weights = nn.Linear(width, heads * levels * points)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        for parameter in (self.offsets.weight, self.weights.weight, self.weights.bias):
            nn.init.zeros_(parameter)
        # To begin with, the points lie evenly over the span and a little past both its ends.
        spread = torch.linspace(-0.75, 0.75, heads * points, device="cpu").view(points, heads).T
        self.offsets.bias.data.copy_(spread[:, None].expand(self.shape).flatten())

    def forward(self, queries: Tensor, spans: Tensor, memory: Tensor, sizes: list[int]) -> Tensor:
        """`queries` [B, Q, C] read `memory` [B, S, C] around `spans` [B, Q, 2], in steps.

        The memory holds the levels end to end, `sizes` long, each covering the whole window.
        """
        batch, count, width = queries.shape
        heads = self.shape[0]
        offsets = self.offsets(queries).float().unflatten(-1, self.shape)  # [B, Q, H, L, P]
        weights = self.weights(queries).float().view(batch, count, heads, -1).softmax(-1)
        start, end = spans[:, :, None, None, None].unbind(-1)
        times = (start + end) / 2 + offsets * (end - start)

        size = torch.tensor(sizes, dtype=torch.float).to(queries.device, non_blocking=True)[:, None]
        position = times * (size / sizes[0]) - 0.5  # entry i of a level is centred on i + 0.5
        before = position.floor()
        share = position - before
        taps = torch.cat([before, before + 1], -1)
        inside = taps.clamp(min=0).minimum(size - 1)
        weights = weights.view_as(share)
        weights = torch.cat([weights * (1 - share), weights * share], -1) * (taps == inside)

        # One fused gather-and-sum over a table with a row for each (take, entry, head).
        entry = (inside + (size.cumsum(0) - size)).long().flatten(3)
        take = torch.arange(batch, device=queries.device).view(-1, 1, 1, 1) * memory.shape[1]
        rows = (take + entry) * heads + torch.arange(heads, device=queries.device)[:, None]
        table = self.value(memory).float().view(-1, width // heads)
        read = functional.embedding_bag(
            rows.flatten(0, 2),
            table,
            per_sample_weights=weights.view(-1, rows.shape[-1]),
            mode="sum",
        )
        return self.output(read.view(batch, count, width))
