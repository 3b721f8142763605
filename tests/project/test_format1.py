"""A project and a model of format 1, as the product made them. Every later release must read them."""

import shutil
from pathlib import Path

import pytest

from locate_core import propose
from locate_core.labels.formats import babel
from locate_core.project import relinking, review_progress, span_edits, training_set
from locate_core.project.project import Project
from tests.project.studio import read_all, said
from tests.synthetic import acted

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format1"


def test_the_project_opens_whole_and_takes_edits(tmp_path):
    shutil.copytree(FIXTURE / "media", tmp_path / "media")
    with Project(shutil.copyfile(FIXTURE / "project.locate", tmp_path / "p.locate")) as project:
        assert [(clip.key, clip.kind, clip.state, clip.note) for clip in project.clips()] == [
            ("a", "motion", "in review", ""),
            ("b", "motion", "done", ""),
            ("v", "video", "flagged", "blurred"),
        ]
        assert said(project, 1) == [("stroll", 0, 1.5), ("走", 3, 4)]
        assert [(a.author, a.origin_model) for a in project.labels(1)] == [
            ("first", "m1"),
            ("second", None),
        ]
        assert [proposal.score for proposal in project.proposals(1)] == [0.2]
        ((actor,), (tube,)) = project.actors(3), project.tubes(3)
        assert (actor.track.box_at(10), actor.track.actions[0].label) == ((5, 10, 25, 60), "run")
        assert (tube.model, tube.track.score) == ("t1", 0.3)
        assert [(m.clip_id, m.start_s, m.end_s) for m in project.moments(1)] == [(2, 1, 2)]
        assert (project.mappings()[0].up, project.thresholds("m1")) == ("z", {None: 0.4})
        assert review_progress.dashboard(project).shares() == (0.25, 0.25, 0.5)
        assert training_set.settled_subsets(project) == {"a": "validation"}
        assert project.label_set().terms == [babel.TERMS]
        read_all(project)
        assert not relinking.missing(project)
        assert not any(clip.changed for clip in project.clips())
        assert span_edits.add(project, 2, "sit", 0, 1).changes


def test_the_model_proposes_what_it_did():
    spans = propose(acted(42)[0], model=FIXTURE / "model.safetensors", device="cpu")
    spans.sort(key=lambda span: span.start_s)
    assert [(s.label, round(30 * s.start_s), round(30 * s.end_s), s.score) for s in spans] == [
        ("wave", 32, 76, pytest.approx(0.99105, abs=1e-4)),
        ("hop", 114, 151, pytest.approx(0.98854, abs=1e-4)),
        ("wave", 199, 246, pytest.approx(0.99192, abs=1e-4)),
        ("hop", 288, 327, pytest.approx(0.98989, abs=1e-4)),
    ]
