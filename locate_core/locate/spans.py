"""Arithmetic on spans as tensors: [..., 2] holds start and end, in steps."""

import torch
from torch import Tensor


def _intersection_and_hull(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    inner = a[..., 1].minimum(b[..., 1]) - a[..., 0].maximum(b[..., 0])
    hull = a[..., 1].maximum(b[..., 1]) - a[..., 0].minimum(b[..., 0])
    return inner, hull.clamp(min=1e-6)


def generalised_iou(a: Tensor, b: Tensor) -> Tensor:
    """IoU where spans overlap; below zero, and still sloping, where they do not."""
    inner, hull = _intersection_and_hull(a, b)
    return inner / hull


def iou(a: Tensor, b: Tensor) -> Tensor:
    return generalised_iou(a, b).clamp(min=0)


def adjust(spans: Tensor, change: Tensor) -> Tensor:
    """Shift each span by `change[..., 0]` of its length, and scale it by exp(`change[..., 1]`)."""
    start, end = spans.unbind(-1)
    shift, growth = change.float().unbind(-1)
    centre = (start + end) / 2 + shift * (end - start) / 2
    half = (end - start) / 2 * growth.clamp(-4, 4).exp()
    return torch.stack([centre - half, centre + half], -1)


def pick(values: Tensor, index: Tensor) -> Tensor:
    """Rows `index` [B, K] of `values` [B, N, C]."""
    return values.gather(1, index[..., None].expand(-1, -1, values.shape[-1]))
