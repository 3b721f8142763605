import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.labels.span import WEAKEST_PROPOSAL, Span
from locate_core.locate.card import read_card
from locate_core.locate.choice import chosen_model, search_model
from locate_core.locate.naming import NamedClasses
from locate_core.locate.overlaps import without_overlaps
from locate_core.locate.proposer import Proposer
from locate_core.locate.text_model import text_model
from locate_core.metrics.detection import evaluate
from locate_core.motion.motion import Motion
from locate_core.project import class_edits
from locate_core.project.project import Project
from locate_core.training.synthetic import performance
from tests.synthetic import save_take

UNSEEN_SEEDS = range(10**6, 10**6 + 3000)  # the shipped models learnt from the first few thousand


def performed(name):
    """A take of that one action, and its span."""
    for seed in UNSEEN_SEEDS:
        shown = performance(np.random.default_rng(seed))
        if [action.name for action in shown.actions] == [name]:
            return Motion(shown.joints, 30), Span(
                name, shown.actions[0].start_s, shown.actions[0].end_s
            )
    raise LookupError(name)


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("takes"), {}
    for key, name in (("a", "wave"), ("b", "clap")):
        motion, span = performed(name)
        save_take(folder / f"{key}.npz", motion)
        truth[key] = [span]
    return folder, truth


def predicted(cli, folder, out, *options):
    outcome = cli("predict", folder, "--out", out, *options)
    assert outcome.code == 0, outcome.err
    results = json.loads(out.read_text())["results"]
    return {k: [Span(s["label"], *s["segment"], s["score"]) for s in v] for k, v in results.items()}


@pytest.mark.parametrize("model", ["default", "open"])
def test_a_class_is_proposed_by_its_name_alone(cli, takes, tmp_path, model):
    folder, truth = takes
    found = predicted(
        cli, folder, tmp_path / "out.json", "--classes", "wave, clap", "--model", model
    )
    assert evaluate(truth, found).f1 == 1


def test_a_movement_that_fits_no_class_is_offered_unnamed(cli, takes, tmp_path):
    folder, truth = takes
    found = predicted(cli, folder, tmp_path / "out.json", "--classes", "Kick,wave", "--unnamed")
    assert [[span.label for span in found[key]] for key in "ab"] == [["wave"], ["unnamed"]]
    assert found["b"][0].start_s == pytest.approx(truth["b"][0].start_s, abs=0.5)
    assert found["b"][0].end_s == pytest.approx(truth["b"][0].end_s, abs=0.5)


def test_a_class_that_the_model_cannot_see_says_so_unless_it_is_described(cli, takes, tmp_path):
    outcome = cli("predict", takes[0], "--out", tmp_path / "out.json", "--classes", "wave,B7x")
    assert (outcome.code, "cannot see 'B7x'" in outcome.err) == (0, True)
    named = NamedClasses(text_model("default"), {"B7x": "claps their hands", "Q2z": ""})
    assert (named.names, named.unseen) == (["B7x"], ["Q2z"])


def test_a_project_proposes_its_own_classes_as_predict_does(cli, takes, tmp_path):
    path = tmp_path / "work.locate"
    with Project(path, create=True) as project:
        class_edits.add(project, "Clapping")
    assert cli("add", path, takes[0]).code == 0
    found = predicted(cli, takes[0], tmp_path / "out.json", "--project", path)["b"]
    with Project(path) as project:
        names = {action.id: action.name for action in project.classes()}
        shown = [p for p in project.proposals(2) if p.confident and p.class_id]
    assert "Clapping" in {span.label for span in found}
    assert sorted((s.label, s.start_s, s.end_s) for s in found) == sorted(
        (names[p.class_id], p.start_s, p.end_s) for p in shown
    )


def test_nothing_non_commercial_runs_in_a_commercial_project(cli, takes, tmp_path, monkeypatch):
    path, load, loaded = tmp_path / "work.locate", Proposer.load, []
    monkeypatch.setattr(Proposer, "load", lambda *given: loaded.append(load(*given)) or loaded[-1])
    assert cli("add", path, takes[0], "--commercial").code == 0
    assert cli("search", path, "wave", takes[0] / "a.npz").code == 0
    assert cli("predict", takes[0], "--project", path, "--out", tmp_path / "out.json").code == 0
    assert len(loaded) == 3 and not any(model.card.non_commercial for model in loaded)
    for refused in (
        ("add", path, takes[0], "--model", "default"),
        ("search", path, "wave", "--model", "default"),
        (
            "predict",
            takes[0],
            "--project",
            path,
            "--model",
            "default",
            "--out",
            tmp_path / "2.json",
        ),
        ("train", "--project", path, "--from", "default", "--out", tmp_path / "run"),
    ):
        outcome = cli(*refused)
        assert (outcome.code, "is for commercial use" in outcome.err) == (1, True), refused
    with Project(path) as project:
        assert (chosen_model(project), search_model(project).name, len(loaded)) == (
            "open",
            "open",
            3,
        )


@given(st.lists(st.tuples(st.sampled_from("ab"), *[st.integers(1, 40)] * 3), max_size=25))
def test_proposals_of_one_class_never_overlap_and_the_best_is_untouched(rows):
    spans = [Span(name, start, start + length, score / 40) for name, start, length, score in rows]
    result = without_overlaps(spans)
    assert len(result) == len(spans)
    assert not result or result[0] in spans
    for one, other in combinations([s for s in result if s.score >= WEAKEST_PROPOSAL], 2):
        assert one.label != other.label or one.end_s <= other.start_s or other.end_s <= one.start_s


@pytest.mark.parametrize("term", ["CC BY-NC 4.0", "NonCommercial", "for non-commercial research"])
def test_a_non_commercial_licence_is_known_however_it_is_written(term):
    card = read_card("open")
    assert not card.non_commercial
    assert card.model_copy(update={"terms": [*card.terms, term]}).non_commercial
