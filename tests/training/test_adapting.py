import json

import pytest

from locate_core.achpl.head import LabelHead
from locate_core.labels.tracks import Track
from locate_core.project import track_edits
from locate_core.project.project import Project
from locate_core.training.reports import read_report
from locate_core.training.runs import Run
from tests.achpl.tiny import actor_box, scene, write_random_weights


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return write_random_weights(tmp_path_factory.mktemp("weights"))


@pytest.fixture
def path(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for number in range(3):
        scene(tmp_path / "videos" / f"{number}.mp4", 15, drift=number).close()
    assert cli("add", tmp_path / "work.locate", tmp_path / "videos").code == 0
    return tmp_path / "work.locate"


def test_adapting_gives_a_state_that_actors_can_start_from(cli, path, weights, tmp_path):
    run = Run(tmp_path / "run")
    assert cli("adapt", "--project", path, "--out", run.folder, "--weights", weights).code == 0
    assert "Watched 3 of 3 videos" in read_report(run).outcome
    assert run.progress()[0].loss > 0
    finding = ("actors", tmp_path / "videos" / "0.mp4", "--out", tmp_path / "tubes.json")
    assert cli(*finding, "--weights", weights, "--state", run.weights).code == 0


def test_the_label_head_learns_the_named_actors(cli, path, weights, tmp_path):
    command = ("adapt", "--project", path, "--out", tmp_path / "run", "--part", "actor-head")
    assert "at least two actions" in cli(*command).err
    with Project(path) as project:
        for clip in project.clips():
            walking = Track.from_boxes({frame: actor_box(frame) for frame in range(15)})
            track_edits.replace(
                project, clip.id, [], [walking, Track().with_box(0, (140, 40, 170, 88))]
            )
            for actor, name in zip(project.actors(clip.id), ("walk", "stand"), strict=True):
                track_edits.label(project, [actor], name)
    assert json.loads(cli(*command, "--dry-run").out)["spans"] == {"walk": 3, "stand": 3}
    assert cli(*command, "--weights", weights).code == 0
    losses = [point.loss for point in Run(tmp_path / "run").progress()]
    assert len(set(losses)) > 10 and losses[-1] < losses[0]
    assert LabelHead.load(Run(tmp_path / "run").weights).classes == ["stand", "walk"]
