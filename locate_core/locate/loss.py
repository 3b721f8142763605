"""The training objective: section 4.3, and the denser signals of the `default` preset."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from locate_core.locate.config import LossConfig
from locate_core.locate.decoder import Guesses
from locate_core.locate.matcher import Targets, hungarian, nearby
from locate_core.locate.model import Output
from locate_core.locate.spans import generalised_iou, iou, pick


def class_balance(counts: Tensor, beta: float) -> Tensor:
    """Eq. 5's (1 - beta) / (1 - beta ** count), scaled so that the average span weighs 1."""
    counts = counts.clamp(min=1)
    weights = (1 - beta) / (1 - beta**counts)
    return weights * counts.sum() / (weights * counts).sum()


def focal(logits: Tensor, wanted: Tensor, gamma: float) -> Tensor:
    """Eq. 5's term for each class. `wanted` may lie between 0 and 1."""
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    return entropy * (logits.sigmoid() - wanted).abs().pow(gamma) if gamma else entropy


class SetLoss(nn.Module):
    balance: Tensor

    def __init__(self, config: LossConfig, class_counts: Tensor) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("balance", class_balance(class_counts, config.beta))

    def forward(self, output: Output, targets: Targets) -> Tensor:
        config = self.config
        sets, total = list(output.layers), torch.zeros((), device=self.balance.device)
        if output.first_stage and config.dense:
            total = self.paired(output.first_stage, targets, nearby(output.memory.anchors, targets))
        elif output.first_stage:
            sets.append(output.first_stage)
        with torch.no_grad():
            costs = [self.cost(guesses, targets) for guesses in sets]
        for guesses, pairs in zip(sets, hungarian(costs, targets.weights), strict=True):
            if config.dense:
                pairs = pairs | (iou(guesses.spans[:, :, None], targets.spans[:, None]) > 0.5)
            total = total + self.paired(guesses, targets, pairs) / len(sets)
        if output.steps is not None:
            total = total + config.step_weight * step_loss(
                output.steps, targets.steps, targets.known
            )
        return total

    def span_loss(self, guessed: Tensor, true: Tensor, window: int) -> Tensor:
        """Eq. 3."""
        l1 = (guessed - true).abs().sum(-1) / window
        return (
            self.config.iou_weight * (1 - generalised_iou(guessed, true))
            + self.config.l1_weight * l1
        )

    def cost(self, guesses: Guesses, targets: Targets) -> Tensor:
        """Eq. 6 for every pair, [B, Q, G], less what the query would cost as "no action"."""
        logits, gamma = guesses.logits, self.config.gamma
        as_present = focal(logits, torch.ones_like(logits), gamma)
        as_absent = focal(logits, torch.zeros_like(logits), gamma)
        classes = targets.classes[:, None].expand(-1, logits.shape[1], -1)
        unmatched = as_absent.sum(2, keepdim=True)
        matched = self.balance[classes] * (unmatched + (as_present - as_absent).gather(2, classes))
        spans = self.span_loss(
            guesses.spans[:, :, None], targets.spans[:, None], targets.known.shape[1]
        )
        # Dense training leans on where a guess is, for its class scores also predict IoU.
        weight = self.config.class_weight * (0.25 if self.config.dense else 1)
        return weight * (matched - unmatched) + spans

    def paired(self, guesses: Guesses, targets: Targets, pairs: Tensor) -> Tensor:
        """Eq. 7, given which guess answers for which span in `pairs` [B, Q, G]."""
        window = targets.known.shape[1]
        guessed, true = guesses.spans[:, :, None], targets.spans[:, None]
        share = pairs * targets.weights[:, None]
        regression = (self.span_loss(guessed, true, window) * share).sum()

        classes = targets.classes[:, None].expand_as(pairs)
        credit = share * iou(guessed.detach(), true) if self.config.dense else share
        wanted = torch.zeros_like(guesses.logits).scatter_add(2, classes, credit).clamp(max=1)
        centres = guesses.spans.detach().mean(-1).long().clamp(0, window - 1)
        balance = (pairs * self.balance[classes]).amax(2, keepdim=True)  # weighs all Eq. 5's terms
        weight = torch.where(wanted > 0, 1, pick(targets.known, centres)) * balance.where(
            balance > 0, 1
        )
        recognition = (focal(guesses.logits, wanted, self.config.gamma) * weight).sum()
        return (self.config.class_weight * recognition + regression) / share.sum().clamp(min=1)


def step_loss(logits: Tensor, wanted: Tensor, known: Tensor) -> Tensor:
    """What is going on at each step, whatever the spans' ends."""
    weight = known.maximum(wanted.ceil())
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, weight, reduction="sum")
    return entropy / (logits.shape[0] * logits.shape[1])
