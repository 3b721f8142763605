import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from locate_core import Span, write_labels
from locate_core.labels.formats.activitynet import write_results
from locate_core.locate.card import read_card
from locate_core.project.project import Project
from tests.synthetic import acted, save_library
from tests.video.clips import write_clip, write_images


@pytest.fixture
def folder(tmp_path, sample):
    (tmp_path / "takes" / "day 1").mkdir(parents=True)
    shutil.copy(sample, tmp_path / "takes" / "day 1" / "walk.v2.npz")
    (tmp_path / "takes" / "broken.bvh").write_text("HIERARCHY")
    np.savez(tmp_path / "takes" / "rateless.npz", joints=acted(0)[0].joints)
    return tmp_path / "takes"


def results(path):
    return json.loads(path.read_text())["results"]


def test_predict_does_the_good_files_and_gives_each_bad_one_a_line(cli, folder, tmp_path):
    outcome = cli("predict", folder, "--out", tmp_path / "out.json")
    assert (outcome.code, outcome.out) == (1, "")
    assert list(results(tmp_path / "out.json")) == ["day 1/walk.v2"]
    _, broken, rateless = outcome.err.splitlines()
    assert "broken.bvh: not a BVH" in broken
    assert "rateless.npz" in rateless and "--source-fps" in rateless

    cli("predict", folder, "--out", tmp_path / "out.json", "--source-fps", 30)
    assert list(results(tmp_path / "out.json")) == ["rateless", "day 1/walk.v2"]


def test_predict_gives_what_the_window_shows_unless_asked_for_all(cli, sample, tmp_path):
    cli("predict", sample, "--out", tmp_path / "shown.json")
    cli("predict", sample, "--out", tmp_path / "all.json", "--all")
    shown, ranked = (results(tmp_path / name)["sample_take"] for name in ("shown.json", "all.json"))
    assert len(ranked) > len(shown) > 3
    assert shown == [
        span for span in ranked if span["score"] >= read_card("default").threshold_of(span["label"])
    ]


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--model", "nowhere", "no such model"),
        ("--device", "tpu", "no device 'tpu'"),
        ("--out", None, "also an input"),
    ],
)
def test_predict_refuses_in_one_line(cli, folder, tmp_path, option, value, cause):
    take = folder / "day 1" / "walk.v2.npz"
    before = take.read_bytes()
    outcome = cli("predict", take, "--out", tmp_path / "out.json", option, value or take)
    assert (outcome.code, len(outcome.err.splitlines()), cause in outcome.err) == (1, 1, True)
    assert take.read_bytes() == before


def test_add_proposes_once_and_marks_what_it_cannot_read(cli, folder, tmp_path):
    path = tmp_path / "work.locate"
    assert cli("add", path, folder).code == 1
    with Project(path) as project:
        clips = {clip.key: clip for clip in project.clips()}
        proposals = project.proposals(clips["day 1/walk.v2"].id)
    assert proposals and "not a BVH" in clips["broken"].error

    cli("add", path, folder, "--source-fps", 30)
    with Project(path) as project:
        assert [clip.key for clip in project.clips() if clip.error] == ["broken"]
        assert project.proposals(clips["day 1/walk.v2"].id) == proposals


def test_evaluate_says_when_the_files_do_not_belong_together(cli, tmp_path):
    labels, predictions = save_library(tmp_path, 2, validation=1), tmp_path / "p.json"
    predictions.write_text(json.dumps({"results": {"other": []}}))
    assert (
        "p.json: names none"
        in cli("evaluate", "--labels", labels, "--predictions", predictions).err
    )
    assert (
        "labels.json: not ActivityNet results"
        in cli("evaluate", "--labels", labels, "--predictions", labels).err
    )
    assert (
        "it has training, validation"
        in cli("evaluate", "--labels", labels, "--predictions", predictions, "--subset", "x").err
    )


@pytest.mark.parametrize(
    "arguments", [["--help"], ["train", "--help"], ["info", "resources/sample_take.npz"]]
)
def test_help_and_info_load_neither_torch_nor_qt(arguments):
    command = [sys.executable, "-X", "importtime", "main.py", *arguments]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "PySide6"}


def test_predict_says_what_to_do_with_a_video(cli, sample, tmp_path):
    outcome = cli(
        "predict", write_clip(tmp_path / "clip.mp4", 3), sample, "--out", tmp_path / "out.json"
    )
    assert (outcome.code, "clip.mp4: is a video" in outcome.err) == (1, True)
    assert list(results(tmp_path / "out.json")) == ["sample_take"]


def test_add_takes_or_names_each_media_file(cli, sample, tmp_path):
    (card := tmp_path / "card").mkdir()
    write_clip(card / "00001.MTS", 5)
    write_clip(card / "tape.mpg", 25, codec="mpeg2video", b_frames=0)
    write_images(card / "stills")
    for name in ("a.blend", "b.blend", "labels.csv"):
        (card / name).write_text("x")
    outcome = cli("add", tmp_path / "p.locate", card)
    count, passed_over = outcome.err.splitlines()[:2]
    assert count.endswith("has 3 clips") and "a.blend and 1 more .blend: not a take" in passed_over


def test_redirected_output_holds_any_class_name(tmp_path):
    spans = {"a": [Span("歩く", 0, 1)]}
    write_labels(tmp_path / "labels.json", spans)
    write_results(tmp_path / "results.json", spans, "model")
    files = ["--labels", tmp_path / "labels.json", "--predictions", tmp_path / "results.json"]
    printed = subprocess.check_output(
        [sys.executable, "-m", "locate_core", "evaluate", *files],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "歩く" in printed.decode()
