import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from locate_core.motion.formats import read_motion
from locate_core.project import clip_edits
from locate_core.project.project import Project
from locate_core.workflows.add import find_media
from tests.motion.rigs import known_motion, write_bvh
from tests.motion.takes import kinect, save, write_pku
from tests.motion.test_retarget import guessed


def test_info_on_a_take_and_on_its_preview(cli, sample, tmp_path):
    facts = json.loads(cli("info", sample, "--json").out)
    assert facts == {
        "kind": "motion",
        "frames": 1800,
        "fps": 60,
        "duration": 30,
        "people": 1,
        "gaps": [],
    }
    assert cli("convert", sample, tmp_path / "a.mp4", "--end", 0.5, "--size", "64X48").code == 0
    facts = json.loads(cli("info", tmp_path / "a.mp4", "--json").out)
    assert facts == {
        "kind": "video",
        "frames": 30,
        "fps": 60,
        "duration": 0.5,
        "width": 64,
        "height": 48,
    }


def test_info_and_convert_load_no_torch_qt_or_gl(sample, tmp_path):
    script = f"""
import sys
from pathlib import Path
from locate_core.cli.motion import convert, info
info(Path({str(sample)!r}))
convert([Path({str(sample)!r})], Path({str(tmp_path / "a.gif")!r}), end=0.1)
assert not {{"torch", "PySide6", "OpenGL", "scipy"}} & set(sys.modules)
"""
    assert "frames: 1800" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize("name", ["a.bvh", "a.GLB", "a.npz"])
def test_convert_cuts_retimes_mirrors_and_pins(cli, sample, tmp_path, name):
    done = cli(
        "convert",
        sample,
        tmp_path / name,
        "--start",
        3,
        "--end",
        5,
        "--fps",
        30,
        "--mirror",
        "--in-place",
    )
    assert (done.code, done.out, done.err) == (0, "", "")
    source = read_motion(sample).joints[180:300:2]
    expected = (source[:, 21] - source[:, 0]) * [-1, 1, 1]
    joints = read_motion(tmp_path / name).joints
    assert np.abs(joints[:, 20] - joints[:, 0] - expected).max() < 0.001
    assert np.abs(joints[:, 0, [0, 2]]).max() < 0.1


def test_doubts_go_to_stderr_until_a_mapping_settles_them(cli, tmp_path):
    path = write_bvh(tmp_path / "take.bvh", unit_m=0.00037)
    for command in (["info", path, "--json"], ["convert", path, tmp_path / "a.npz", "--joints"]):
        done = cli(*command)
        assert done.code == 0 and done.err.startswith(f"{path}: warning: no usual unit")
        replace(guessed(path), metres_per_unit=0.00037).save(tmp_path / "rig.json")
        assert cli(*command, "--mapping", tmp_path / "rig.json").err == ""
    assert np.abs(np.load(tmp_path / "a.npz")["joints"] - known_motion()[1])[1:, 20].max() < 0.001


def test_person(cli, tmp_path):
    joints = known_motion()[1]
    path = write_pku(tmp_path / "two.txt", np.stack([kinect(joints), kinect(joints) + 9], 1))
    assert json.loads(cli("info", path, "--json").out)["people"] == 2
    assert (
        cli("convert", path, tmp_path / "a.npz", "--joints", "--person", 1, "--up", "y").code == 0
    )
    assert np.allclose(np.load(tmp_path / "a.npz")["joints"][:, 20], joints[:, 20] + 9, atol=1e-4)


def test_bad_input_gets_one_line(cli, tmp_path):
    path = save(tmp_path / "take.npz", joints=known_motion()[1])
    before = path.read_bytes()
    for arguments, cause in [
        (["info", tmp_path / "gone.bvh"], "gone.bvh: No such file"),
        (["info", path], "take.npz: does not say its frame rate; give it with --source-fps"),
        (["info", path, "--mapping", path], "take.npz: "),
        (["convert", path, path, "--source-fps", 30], "is also an input"),
        (["convert", path, tmp_path / "a.gif", "--size", "big"], "--size must be"),
    ]:
        done = cli(*arguments)
        assert done.code == 1 and cause in done.err and done.err.count("\n") == 1
    assert path.read_bytes() == before


def test_each_animation_of_a_file_is_a_take(tmp_path, cli, sample):
    cli("convert", sample, walk := tmp_path / "walk.npz", "--start", 1.5, "--end", 4.5, "--fps", 30)
    cli("convert", sample, rest := tmp_path / "rest.npz", "--end", 1, "--fps", 30)
    cli("convert", walk, rest, both := tmp_path / "both.glb", "--origin")
    assert json.loads(cli("info", both, "--json").out)["animations"] == ["walk", "rest"]
    assert json.loads(cli("info", both, "--json", "--animation", "rest").out)["frames"] == 30
    assert "only .fbx and .glb hold several" in cli("convert", walk, rest, tmp_path / "a.bvh").err
    with Project(tmp_path / "a.locate", create=True) as project:
        ids = clip_edits.add(project, find_media([both]))
        assert clip_edits.add(project, find_media([both])) == ids
        clips = {clip.key: read_motion(clip.path, clip.options).frames for clip in project.clips()}
    assert clips == {"both/walk": 90, "both/rest": 30}
