import math
from pathlib import Path

import pytest

import locate_core as lc
from locate_core.motion.rigs.mapping import KEY_JOINTS
from locate_core.training.reports import read_report
from locate_core.workflows.requests import stored_request
from tests.synthetic import TINY, save_library

SETTINGS = [*TINY, "schedule.steps=6"]


def interrupt(progress):
    raise KeyboardInterrupt


@pytest.fixture
def labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lc.read_labels(save_library(tmp_path, 4, validation=1))


def interrupted(**arguments):
    with pytest.raises(KeyboardInterrupt):
        lc.train("run", motions="takes", settings=SETTINGS, on_progress=interrupt, **arguments)
    return lc.Run(Path("run").absolute())


def test_a_run_from_python_resumes_by_the_window_s_command(labels, cli, monkeypatch):
    mapping = lc.RigMapping("other rig", tuple(joint.name for joint in KEY_JOINTS), "z")
    run = interrupted(labels=labels, options=lc.ReadOptions(mappings=(mapping,)))
    request = stored_request(run)
    assert request.options.mappings == (mapping,)
    assert request.labels.clips["take00"].spans == labels.clips["take00"].spans
    assert {clip.labelled_s for clip in request.labels.clips.values()} == {math.inf}

    monkeypatch.chdir("takes")
    assert cli(*read_report(run).command_into(run.folder)).code == 0
    assert run.finished and "schedule.steps=6" in read_report(run).description()
    assert "finished run" in cli("resume", "--out", run.folder).err


def test_a_run_that_stored_a_command_line_still_resumes(labels, cli):
    run = interrupted(labels="labels.json")
    report = run.report()
    del report["request"]
    command = ["train", "--motions", "takes", "--labels", "labels.json", "--out", "moved"]
    command += [word for setting in SETTINGS for word in ("--set", setting)]
    run.write_report(report | {"command": command})
    assert "repeat the call" in cli("resume", "--out", run.folder).err
    assert cli(*read_report(run).command_into(run.folder)).code == 0
    assert run.finished


def test_a_folder_with_no_run_is_named(cli, tmp_path):
    assert cli("resume", "--out", tmp_path).err == f"{tmp_path}: holds no training run\n"
