"""A project learns its classes from its labels, with no training run."""

import json
import shutil

import numpy as np
import pytest

import locate_core as locate
from locate_core.labels.span import Span, bounds, overlap
from locate_core.learning.blending import trust
from locate_core.learning.examples import Example, latest_labels
from locate_core.learning.order import ClassOrder
from locate_core.learning.regression import KernelRidge, kernel
from locate_core.motion.formats.options import ReadOptions
from locate_core.project import class_edits, clip_edits, span_edits
from locate_core.project.project import Project
from locate_core.project.records import Source, State
from locate_core.workflows import review
from locate_core.workflows.add import add_media, find_media
from locate_core.workflows.learn import Snapshot, update_proposals
from tests.synthetic import acted, save_pair, save_take

SECONDS = 24
NAMES = {"wave": "zorp", "hop": "blick"}  # words that tell the model nothing


def truth(seed, action):
    return [span for span in acted(seed, SECONDS)[1] if span.label == action]


def make_project(folder):
    with Project(folder / "p.locate", create=True) as project:
        add_media(project, find_media([folder / "takes"]), ReadOptions())


@pytest.fixture(scope="module")
def library(tmp_path_factory, sample):
    folder = tmp_path_factory.mktemp("library")
    for seed in range(3):
        save_take(folder / "takes" / f"take{seed}.npz", acted(seed, SECONDS)[0])
    shutil.copy(sample, folder / "takes" / f"walker{sample.suffix}")
    make_project(folder)
    return folder


@pytest.fixture
def project(library, tmp_path):
    """Clips 1 to 3 are the takes of seeds 0 to 2, and clip 4 is the sample."""
    with Project(shutil.copy(library / "p.locate", tmp_path)) as opened:
        yield opened


def teach(project, clip_id, actions=NAMES, count=None):
    edits = [
        span_edits.add(project, clip_id, NAMES[action], span.start_s, span.end_s)
        for action in actions
        for span in truth(clip_id - 1, action)[:count]
    ]
    update_proposals(project)
    return edits


def shown(project, clip_id, name):
    class_id = project.class_ids().get(name)
    return [p for p in project.proposals(clip_id) if p.class_id == class_id and p.confident]


def places(project, clip_id):
    return sorted((p.class_id, p.start_s, p.end_s, p.score) for p in project.proposals(clip_id))


def match(found, spans):
    return len(found) == len(spans) and (overlap(bounds(found), bounds(spans)) > 0.5).all()


def test_one_label_gets_the_rest_of_its_clip_and_the_library(project):
    teach(project, 1, ["wave"], 1)
    assert match(shown(project, 1, "zorp"), truth(0, "wave")[1:])
    assert match(shown(project, 2, "zorp"), truth(1, "wave"))
    assert {p.source for p in shown(project, 2, "zorp")} == {Source.LABELS}
    assert not Snapshot(project).stale_clips(project)


def test_rejections_teach(project):
    teach(project, 1, ["wave"], 1)
    before = sum(p.score for p in shown(project, 3, "zorp"))
    span_edits.remove(project, shown(project, 2, "zorp"))
    update_proposals(project)
    assert sum(p.score for p in shown(project, 3, "zorp")) < 0.85 * before


def test_labels_define_a_built_in_class_until_they_are_undone(project):
    before = places(project, 4)
    assert shown(project, 4, "walk")
    edits = [span_edits.add(project, 1, "walk", s.start_s, s.end_s) for s in truth(0, "wave")]
    update_proposals(project)
    assert match(shown(project, 2, "walk"), truth(1, "wave"))
    assert not shown(project, 4, "walk")
    for edit in reversed(edits):
        project.database.replay(edit.inverse())
    update_proposals(project)
    assert places(project, 4) == before
    assert not shown(project, 2, "walk")


def test_a_model_that_agrees_with_the_labels_is_trusted():
    labels = [Span("walk", 0, 2), Span("walk", 5, 8)]
    example = Example(1, labels, reviewed={"walk"})
    agreeing = [Span("walk", 0, 2.2, 0.8), Span("walk", 5, 7.5, 0.6)]
    elsewhere = [Span("walk", start, start + 2, 0.9) for start in range(10, 30, 3)]
    assert trust("walk", [(example, agreeing)], 1) >= 0.9
    assert trust("walk", [(example, agreeing + elsewhere)], 1) < 0.5


