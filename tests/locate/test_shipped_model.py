import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from benchmarks.data import cmu_takes
from locate_core.errors import InputError
from locate_core.labels.formats import read_labels
from locate_core.locate.card import read_card, weights_path
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import HALF, evaluate
from locate_core.motion.formats import read_motion
from locate_core.motion.motion import Motion


@pytest.fixture(scope="module")
def proposer():
    return Proposer.load(device="cpu")


@pytest.fixture(scope="module")
def motion(sample):
    return read_motion(sample)


def agreement(one, other):
    return evaluate({"": one}, {"": other}).f1


def test_it_is_small_and_states_its_terms():
    card = read_card("default")
    assert weights_path("default").stat().st_size < 10e6
    assert card.non_commercial
    assert "CMU" in " ".join(card.terms) and "BABEL" in " ".join(card.terms)


def test_it_finds_what_the_sample_take_does(proposer, motion):
    [spans] = proposer.propose([motion])
    for name, time_s in [("walk", 3.5), ("walk", 9), ("jump", 13), ("sit", 25.5)]:
        assert any(s.label == name and s.start_s < time_s < s.end_s for s in spans), name
    assert all(round(time * motion.fps, 6) % 1 == 0 for s in spans for time in (s.start_s, s.end_s))


def test_company_in_a_batch_changes_nothing(proposer, motion):
    others = [motion.cut(2, 29.5), motion.cut(0, 3), motion.cut(1, 30)]
    [alone], (*_, among) = proposer.propose([motion]), proposer.propose([*others, motion])
    assert [(s.label, s.start_s, s.end_s) for s in among] == [
        (s.label, s.start_s, s.end_s) for s in alone
    ]


@pytest.mark.parametrize("fps", [20, 250])
def test_the_source_rate_hardly_matters(proposer, motion, fps):
    assert agreement(*proposer.propose([motion, motion.cut(fps=fps)])) >= 0.9


def test_a_long_take_gets_the_proposals_of_its_parts(proposer, motion):
    once, often = proposer.propose([motion, Motion(np.tile(motion.joints, (12, 1, 1)), motion.fps)])
    assert len(often) == pytest.approx(12 * len(once), rel=0.1)


@pytest.mark.parametrize("frames", [1, 2, 9])
def test_a_take_of_a_few_frames_is_no_trouble(proposer, motion, frames):
    [spans] = proposer.propose([Motion(motion.joints[:frames], 30)], 0)
    assert all(span.end_s <= frames / 30 for span in spans)


def test_batches_shrink_when_memory_runs_out(motion):
    proposer = Proposer.load(device="cpu")
    wanted, sizes = proposer.propose([motion] * 5), []

    def run_out(_, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > 2:
            raise torch.OutOfMemoryError

    proposer.networks[0].register_forward_pre_hook(run_out)
    assert [len(spans) for spans in proposer.propose([motion] * 5)] == [
        len(spans) for spans in wanted
    ]
    assert sizes[0] == 5


def test_damaged_and_newer_models_are_refused_by_name(tmp_path):
    whole, card = weights_path("default"), read_card("default").model_dump_json()
    weights = load_file(whole)
    (tmp_path / "cut").write_bytes(whole.read_bytes()[:100_000])
    save_file(weights, tmp_path / "newer", {"format": "99", "card": card})
    save_file(dict(list(weights.items())[1:]), tmp_path / "short", {"format": "1", "card": card})
    torch.save(weights, tmp_path / "pickle")
    causes = {"cut": "damaged", "newer": "newer", "short": "do not fit", "pickle": "not a LocATe"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            Proposer.load(tmp_path / name, "cpu")


def test_its_score_on_the_validation_takes(proposer, data):
    clips = read_labels(data / "cmu" / "bt20.json").subset("validation")
    takes = {key: motion for key, motion in cmu_takes("validation") if key in clips}
    found = dict(zip(takes, proposer.propose(takes.values(), 0), strict=True))
    result = evaluate(
        {key: clip.spans for key, clip in clips.items()}, found, proposer.card.threshold_of
    )
    assert result.map_by_threshold[HALF] >= 28
    assert result.f1 >= 0.49
