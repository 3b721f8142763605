import json

import numpy as np
import pytest
import torch

from locate_core.features.body import steps
from locate_core.locate.config import ModelConfig
from locate_core.search.learning import rules
from locate_core.search.learning.__main__ import main
from locate_core.search.model import read_model, search_model
from locate_core.search.network import load_network, open_start
from tests.search.takes import mirrored


def features(motion):
    return torch.from_numpy(steps(motion.joints_at(30)))[None]


def test_mirrored_features_are_those_of_the_mirrored_take(take):
    assert torch.allclose(rules.mirrored(features(take)), features(mirrored(take)), atol=1e-3)


@pytest.mark.parametrize(
    ("concept", "yes_s", "no_s"),
    [("forward", 3, 25), ("turn", 6.3, 3), ("stand", 0.3, 25), ("low", 25, 3), ("in place", 25, 9)],
)
def test_rules_read_the_right_features(take, concept, yes_s, no_s):
    curve = rules.measured(features(take))[concept][0]
    assert curve[round(7.5 * yes_s)] > 0.5 > 0.1 > curve[round(7.5 * no_s)]


def test_left_is_the_performers_left(take):
    joints = take.cut(0, 0.1).joints[:1].repeat(60, 0)
    left = joints[0, 1] - joints[0, 2]
    joints += np.arange(60)[:, None, None] * left * 0.2
    found = rules.measured(torch.from_numpy(steps(joints))[None])
    assert found["left"].mean() > 0.9 > 0.1 > found["right"].mean()


@pytest.fixture
def cmu(tmp_path, take):
    """Laid out like the real folder. The takes that must stay unread have no file."""
    cuts = {"a": (1, 6, "walk"), "b": (11, 17, "Jumps"), "c": (22, 29, "sit on stool")}
    np.savez(
        tmp_path / "m.npz", **{key: take.cut(a, b, 30).joints for key, (a, b, _) in cuts.items()}
    )
    trials = {
        k: {"subset": "training", "file": "m.npz", "description": c[2]} for k, c in cuts.items()
    }
    trials |= {
        s: {"subset": s, "file": "none", "description": "kick"} for s in ("validation", "testing")
    }
    (tmp_path / "index.json").write_text(json.dumps({"trials": trials}))
    return tmp_path


QUICK = ["schedule.steps=2", "schedule.rows=3"]


def test_the_open_model_learns_with_no_label_file_in_reach(cmu):
    main("open", cmu, cmu / "out.safetensors", QUICK)
    model = read_model(cmu / "out.safetensors")
    assert {"walk", "jump", "chair", "backward"} <= model.rows.keys() and "kick" not in model.rows
    assert model.weights[model.rows["jump"]].any() and not model.card.non_commercial


def test_a_model_that_saw_labels_says_that_it_is_non_commercial(cmu):
    for name, label in (("bt20", "stand"), ("bt114", "head movements")):
        clip = {"subset": "training", "annotations": [{"label": label, "segment": [0, 2]}]}
        (cmu / f"{name}.json").write_text(json.dumps({"database": {"a": clip}}))
    main("default", cmu, cmu / "out.safetensors", QUICK)
    model = read_model(cmu / "out.safetensors")
    assert "head movement" in model.rows and model.card.non_commercial
    assert search_model("default").card.non_commercial


def test_the_open_model_is_a_start_for_locate(take):
    start, source = open_start("cpu"), load_network(search_model("open"))
    (part,), (network,) = start.card.parts, start.networks
    assert (part.classes, part.model, start.card.non_commercial) == ([], ModelConfig(), False)
    assert start.propose([take]) == [[]]
    tuned = network.with_classes([None, None])
    for name, values in source.state_dict().items():
        assert name.startswith(("project", "words")) or torch.equal(
            tuned.state_dict()[name], values
        )
    assert tuned(features(take)[:, :224]).steps.shape == (1, 224, 2)
