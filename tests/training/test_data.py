import json
import math
from dataclasses import replace

import numpy as np
import pytest

from locate_core.errors import InputError
from locate_core.labels.formats import read_labels
from locate_core.labels.span import Span
from locate_core.metrics.detection import rank
from locate_core.motion.formats.options import ReadOptions
from locate_core.training.calibration import calibrate
from locate_core.training.data.batches import Batches
from locate_core.training.data.dataset import Dataset, TrainingTake, hold_out
from locate_core.training.data.sources import from_folder, with_unlabelled
from locate_core.training.recipe import recipe_for
from tests.synthetic import acted, save_library, save_take

PLAIN = [f"augment.{name}=0" for name in ("speed", "noise_m", "bend", "style", "close_up")]


def take(seed, **changes):
    return replace(TrainingTake(f"take{seed}", *acted(seed), math.inf), **changes)


def batch_of(takes, *changes, classes=("wave", "hop")):
    return Batches(takes, Dataset(classes, takes, []), recipe_for("default", changes), [0])[0]


def test_targets_lie_where_the_action_is_whatever_the_crop_and_speed():
    batch = batch_of([take(seed) for seed in range(4)], "augment.noise_m=0", "augment.style=0")
    wrists = batch.features[..., 69:71].amax(-1)  # their heights, at each step's first instant
    moving, waving = batch.features[..., -1] != 0, batch.targets.steps[..., 0]
    idle = moving & (batch.targets.steps.sum(-1) == 0) & (batch.targets.known.amin(-1) == 1)
    assert wrists[waving == 1].median() > wrists[idle].quantile(0.99) + 0.1
    for row, (spans, classes, weights, steps, _) in enumerate(zip(*batch.targets, strict=True)):
        for (start, end), name in zip(spans[weights > 0], classes[weights > 0], strict=True):
            assert steps[int((start + end) / 2), name] > 0, row


def test_a_batch_depends_only_on_its_number():
    batches = Batches(
        [take(0), take(1)], Dataset(["wave", "hop"], [], []), recipe_for("default"), [0]
    )
    assert batches[3].features.equal(batches[3].features)
    assert not batches[3].features.equal(batches[4].features)


def test_unlabelled_time_is_never_background():
    partial = take(0, spans=[Span("wave", 1, 2)], labelled_s=0, rejected=[Span("hop", 4, 7)])
    batch = batch_of([partial], *PLAIN)
    known = batch.targets.known[batch.features[..., -1] != 0].mean(0)
    assert known.tolist() == pytest.approx([1 / 12, 3 / 12], abs=0.03)

    batch = batch_of([take(0, labelled_s=6, spans=[Span("wave", 1, 2)])], *PLAIN)
    assert batch.targets.known[batch.features[..., -1] != 0].mean() == pytest.approx(0.5, abs=0.06)


def test_a_class_that_a_take_was_not_reviewed_for_is_not_taught_as_absent():
    batch = batch_of([take(0, spans=[Span("wave", 1, 2)], reviewed=frozenset(["wave"]))], *PLAIN)
    known = batch.targets.known[batch.features[..., -1] != 0].mean(0)
    assert known.tolist() == pytest.approx([1, 0], abs=0.02)


@pytest.mark.parametrize("classes", [("wave left", "wave right"), ("wave left",)])
def test_a_mirror_never_teaches_left_as_right(classes):
    motion, spans = acted(0, actions=("wave",))
    left = TrainingTake("a", motion, [replace(s, label="wave left") for s in spans], math.inf)
    batch = batch_of([left], *PLAIN, classes=classes)
    higher = batch.features[..., 69] - batch.features[..., 70]  # the left wrist, over the right
    for column, sign in zip(range(len(classes)), (1, -1), strict=False):
        assert (sign * higher[batch.targets.steps[..., column] == 1]).quantile(0.2) > 0.1


def test_holding_out_keeps_copies_together_and_earlier_choices():
    takes = [take(seed) for seed in range(10)]
    copies = [
        replace(t, key=f"copy {t.key}", motion=t.motion.cut(fps=60).cut(fps=30)) for t in takes
    ]
    training, validation = hold_out(takes + copies, {})
    held = {t.key for t in validation}
    assert len(held) == 4
    assert {key.removeprefix("copy ") for key in held} == {key for key in held if "copy" not in key}

    settled = {t.key: "training" for t in training} | dict.fromkeys(held, "validation")
    _, later = hold_out(takes + copies + [take(seed) for seed in range(10, 30)], settled)
    assert {t.key for t in later} & settled.keys() == held
    assert len(later) == 8


def test_holding_out_leaves_every_class_an_example():
    takes = [take(seed, spans=[Span(f"class {seed}", 1, 2)]) for seed in range(10)]
    assert hold_out(takes, {})[1] == []


def test_each_take_that_cannot_be_used_is_named_with_its_cause(tmp_path):
    labels = save_library(tmp_path, 6, validation=1)
    document = json.loads(labels.read_text())
    document["database"]["take01"]["duration"] = 50
    document["database"]["take05"]["subset"] = "testing"
    labels.write_text(json.dumps(document))
    (tmp_path / "takes" / "take02.npz").unlink()
    (tmp_path / "takes" / "take03.npz").write_bytes(b"PK")
    data = from_folder(tmp_path / "takes", read_labels(labels), ReadOptions())
    assert [t.key for t in data.training] == ["take04"]
    assert "12.00 s" in data.unmatched["take01"] and "50.00 s" in data.unmatched["take01"]
    assert "no motion file" in data.unmatched["take02"]
    assert "take03.npz" in data.unmatched["take03"]
    assert "Matched 2 of 5 takes" in data.notes


def test_unlabelled_takes_never_bring_a_validation_take_back_in(tmp_path):
    labels = read_labels(save_library(tmp_path, 3, validation=1))
    save_take(tmp_path / "more" / "renamed.npz", acted(0, fps=60)[0])
    save_take(tmp_path / "more" / "new.npz", acted(9)[0])
    data = with_unlabelled(
        from_folder(tmp_path / "takes", labels, ReadOptions()), tmp_path / "more", ReadOptions()
    )
    assert [t.key for t in data.training] == ["take01", "take02", "new"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("model.depth=2", "model.width"),
        ("model.width=wide", "model.width"),
        ("model.heads=5", "multiple"),
        ("x", "loss."),
    ],
)
def test_a_bad_setting_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        recipe_for("default", [change])


def test_a_class_that_is_always_right_is_shown_however_modest_its_scores():
    truth = {"a": [Span("wave", 3 * n, 3 * n + 2) for n in range(3)]}
    guesses = {"a": [replace(span, score=0.2) for span in truth["a"]]}
    calibration, _, thresholds = calibrate(rank(truth, guesses))
    [chance] = calibration.chance(np.array([0.2]), np.array([2.0]), ["wave"])
    assert chance >= thresholds["wave"] - 0.005


def test_a_rare_hard_class_shows_weaker_proposals_than_a_common_one():
    counts = {"easy": 200, "hard": 20}
    truth = {"a": [Span(c, 3 * n, 3 * n + 2) for c in counts for n in range(counts[c])]}
    missed = [s.label == "hard" and n % 4 > 0 for n, s in enumerate(truth["a"])]
    spans = zip(truth["a"], missed, strict=True)
    guesses = {"a": [Span(s.label, s.start_s + 1.5 * off, s.end_s + off, 0.5) for s, off in spans]}
    calibration, _, thresholds = calibrate(rank(truth, guesses))
    assert thresholds["hard"] < thresholds["easy"] - 0.1
    assert calibration.class_shifts["hard"] < calibration.class_shifts["easy"]
