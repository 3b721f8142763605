import json
import shutil
import subprocess
import sys

import pytest

from locate_core.achpl.model import ActorModel
from locate_core.labels.track_formats import read_tracks
from tests.achpl.tiny import tiny_model
from tests.video.clips import write_clip, write_images


@pytest.fixture
def tiny(monkeypatch):
    monkeypatch.setattr(ActorModel, "load", lambda *_: tiny_model())


@pytest.mark.parametrize("source", ["detr", "selective-search"])
def test_it_runs_on_weights_from_a_folder(cli, weights, tmp_path, source):
    clip, out = write_clip(tmp_path / "clip.mp4", 3, rotation=90), tmp_path / "out.json"
    assert cli("actors", clip, "--out", out, "--weights", weights, "--proposals", source).code == 0
    (written,) = json.loads(out.read_text())["clips"]
    assert (written["file"], written["width"], written["frames"]) == ("clip.mp4", 128, 3)


def test_the_good_videos_of_a_batch_are_done(cli, tiny, walk, tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        shutil.copy(walk.path, tmp_path / folder)
    (tmp_path / "bad.mp4").write_text("no")
    write_images(tmp_path / "images")
    state, out = tmp_path / "state.safetensors", tmp_path / "out.json"
    result = cli("actors", tmp_path, "--out", out, "--save-state", state)
    assert (result.code, result.out) == (1, "")
    assert "bad.mp4: is not an MP4" in result.err
    assert "images: does not say its frame rate; give it with --source-fps" in result.err
    clips = json.loads(out.read_text())["clips"]
    assert [clip["file"][-10:] for clip in clips] == ["a/walk.mp4", "b/walk.mp4"]
    assert [row[0] for row in clips[0]["tracks"][0]["boxes"]] == list(range(30))
    xml = tmp_path / "out.xml"
    assert cli("actors", walk.path, "--out", xml, "--format", "cvat", "--state", state).code == 0
    assert read_tracks(xml, walk).tracks[0].runs(30) == [(0, 30)]


def test_no_input_is_overwritten(cli, tmp_path):
    clip, images = write_clip(tmp_path / "clip.mp4", 2), write_images(tmp_path / "images")
    for options in (
        ["--out", clip],
        ["--out", images / "frame2.png"],
        ["--out", tmp_path / "out.json", "--save-state", clip],
    ):
        result = cli("actors", clip, images, *options)
        assert (result.code, "would be overwritten" in result.err) == (1, True)


def test_only_running_a_model_loads_torch():
    modules = "locate_core.cli.actors, locate_core.achpl.retracking, locate_core.labels.overlay"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"],
        check=True,
    )
