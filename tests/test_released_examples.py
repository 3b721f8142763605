"""The Python examples in the manual of version 0.1.0 run unchanged. Never edit the copies."""

import re
from pathlib import Path

import numpy as np
import pytest

import locate_core as lc
from locate_core.achpl.model import ActorModel
from locate_core.project import span_edits
from locate_core.training.recipe import PRESETS, recipe_for
from tests.achpl.tiny import scene, tiny_model
from tests.motion.rigs import write_bvh
from tests.synthetic import TINY, save_library

EXAMPLES = Path(__file__).with_name("released_examples")


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(page, **names):
    exec(compile((EXAMPLES / f"{page}.txt").read_text(), page, "exec"), names)
    return names


def test_python(tmp_path, monkeypatch, capsys):
    save_library(tmp_path, 4, validation=1)
    monkeypatch.setitem(PRESETS, "default", recipe_for("default", [*TINY, "schedule.steps=4"]))
    got = run("python")
    assert got["spans"] and got["best"].clip == "sample_take"
    assert got["alike"].reading.startswith("like sample_take")
    assert got["found"].duration_s == pytest.approx(got["best"].end_s - got["best"].start_s)
    assert lc.read_labels("babel.json").summary() == got["labels"].summary()
    assert got["first"].finished and got["second"].finished
    score = got["first"].report()["validation"]["mAP@0.5"]
    assert got["result"].as_json()["mAP@0.5"] == pytest.approx(score)
    assert "missing.bvh: " in capsys.readouterr().out


def test_projects(tmp_path):
    save_library(tmp_path, 2)
    first = run("projects")["first"]
    with lc.Project("study.locate") as project:
        assert (len(project.clips()), project.label_set().summary()[:8]) == (2, "0 labels")
        assert project.clip(first).key == "take00"


def test_search(sample):
    """The sample, sped over the ground and labelled, holds a run and then a jump for any model."""
    motion = lc.load(sample)
    travel = np.arange(motion.frames)[:, None, None] / motion.fps * [0, 0, 3]
    np.savez("fast.npz", joints=motion.joints + travel, fps=motion.fps)
    lc.index("library.locate", "fast.npz")
    with lc.Project("library.locate") as project:
        for span in (("run", 7, 11), ("jump", 11.2, 15.5)):
            span_edits.add(project, project.clips()[0].id, *span)
    assert run("search")["answer"].hits[0].clip == "fast"


def test_motion_formats(tmp_path):
    text = write_bvh(tmp_path / "take_0412.bvh").read_text()
    Path("take_0412.bvh").write_text(re.sub("Frame Time:.*", "Frame Time: 0.2", text))
    run("motion-formats")
    assert (lc.load("kick.glb").fps, lc.load("kick.glb").frames) == (30, 54)


def test_actors(tmp_path, monkeypatch):
    monkeypatch.setattr(ActorModel, "load", tiny_model)
    scene(tmp_path / "walk.mp4").close()
    got = run("actors", path=tmp_path / "walk.mp4")
    assert got["tubes"] and got["sighting"].actors
    assert got["sighting"].heat.ndim == 2 and isinstance(got["sighting"].others, list)
