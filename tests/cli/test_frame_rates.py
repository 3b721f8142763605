import json
import re
from pathlib import Path

import numpy as np
import pytest

from locate_core.project.project import Project
from tests.motion.rigs import known_motion, write_bvh


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    """All are truly at 30 fps."""
    monkeypatch.chdir(tmp_path)
    Path("takes").mkdir()
    text = write_bvh(tmp_path / "right.bvh").read_text()
    for name, frame_time in (("takes/wrong", 0.125), ("milliseconds", 33.3)):
        Path(f"{name}.bvh").write_text(re.sub("Frame Time:.*", f"Frame Time: {frame_time}", text))
    np.save("takes/generated.npy", known_motion()[1])
    np.savez("takes/rateless.npz", joints=known_motion()[1])


def fps_of(outcome):
    return json.loads(outcome.out)["fps"]


def rates():
    with Project(Path("p.locate")) as project:
        return {clip.key: clip.fps for clip in project.clips()}


def test_a_wrong_stated_rate_is_corrected_aloud(cli):
    corrected = cli("info", "takes/wrong.bvh", "--json", "--source-fps", 30)
    assert (fps_of(corrected), "states 8 fps" in corrected.err) == (30, True)
    assert fps_of(cli("info", "milliseconds.bvh", "--json", "--source-fps", 30)) == 30
    assert cli("info", "right.bvh", "--source-fps", 30).err == ""

    cli("convert", "takes/wrong.bvh", "fixed.bvh", "--source-fps", 30)
    assert cli("info", "fixed.bvh").out == cli("info", "right.bvh").out


def test_an_assumed_rate_is_said(cli):
    assumed = cli("info", "takes/generated.npy", "--json")
    assert fps_of(assumed) == 20 and "20 fps is assumed; --source-fps" in assumed.err
    given = cli("info", "takes/generated.npy", "--json", "--source-fps", 30)
    assert (fps_of(given), given.err) == (30, "")


def test_a_folder_s_stated_rates_stand_until_they_are_overridden(cli):
    assert "--override-fps" in cli("add", "p.locate", "takes", "--source-fps", 30).err
    assert rates() == {"wrong": 8, "generated": 30, "rateless": 30}
    cli("add", "p.locate", "takes/wrong.bvh", "--source-fps", 30)
    cli("add", "p.locate", "takes", "--source-fps", 25)
    assert rates() == {"wrong": 30, "generated": 25, "rateless": 25}
    cli("add", "p.locate", "takes", "--source-fps", 60, "--override-fps")
    assert set(rates().values()) == {60}
