import json
import runpy

import numpy as np
import pytest

from locate_core.labels.span import Span
from locate_core.metrics.detection import HALF, evaluate

TRUTH = {"a": [Span("walk", 0, 10), Span("walk", 20, 30), Span("kick", 40, 41)], "b": []}


def test_a_worked_example():
    guesses = {
        "a": [
            Span("walk", 0, 9, 0.9),
            Span("walk", 1, 10, 0.8),  # that span is taken
            Span("walk", 20, 26, 0.6),
            Span("jump", 40, 41, 0.5),
        ],
        "b": [Span("walk", 0, 10, 0.7)],
    }
    result = evaluate(TRUTH, guesses)
    assert result.ap["walk"][HALF] == pytest.approx(100 * (1 + 2 / 4) / 2)
    assert result.ap["walk"][6] == 50  # at tIoU 0.7 the second walk is missed
    assert result.map_by_threshold[HALF] == pytest.approx(37.5)
    assert (result.precision, result.recall) == (2 / 5, 2 / 3)
    assert result.classes == ["jump", "kick", "walk"]
    assert result.confusion.tolist() == [[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 2, 0], [0, 0, 2, 0]]


def test_a_threshold_changes_f1_and_not_ap():
    guesses = {"a": [Span("walk", 0, 10, 0.9), Span("walk", 20, 30, 0.1)]}
    every, sure = evaluate(TRUTH, guesses), evaluate(TRUTH, guesses, 0.5)
    assert (every.f1, sure.f1) == pytest.approx((0.8, 0.5))
    assert every.ap["walk"].tolist() == sure.ap["walk"].tolist()


def test_it_agrees_with_the_outside_scorer(data, cli, tmp_path):
    labels, random = data / "cmu" / "bt20.json", np.random.default_rng(0)
    database = json.loads(labels.read_text())["database"]
    results = {
        key: [
            {
                "label": span["label"] if random.random() < 0.8 else "walk",
                "segment": sorted(np.abs(span["segment"] + random.normal(0, 0.4, 2)).tolist()),
                "score": round(random.random(), 2),
            }
            for span in clip["annotations"] * 2
        ]
        for key, clip in database.items()
    }
    (tmp_path / "p.json").write_text(json.dumps({"results": results}))
    ours = json.loads(
        cli("evaluate", "--labels", labels, "--predictions", tmp_path / "p.json", "--json").out
    )
    theirs = runpy.run_path(data.parent / "tools" / "score_spans.py")["score"](
        database, results, "validation"
    )
    for name, value in theirs.items():
        assert ours[name] == pytest.approx(value, abs=0.01)
