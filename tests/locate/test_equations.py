"""The network's fast code against the paper's equations, written out slowly."""

import math
from itertools import permutations

import pytest
import torch

from locate_core.locate.attention import DeformableAttention
from locate_core.locate.config import LossConfig
from locate_core.locate.decoder import Guesses
from locate_core.locate.layers import TimeConv
from locate_core.locate.loss import SetLoss, class_balance, focal
from locate_core.locate.matcher import Targets, hungarian
from locate_core.locate.model import Output


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def slow_attention(layer, queries, spans, memory, sizes):
    heads, levels, points = layer.shape
    rows = []
    for query, (start, end) in zip(queries, spans, strict=True):
        offsets = layer.offsets(query).view(heads, levels, points)
        weights = layer.weights(query).view(heads, -1).softmax(1).view(heads, levels, points)
        parts = []
        for head in range(heads):
            total = 0
            for level, values in enumerate(layer.value(memory).split(sizes)):
                values = values.chunk(heads, 1)[head]
                for point in range(points):
                    time = (start + end) / 2 + offsets[head, level, point] * (end - start)
                    for index, value in enumerate(values):
                        distance = abs(time * len(values) / sizes[0] - (index + 0.5))
                        total += weights[head, level, point] * (1 - distance).clamp(min=0) * value
            parts.append(total)
        rows.append(layer.output(torch.cat(parts)))
    return torch.stack(rows)


@pytest.mark.parametrize("sizes", [[9], [8, 4, 2]])
def test_deformable_attention_and_its_gradients(sizes):
    layer = DeformableAttention(8, heads=2, levels=len(sizes), points=2)
    for parameter in layer.parameters():
        parameter.data.normal_(0, 0.4)
    queries, memory = torch.randn(2, 3, 8), torch.randn(2, sum(sizes), 8)
    spans = (torch.rand(2, 3, 2) * 12 - 2).sort(-1).values  # some reach past the ends

    fast = layer(queries, spans, memory, sizes)
    slow = torch.stack(
        [slow_attention(layer, *row, sizes) for row in zip(queries, spans, memory, strict=True)]
    )
    torch.testing.assert_close(fast, slow)
    gradients = [
        torch.autograd.grad(out.square().sum(), list(layer.parameters())) for out in (fast, slow)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_time_convolution():
    layer, steps = TimeConv(4, dilation=2), torch.randn(1, 7, 4)
    padded = torch.nn.functional.pad(steps[0], (0, 0, 2, 2))
    slow = [layer.weight @ padded[[at, at + 2, at + 4]].flatten() + layer.bias for at in range(7)]
    torch.testing.assert_close(layer(steps)[0], torch.stack(slow))


def slow_focal(logit, present, gamma=2):
    right = 1 / (1 + math.exp(-logit if present else logit))
    return -((1 - right) ** gamma) * math.log(right)


@pytest.mark.parametrize("gamma", [0, 2])
def test_focal_loss(gamma):
    logits, wanted = torch.randn(12) * 3, torch.arange(12.0) % 2
    slow = [slow_focal(*pair, gamma) for pair in zip(logits.tolist(), wanted.tolist(), strict=True)]
    assert focal(logits, wanted, gamma).tolist() == pytest.approx(slow, abs=1e-5)


def test_class_balance_follows_the_effective_number_of_samples():
    counts = torch.tensor([1.0, 10, 1000])
    weights = class_balance(counts, 0.99)
    printed = torch.tensor([(1 - 0.99) / (1 - 0.99**n) for n in counts.tolist()])
    torch.testing.assert_close(weights / weights[0], printed / printed[0], atol=1e-5, rtol=1e-4)
    assert (weights * counts).sum().item() == pytest.approx(1011, rel=1e-5)
    assert class_balance(counts, 0).tolist() == [1, 1, 1]


def test_hungarian_matching_is_the_cheapest_and_skips_padding():
    costs, weights = [torch.rand(1, 5, 4), torch.rand(1, 7, 4)], torch.tensor([[1.0, 0, 1, 1]])
    for [table], [pairs] in zip(costs, hungarian(costs, weights), strict=True):
        cheapest = min(
            table[list(queries), [0, 2, 3]].sum() for queries in permutations(range(len(table)), 3)
        )
        assert table[pairs].sum().item() == pytest.approx(cheapest.item())
        assert pairs.sum(0).tolist() == [1, 0, 1, 1]
        assert pairs.sum(1).max() == 1


def equation_5(logits, true_class, counts, beta=0.99):
    """The weight stands before the sum over classes. It is scaled so that the mean span has 1."""
    printed = [(1 - beta) / (1 - beta**count) for count in counts]
    mean = sum(weight * count for weight, count in zip(printed, counts, strict=True)) / sum(counts)
    weight = 1 if true_class is None else printed[true_class] / mean
    return weight * sum(slow_focal(logit, name == true_class) for name, logit in enumerate(logits))


def test_the_matching_cost_is_equation_6_with_its_class_balance():
    counts, logits, spans = [3.0, 50], torch.randn(1, 3, 2), torch.tensor([[[2.0, 6]] * 3])
    loss = SetLoss(LossConfig(beta=0.99, class_weight=1, dense=False), torch.tensor(counts))
    maps = torch.zeros(1, 20, 2), torch.ones(1, 20, 2)
    targets = Targets(spans[:, :2], torch.tensor([[0, 1]]), torch.ones(1, 2), *maps)
    slow = [
        [equation_5(row, name, counts) - equation_5(row, None, counts) for name in (0, 1)]
        for row in logits[0].tolist()
    ]
    torch.testing.assert_close(
        loss.cost(Guesses(logits, spans), targets)[0], torch.tensor(slow), atol=1e-4, rtol=1e-4
    )


def test_set_loss():
    window, counts = 20, torch.tensor([3.0, 50])
    loss = SetLoss(LossConfig(beta=0.99, class_weight=1, l1_weight=5, dense=False), counts)
    true, classes = [(2.0, 6.0), (10.0, 18.0)], [1, 0]
    spans = torch.tensor([[[9.0, 17], [0, 1], [3, 7], [12, 13]]], requires_grad=True)
    logits = torch.randn(1, 4, 2)
    maps = torch.zeros(1, window, 2), torch.ones(1, window, 2)
    targets = Targets(torch.tensor([true]), torch.tensor([classes]), torch.ones(1, 2), *maps)

    slow, matched = 0, {2: 0, 0: 1}
    for query, (start, end) in enumerate(spans[0].tolist()):
        true_class = classes[matched[query]] if query in matched else None
        slow += equation_5(logits[0, query].tolist(), true_class, counts.tolist())
        if query in matched:
            a, b = true[matched[query]]
            slow += 2 * (1 - (min(end, b) - max(start, a)) / (max(end, b) - min(start, a)))
            slow += 5 * (abs(start - a) + abs(end - b)) / window
    total = loss(Output([Guesses(logits, spans)], None, None, None), targets)
    assert total.item() == pytest.approx(slow / len(true), rel=1e-5)


def test_the_iou_loss_has_a_gradient_even_between_spans_that_miss():
    loss = SetLoss(LossConfig(l1_weight=0), torch.ones(1))
    guessed = torch.tensor([0.0, 2], requires_grad=True)
    loss.span_loss(guessed, torch.tensor([5.0, 8]), 10).backward()
    assert guessed.grad[1] < 0
