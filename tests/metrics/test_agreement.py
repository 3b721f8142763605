import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.labels.clock import Clock
from locate_core.labels.span import Span
from locate_core.metrics.agreement import Compared, agreement, pair_up

CLOCK = Clock(100, 10)
spans = st.lists(
    st.builds(
        lambda label, start, frames: Span(label, start / 10, min(start + frames, 100) / 10),
        st.sampled_from("ab"),
        st.integers(0, 99),
        st.integers(1, 40),
    ),
    max_size=8,
)


def test_disagreements_come_in_order_with_what_each_said():
    first = [Span("sit", 8, 9), Span("walk", 0, 2), Span("run", 3, 4), Span("walk", 5, 7)]
    second = [Span("walk", 0.2, 2), Span("jog", 3, 4), Span("walk", 5, 5.5), Span("hop", 2, 2.5)]
    result = agreement([Compared(7, CLOCK, first, second)])
    assert [(d.start_s, d.end_s, d.first, d.second) for d in result.disagreements] == [
        (2, 2.5, None, second[3]),
        (3, 4, first[2], second[1]),
        (5, 7, first[3], second[2]),
        (8, 9, first[0], None),
    ]
    assert (result.f1, result.classes["walk"].f1, result.classes["sit"].f1) == (0.25, 0.5, 0)


def test_a_span_is_paired_once_and_with_the_closest():
    assert pair_up([Span("a", 0, 3), Span("a", 0, 2)], [Span("a", 0, 2)]) == [(1, 0)]


@given(spans, spans)
def test_kappa_is_cohen_s_over_frames(first, second):
    result = agreement([Compared(1, CLOCK, first, second)])
    middles = (np.arange(100) + 0.5) / 10
    for name, figures in result.classes.items():
        a, b = (
            np.array(
                [any(s.label == name and s.start_s < t < s.end_s for s in own) for t in middles]
            )
            for own in (first, second)
        )
        chance = a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())
        expected = 1 if chance == 1 else ((a == b).mean() - chance) / (1 - chance)
        assert figures.kappa == pytest.approx(expected, abs=1e-9)


@given(spans)
def test_people_agree_with_themselves(own):
    result = agreement([Compared(1, CLOCK, own, own[::-1])])
    assert (result.f1, result.disagreements) == (1, [])
