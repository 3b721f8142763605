import numpy as np
import pytest

from locate_core.achpl.clusters import Clusters
from locate_core.achpl.features import Describer
from locate_core.achpl.head import LabelHead
from locate_core.achpl.weights import Weights
from locate_core.errors import InputError
from locate_core.labels.tracks import Track
from tests.achpl.tiny import actor_box, tiny_model

KINDS = np.repeat([0, 1, 2], [20, 12, 4])
FEATURES = 3 * np.eye(32)[KINDS] + np.random.default_rng(0).normal(0, 0.3, (36, 32))
NAMES = np.array(["walk", "=jump", "sit"])[KINDS].tolist()


def test_groups_come_largest_first():
    members = Clusters.fit(FEATURES, 3).members(FEATURES)
    assert [sorted(group) for group in members] == [
        np.flatnonzero(k == KINDS).tolist() for k in range(3)
    ]


def test_there_are_no_more_groups_than_distinct_items():
    twins = FEATURES[[0, 0, 30]]
    assert Clusters.fit(twins, 21).members(twins) == [[0, 1], [2]]
    assert Clusters.fit(twins[:1], 21).members(twins[:1]) == [[0]]
    with pytest.raises(InputError, match="nothing to group"):
        Clusters.fit(twins[:0], 3)


def test_the_head_suggests_labels_for_the_rest_and_is_saved(tmp_path):
    steps = []
    head = LabelHead.fit(FEATURES[::2], NAMES[::2], "test", lambda *step: steps.append(step))
    assert [label for label, _ in head.suggest(FEATURES[1::2])] == NAMES[1::2]
    (_, _, first_loss), (done, total, last_loss) = steps[0], steps[-1]
    assert done == total and last_loss < first_loss / 2
    head.save(tmp_path / "head.safetensors")
    assert LabelHead.load(tmp_path / "head.safetensors").suggest(FEATURES) == head.suggest(FEATURES)
    with pytest.raises(InputError, match="other features, from test"):
        head.suggest(FEATURES[:, :5])
    with pytest.raises(InputError, match="at least two actions"):
        LabelHead.fit(FEATURES[:5], NAMES[:5])
    tiny_model().learner.save(tmp_path / "state.safetensors")
    with pytest.raises(InputError, match="not a saved label head"):
        LabelHead.load(tmp_path / "state.safetensors")


def test_a_track_is_described_by_a_view_of_its_actor(walk):
    def colours(pictures):
        return (np.array(pictures) > 190).mean((0, 1, 2))

    encoder = Describer("colours", colours)
    actor = Track.from_boxes({frame: actor_box(frame) for frame in range(12)})
    assert encoder.encode(walk, actor) == pytest.approx([1, 0, 0], abs=0.01)
    assert encoder.encode(walk) == pytest.approx([0.707, 0.707, 0], abs=0.05)
    with pytest.raises(InputError, match="no box in those frames"):
        encoder.encode(walk, actor, start=20)


def test_both_encoders_give_unit_vectors_that_tell_views_apart(walk, weights):
    actor = Track().with_box(0, actor_box(0))
    for encoder in (
        Describer.load("cpu", Weights(weights)),
        Describer.actor_centred(tiny_model()),
    ):
        vectors = [encoder.encode(walk, actor), encoder.encode(walk, None, 3, 5)]
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)
        assert not np.allclose(*vectors, atol=1e-3)
