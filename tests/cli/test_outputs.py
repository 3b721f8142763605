import json
import shutil
from pathlib import Path

import pytest

import locate_core as lc
from locate_core.project import span_edits
from tests.motion.rigs import write_bvh
from tests.project.studio import project_of
from tests.synthetic import save_library
from tests.video.clips import write_clip

PREDICT = ("predict", "a.bvh", "--out")
WRITERS = {
    "b.bvh": ("convert", "a.bvh"),
    "b.npz": ("convert", "a.bvh"),
    "results.json": PREDICT,
    "mine.csv": ("export", "p.locate"),
    "mine.eaf": ("export", "p.locate"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_bvh(tmp_path / "a.bvh")
    save_library(tmp_path, 1, validation=0)
    with project_of(Path("p.locate"), Path("takes")) as project:
        span_edits.add(project, project.clips()[0].id, "walk", 0.5, 1)


@pytest.mark.parametrize("name", WRITERS)
def test_only_an_unchanged_earlier_output_is_replaced_unasked(cli, name):
    command, out = (*WRITERS[name], name), Path(name)
    shutil.copy("a.bvh", out)
    refused = cli(*command)
    assert (refused.code, "--overwrite" in refused.err) == (1, True)
    assert out.read_bytes() == Path("a.bvh").read_bytes()

    assert [cli(*command, "--overwrite").code, cli(*command).code] == [0, 0]
    assert out.read_bytes() != Path("a.bvh").read_bytes()

    out.write_bytes(corrected := out.read_bytes() + b"\n")
    assert (cli(*command).code, out.read_bytes()) == (1, corrected)


def test_one_command_does_not_replace_another_s_output(cli):
    cli("export", "p.locate", "labels2.json")
    assert cli(*PREDICT, "labels2.json").code == 1
    assert "database" in json.loads(Path("labels2.json").read_text())


@pytest.mark.parametrize(
    "command",
    [
        (*PREDICT, "out.json"),
        ("convert", "a.bvh", "out.glb"),
        ("export", "p.locate", "out.csv"),
        ("export", "p.locate", "out.json"),
        ("export", "p.locate", "out.json", "--format", "babel"),
    ],
)
def test_outputs_that_identify_themselves_need_no_record(cli, monkeypatch, tmp_path, command):
    cli(*command)
    monkeypatch.setattr("locate_core.outputs.user_state_path", lambda *_, **__: tmp_path / "new")
    assert cli(*command).code == 0


def test_overwrite_spares_inputs_and_projects(cli):
    assert "also an input" in cli("convert", "a.bvh", "a.bvh", "--overwrite").err
    assert "is a project" in cli(*PREDICT, "p.locate", "--overwrite").err


def test_a_failed_overwrite_does_not_make_the_file_an_output(cli):
    shutil.copy("a.bvh", "b.bvh")
    assert cli("convert", "missing.bvh", "b.bvh", "--overwrite").code == 1
    assert cli("convert", "a.bvh", "b.bvh").code == 1


def test_write_labels_keeps_a_file_that_it_did_not_write():
    spans, before = {"a": [lc.Span("walk", 1, 2)]}, Path("labels.json").read_bytes()
    with pytest.raises(lc.InputError, match="not an unchanged output"):
        lc.write_labels("labels.json", spans)
    assert Path("labels.json").read_bytes() == before
    lc.write_labels("labels.json", spans, overwrite=True)
    assert list(lc.read_labels(lc.write_labels("labels.json", spans)).clips) == ["a"]


@pytest.mark.parametrize(
    "command",
    [
        ("convert", "missing.bvh", "a.bvh/out.glb"),
        (*PREDICT, "a.bvh/out.json", "--device", "missing"),
        ("actors", "clip.mp4", "--out", "a.bvh/out.json", "--weights", "missing"),
        ("actors", "clip.mp4", "--out", "out.json", "--save-state", "a.bvh/state.safetensors"),
        ("export", "p.locate", "a.bvh/out.csv"),
        ("evaluate", "--labels", "labels.json", "--predictions", "missing", "--plots", "a.bvh/x"),
        ("train", "--project", "missing.locate", "--out", "a.bvh/run"),
        ("adapt", "--project", "missing.locate", "--out", "a.bvh/run"),
    ],
)
def test_the_output_is_checked_before_any_work(cli, command):
    write_clip(Path("clip.mp4"), 3)
    refused = cli(*command)
    assert (refused.code, "cannot write in" in refused.err) == (1, True)