def test_a_done_clip_gets_only_the_classes_that_it_is_not_done_for(project):
    teach(project, 1, ["wave"])
    clip_edits.set_state(project, [2], State.DONE, pending=[])
    before = places(project, 2)
    teach(project, 1, ["hop"])
    assert match(shown(project, 2, "blick"), truth(1, "hop"))
    assert set(before) <= set(places(project, 2))


def test_a_new_class_is_proposed_by_its_name(project):
    class_edits.add(project, "stroll", "a person walks forward")
    class_edits.add(project, "qzxv")
    update_proposals(project)
    stroll = project.class_ids()["stroll"]
    assert {p.source for p in project.proposals(4) if p.class_id == stroll} == {Source.NAME}
    assert Snapshot(project).wanted(project).named.unseen == ["qzxv"]


def test_predict_and_the_api_propose_what_the_project_shows(project, library, cli, tmp_path):
    teach(project, 1)
    take, out = library / "takes" / "take2.npz", tmp_path / "spans.json"
    revision = project.revision()
    assert cli("predict", take, "--project", project.path, "--out", out).code == 0
    [written] = json.loads(out.read_text())["results"].values()
    spans = locate.propose(take, project=project.path)
    assert [span["label"] for span in written] == [span.label for span in spans]
    for name in NAMES.values():
        stored = [(p.start_s, p.end_s, p.score) for p in shown(project, 3, name)]
        own = sorted((s.start_s, s.end_s, s.score) for s in spans if s.label == name)
        assert stored and np.allclose(own, stored, atol=0.04)
    assert project.revision() == revision


def test_labels_describe_a_pair_until_its_second_person_has_one(tmp_path):
    still = acted(9, SECONDS, actions=("hop",))[0]
    waving = [acted(seed, SECONDS, actions=("wave",)) for seed in (0, 1)]
    save_pair(tmp_path / "takes" / "a.bvh", waving[0][0], still)
    save_pair(tmp_path / "takes" / "b.bvh", still, waving[1][0])
    make_project(tmp_path)
    with Project(tmp_path / "p.locate") as project:
        for span in waving[0][1]:
            span_edits.add(project, 1, "zorp", span.start_s, span.end_s)
        update_proposals(project)
        assert {p.subject_id for p in shown(project, 2, "zorp")} == {2}
        span_edits.add(project, project.people(1)[1].id, "blick", 1, 2.5)
        update_proposals(project)
        assert {p.subject_id for p in shown(project, 2, "zorp")} == {project.people(2)[1].id}


def test_a_mistaken_label_is_the_most_doubtful(project):
    teach(project, 1)
    teach(project, 2, ["wave"])
    hop = truth(1, "hop")[1]
    [mistake] = span_edits.add(project, 2, "zorp", hop.start_s, hop.end_s).ids("labels")
    [action] = [action for action in project.classes() if action.name == "zorp"]
    assert review.doubtful_labels(project, Snapshot(project), action)[0].id == mistake


def test_leaving_rows_out_equals_fitting_without_them():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(40, 5)).astype("f4")
    inputs /= np.linalg.norm(inputs, axis=1, keepdims=True)
    targets, noise = random.random((40, 2), "f4"), np.full(40, 0.3)
    weights = KernelRidge(inputs, targets, noise).weights_without(np.arange(10))
    refit = KernelRidge(inputs[10:], targets[10:], noise[10:]).weights
    assert np.allclose(
        kernel(inputs, inputs) @ weights, kernel(inputs, inputs[10:]) @ refit, atol=1e-4
    )


def test_the_budget_keeps_rare_classes_and_the_latest_of_common_ones():
    common = [Span("common", start, start + 1) for start in range(10)]
    rare = Span("rare", 0, 1)
    examples = [Example(1, [rare, *common[:5]]), Example(2, common[5:])]
    assert latest_labels(examples, 4) == [[rare], common[7:]]


def test_a_script_counts_only_in_takes_that_follow_it():
    names = list("abcdefgh")
    labels = [Span(name, start, start + 1) for start, name in enumerate(names)]
    order = ClassOrder(
        [Example(1, labels, reviewed=set(names))], {n: i for i, n in enumerate(names)}
    )
    classes, scores = np.r_[range(8), 0], np.r_[np.ones(8), 0.9]
    scripted = order.weigh(classes, np.arange(9.0), scores)
    assert (scripted[:8] == 1).all() and scripted[8] < 0.3
    assert (order.weigh(classes, np.array([3.0, 7, 0, 5, 2, 6, 1, 4, 8]), scores) == scores).all()
