"""From the network's many guesses to a ranked list of spans. It never sees the truth."""

import torch
from torch import Tensor
from torch.nn import functional

from locate_core.locate.config import DecodingConfig
from locate_core.locate.model import Output
from locate_core.locate.spans import iou

_SHORTEST_STEPS = 0.75
_SAME_SPAN_IOU = 0.4


def decode(
    output: Output, extents: Tensor, config: DecodingConfig, floors: Tensor
) -> tuple[Tensor, Tensor]:
    """Scores [B, classes, K] and spans [B, classes, K, 2], complete down to each class's floor.

    `extents` [B, 2] are the steps of each window that hold motion.
    """
    sources = [
        output.layers[-1],
        *([output.first_stage] if output.first_stage and config.first_stage else []),
    ]
    spans = torch.cat([source.spans for source in sources], 1)
    spans = spans.clamp(extents[:, None, :1], extents[:, None, 1:])
    scores = torch.cat([source.logits for source in sources], 1).sigmoid()
    if output.steps is not None and config.step_share:
        scores = (
            scores
            * (_mean_inside(output.steps.sigmoid(), spans) / (scores + 1e-9)) ** config.step_share
        )
    scores = scores * (spans[..., 1:] - spans[..., :1] >= _SHORTEST_STEPS)

    scores, best = scores.mT.topk(min(spans.shape[1], max(32, output.memory.sizes[0] // 2)))
    spans = spans.gather(1, best.flatten(1)[..., None].expand(-1, -1, 2)).view(*best.shape, 2)
    return _suppress(scores, spans, config.softness, floors) if config.nms else (scores, spans)


def _mean_inside(chances: Tensor, spans: Tensor) -> Tensor:
    """[B, N, classes]: the mean of `chances` [B, T, classes] over each span."""
    sums = functional.pad(chances.cumsum(1), (0, 0, 1, 0))
    first = spans[..., :1].floor().clamp(0, chances.shape[1] - 1)
    stop = spans[..., 1:].ceil().clamp(max=chances.shape[1]).maximum(first + 1)
    before, after = (
        sums.gather(1, end.long().expand(-1, -1, sums.shape[2])) for end in (first, stop)
    )
    return (after - before).clamp(min=0) / (stop - first)


def _suppress(
    scores: Tensor, spans: Tensor, softness: float, floors: Tensor
) -> tuple[Tensor, Tensor]:
    """Soft NMS in every class of every window at once. The guesses that a span beats set its ends."""
    live = scores[..., 0] >= floors  # Most classes are absent from most windows.
    kept_scores, kept_spans = [], []
    scores, spans, floor = scores[live], spans[live], floors.expand_as(live)[live, None]
    votes = scores.square()
    rows = torch.arange(len(scores), device=scores.device)
    for _ in range(scores.shape[1]):
        top, index = scores.max(1)
        overlap = iou(spans[rows, index, None], spans)
        same = overlap >= _SAME_SPAN_IOU
        weights = (votes * overlap * same)[..., None]
        kept_scores.append(top)
        kept_spans.append((spans * weights).sum(1) / weights.sum(1).clamp(min=1e-30))
        scores = scores * (-overlap.square() / softness).exp() * ~same
        if not (scores >= floor).any():
            break
    all_scores = scores.new_zeros(*live.shape, len(kept_scores))
    all_spans = scores.new_zeros(*all_scores.shape, 2)
    all_scores[live], all_spans[live] = torch.stack(kept_scores, 1), torch.stack(kept_spans, 1)
    return all_scores, all_spans
