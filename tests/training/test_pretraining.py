import json

import numpy as np
import pytest
import torch

from locate_core.body.skeleton import MIRRORED
from locate_core.features.body import body_features
from locate_core.features.pose import mirrored, pose_track
from locate_core.geometry import unit
from locate_core.language.encoder import encode_text, pack
from locate_core.language.words import word_vectors
from locate_core.locate.proposer import Proposer
from locate_core.locate.text_model import text_model
from locate_core.motion.formats import read_motion
from locate_core.training import pipeline, synthetic
from locate_core.training.data.augment import mirrored_text
from locate_core.training.loop.objective import contrastive
from locate_core.training.pretraining import corpus
from locate_core.training.pretraining.concepts import read_thesaurus
from locate_core.training.pretraining.recipes import job_for
from locate_core.training.pretraining.rules import measure
from locate_core.training.pretraining.word_vectors import write_words
from locate_core.training.runs import Run
from tests.synthetic import TINY

CUTS = {"a": (1, 6, "walks forward"), "b": (11, 17, "jumps"), "c": (22, 29, "sits on a stool")}


@pytest.fixture(scope="module")
def joints(sample):
    return read_motion(sample).joints_at(30)


@pytest.fixture
def folder(tmp_path, joints, monkeypatch):
    """Laid out like the real data. The takes that must stay unread have no file."""
    monkeypatch.setattr(corpus, "_SYNTHETIC_TAKES", 6)
    said = {k: [{"start": 0, "end": b - a, "text": text}] for k, (a, b, text) in CUTS.items()}
    for name in ("cmu", "accad", "game_clips"):
        (tmp_path / name).mkdir()
        cuts = {key: joints[30 * a : 30 * b] for key, (a, b, _) in CUTS.items()}
        np.savez(tmp_path / name / "motion.npz", **cuts)
        (tmp_path / name / "captions.json").write_text(json.dumps(said))
    trials = {k: {"subset": "training", "file": "motion.npz"} for k in CUTS}
    trials["t"] = {"subset": "testing", "file": "none"}
    trials = {key: entry | {"description": None, "duplicates": []} for key, entry in trials.items()}
    (tmp_path / "cmu" / "index.json").write_text(json.dumps({"trials": trials}))
    return tmp_path


def test_the_open_model_learns_captions_with_no_label_file_in_reach(folder, sample):
    job = job_for("open", folder, torch.device("cpu"), [*TINY, "schedule.steps=40"])
    pipeline.train(job, Run(folder / "run"))
    model = Proposer.load(folder / "run", "cpu")
    assert not model.card.non_commercial and "unnamed" not in model.card.classes
    takes = [read_motion(sample).cut(a, b) for a, b, _ in CUTS.values()]
    cells = np.array([take.encoding.cells.sum(0, float) for take in model.analyse(takes)])
    weights = {name: values.detach().numpy() for name, values in model.networks[0].text.items()}
    sentences = pack([word_vectors().tokens(text) for *_, text in CUTS.values()], word_vectors())
    assert (cells @ encode_text(weights, sentences)[0].T).argmax(1).tolist() == [0, 1, 2]


def test_a_model_that_sees_babel_says_that_it_is_non_commercial(folder):
    def write(path, label, **more):
        spans = [{"label": label, "segment": [0, 2]}]
        path.write_text(
            json.dumps({"database": {"a": {"subset": "training", "annotations": spans} | more}})
        )

    (folder / "bandai").mkdir()
    (folder / "bandai" / "motion.npz").write_bytes((folder / "cmu" / "motion.npz").read_bytes())
    write(folder / "bandai" / "labels.json", "walk", style="sad")
    write(folder / "cmu" / "bt20.json", "stand")
    write(folder / "cmu" / "bt114.json", "backwards movement")
    data = corpus.corpus(folder, commercial=False)
    assert any("non-commercial" in term for term in data.terms)
    assert {span.label for span in data.training[0].spans} == {"stand", "backward", "unnamed"}


@pytest.mark.parametrize(
    ("concept", "yes_s", "no_s"),
    [("walk", 3, 25), ("turn", 6.3, 3), ("stand", 0.3, 25), ("sit", 25.5, 3), ("low", 25, 3)],
)
def test_rules_read_the_right_features(joints, concept, yes_s, no_s):
    holds = measure(joints)[concept]
    assert holds[round(7.5 * yes_s)] and not holds[round(7.5 * no_s)]


def test_a_mirror_swaps_sides_in_rules_poses_and_captions(joints):
    seen = joints[:, MIRRORED] * np.float32([-1, 1, 1])
    assert measure(joints)["turn left"].any() or measure(joints)["turn right"].any()
    assert (measure(joints)["turn left"] == measure(seen)["turn right"]).all()
    plain, other = (pose_track(body_features(take[:896]), 2) for take in (joints, seen))
    np.testing.assert_allclose(mirrored(plain), other, atol=1)
    assert mirrored_text("upright, Left hand circles counter-clockwise") == (
        "upright, right hand circles clockwise"
    )


def test_every_script_and_every_broader_concept_is_in_the_thesaurus():
    thesaurus = read_thesaurus()
    assert [name for name in synthetic.NAMES if not thesaurus.mentioned(name)] == []
    assert {b for c in thesaurus.concepts.values() for b in c.broader} <= thesaurus.concepts.keys()
    assert thesaurus.mentioned("he is shadow boxing") == {"boxing", "punch", "hit"}


def test_the_contrastive_loss_is_infonce_without_the_ignored_pairs():
    similarity = torch.tensor([[2.0, 1, 9], [0, 3, 1]])
    fits = torch.tensor([[1.0, -1, 0], [-1, 1, -1]])
    slow = [
        -torch.tensor(row).log_softmax(0)[0] for row in ([2.0, 1], [3.0, 0, 1], [2.0, 0], [3.0, 1])
    ]
    assert contrastive(similarity, fits).item() == pytest.approx(np.mean(slow), rel=1e-5)


def test_a_query_is_read_as_training_read_it_whatever_comes_with_it():
    model, network = text_model("default"), Proposer.load(device="cpu").networks[0]
    texts = ["wave", "a person kicks, then falls over"]
    packed = pack([model.words.tokens(text) for text in texts], model.words)
    trained = network.text.encode(packed._make(map(torch.from_numpy, packed)))[0].detach()
    np.testing.assert_allclose([model.vectors([text])[0] for text in texts], trained, atol=1e-5)


def test_distilled_words_keep_their_neighbours_and_join_their_forms(tmp_path):
    random, words = np.random.default_rng(0), [f"w{n}x" for n in range(300)] + ["wave", "waving"]
    vectors = random.standard_normal((len(words), 256), np.float32)
    vectors[1] = vectors[0] + 0.3 * vectors[1]
    write_words(tmp_path / "words.safetensors", words, vectors, words[:50])
    read = word_vectors(tmp_path / "words.safetensors")
    first, near, far, wave, waving = unit(read.vectors(np.r_[1:4, read.tokens("Wave waving")]))
    assert min(first @ near, wave @ waving) > 0.6 > 2 * abs(first @ far)
