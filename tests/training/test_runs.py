import json
import socket
import subprocess
import sys
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from locate_core.features.windows import windows
from locate_core.labels.formats import read_labels
from locate_core.locate.card import read_card
from locate_core.locate.model import LocATe
from locate_core.locate.proposer import Proposer
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion
from locate_core.training import stages
from locate_core.training.data.sources import from_folder
from locate_core.training.job import TrainingJob
from locate_core.training.pipeline import train
from locate_core.training.recipe import recipe_for
from locate_core.training.runs import Run
from tests.synthetic import TINY, acted, save_library, save_pair, settings


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return save_library(tmp_path_factory.mktemp("library"), 10, validation=3).parent


@pytest.fixture
def inputs(library):
    return ["--motions", library / "takes", "--labels", library / "labels.json"]


def course_on(library, *changes):
    data = from_folder(library / "takes", read_labels(library / "labels.json"), ReadOptions())
    return TrainingJob(data, recipe_for("default", [*TINY, *changes]), torch.device("cpu"))


def test_train_predict_and_evaluate(cli, library, inputs, tmp_path):
    run, results = tmp_path / "run", tmp_path / "results.json"
    assert cli("train", *inputs, "--out", run, *settings("schedule.steps=150")).code == 0
    assert cli("predict", library / "takes", "--model", run, "--all", "--out", results).code == 0
    scoring = ("evaluate", "--labels", library / "labels.json", "--predictions", results)
    score = json.loads(cli(*scoring, "--json", "--plots", tmp_path / "plots").out)
    assert score["mAP@0.5"] > 80
    assert score["mAP@0.5"] == pytest.approx(Run(run).report()["validation"]["mAP@0.5"])
    assert f"mAP@0.5 {score['mAP@0.5']:.1f}" in cli(*scoring).out
    assert {path.name for path in (tmp_path / "plots").iterdir()} == {
        "map.png",
        "class_ap.png",
        "confusion.png",
    }
    assert sum(point.map is not None for point in Run(run).progress()) == 10

    before = Run(run).weights.read_bytes()
    again = cli("train", *inputs, "--out", run, *settings())
    assert (again.code, "never replaced" in again.err) == (1, True)
    assert Run(run).weights.read_bytes() == before


def test_a_run_that_was_killed_resumes_to_the_same_weights(library, tmp_path, monkeypatch):
    course = course_on(
        library, "schedule.steps=8", "schedule.teachers=1", "schedule.teacher_steps=8"
    )
    course = replace(
        course,
        recipe=course.recipe.changed(
            ["model.dropout=0", "model.input_dropout=0", "model.width=64"]
        ),
    )
    train(course, Run(tmp_path / "whole"))
    monkeypatch.setattr(stages, "_CHECKPOINT_S", 0)
    monkeypatch.setattr(stages, "_NOTE_S", 0)

    def die(progress):
        if progress.done > 0.7:
            raise KeyboardInterrupt

    run, heard = Run(tmp_path / "cut"), []
    with pytest.raises(KeyboardInterrupt):
        train(course, run, die)
    assert not run.finished
    train(course, run, heard.append)
    assert heard[0].done == 0.75
    torch.testing.assert_close(load_file(run.weights), load_file(Run(tmp_path / "whole").weights))
    assert [point.done * 16 for point in run.progress()] == list(range(1, 17))
    assert not run.work.exists()


def test_stopping_early_keeps_the_best(library, tmp_path):
    run = Run(tmp_path)
    result = train(
        course_on(library, "schedule.steps=60"),
        run,
        lambda now: now.done >= 0.3 and run.ask_to_stop(),
    )
    assert run.report()["stopped_early"] and run.report()["steps"] < 30
    assert result.as_json()["mAP@0.5"] == pytest.approx(
        max(point.map or 0 for point in run.progress()), abs=0.5
    )


def test_minutes_set_the_length_and_few_takes_are_all_used(cli, tmp_path):
    labels = save_library(tmp_path, 2)
    outcome = cli(
        "train",
        "--motions",
        tmp_path,
        "--labels",
        labels,
        "--out",
        tmp_path / "run",
        "--minutes",
        0.01,
        *settings("schedule.steps=1000000"),
    )
    assert (outcome.code, "all are trained on" in outcome.err) == (0, True)
    assert Run(tmp_path / "run").report()["seconds"] >= 0.6
    assert Run(tmp_path / "run").progress()[0].done > 1e-4


def test_a_loss_that_is_not_a_number_ends_the_run_with_its_cause(cli, inputs, tmp_path):
    outcome = cli("train", *inputs, "--out", tmp_path, *settings("schedule.learning_rate=1e30"))
    assert (outcome.code, "not a number" in outcome.err) == (1, True)
    assert not Run(tmp_path).finished


def test_a_batch_goes_through_in_parts_when_memory_runs_out(library, tmp_path, monkeypatch):
    forward, sizes = LocATe.forward, []

    def scarce(network, features, **options):
        if network.training:
            sizes.append(len(features))
            if len(features) > 2:
                raise torch.OutOfMemoryError
        return forward(network, features, **options)

    monkeypatch.setattr(LocATe, "forward", scarce)
    train(course_on(library, "schedule.steps=2", "schedule.rows=4"), Run(tmp_path))
    assert sizes == [4, 2, 2, 2, 2]


def test_fine_tuning_adds_classes_and_keeps_the_others_and_the_terms(cli, inputs, tmp_path, sample):
    changes = ("--set", "schedule.steps=30", "--set", "schedule.rows=2")
    assert (
        cli(
            "train",
            *inputs,
            "--from",
            "default",
            "--compare",
            "default",
            "--out",
            tmp_path,
            *changes,
        ).code
        == 0
    )
    old, new = Proposer.load(device="cpu"), Proposer.load(tmp_path, "cpu")
    assert sorted(new.card.classes) == sorted([*old.card.classes, "wave", "hop"])
    assert new.card.non_commercial
    [before], [after] = (model.propose([read_motion(sample)], 0.1) for model in (old, new))
    kept = [astuple(span)[:4] for span in after if span.label not in ("wave", "hop")]
    assert kept == [pytest.approx(astuple(span)[:4], abs=1e-4) for span in before]
    assert {"wave", "hop"} <= {span.label for span in new.propose([acted(99)[0]])[0]}
    report = Run(tmp_path).report()
    assert report["validation"]["mAP@0.5"] > 50 > report["rival"]["mAP@0.5"]


def test_a_model_that_is_trained_on_pairs_sees_what_the_partner_does(cli, tmp_path):
    """Only the second person acts, and the file's labels do not say so."""
    database = {}
    for seed in range(5):
        (motion, spans), (idle, _) = acted(seed, 8), acted(seed, 1)
        watcher = Motion(idle.joints[:1].repeat(motion.frames, 0) + np.float32([1, 0, 0]), 30)
        save_pair(tmp_path / "takes" / f"{seed}.bvh", watcher, motion)
        database[seed] = {
            "subset": "training" if seed else "validation",
            "annotations": [{"label": s.label, "segment": [s.start_s, s.end_s]} for s in spans],
        }
    (tmp_path / "labels.json").write_text(json.dumps({"database": database}))
    inputs = ("--motions", tmp_path / "takes", "--labels", tmp_path / "labels.json")
    assert (
        cli("train", *inputs, "--out", tmp_path / "run", *settings("schedule.steps=100")).code == 0
    )
    assert read_card(tmp_path / "run").parts[0].model.input == "pair"
    assert Run(tmp_path / "run").report()["validation"]["mAP@0.5"] > 70


def test_a_network_that_grows_to_read_a_partner_starts_out_as_it_was():
    alone = LocATe(recipe_for("default", TINY).model, 2).eval()
    grown = alone.with_classes([0, 1], recipe_for("default", TINY).for_pairs().model).eval()
    people = np.stack([acted(0)[0].joints, acted(1)[0].joints], axis=1)
    one, other = (
        network(torch.from_numpy(windows(people, network.config.input)[0].features)[None]).steps
        for network in (alone, grown)
    )
    torch.testing.assert_close(one, other, atol=1e-4, rtol=1e-4)


def torchrun(*arguments):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    command = [
        sys.executable,
        *launch,
        "-m",
        "locate_core",
        *map(str, arguments),
        "--device",
        "cpu",
    ]
    return subprocess.run(
        command,
        cwd=Path(__file__).parents[2],
        check=True,
        timeout=300,
        stdout=subprocess.PIPE,
        text=True,
    )


def test_two_processes_train_together_and_predict_as_one_does(cli, library, inputs, tmp_path):
    run = tmp_path / "run"
    trained = torchrun("train", *inputs, "--out", run, *settings("schedule.steps=100"))
    assert trained.stdout.count("mAP@0.5") == 1
    assert read_card(run).training["processes"] == 2
    assert Run(run).report()["validation"]["mAP@0.5"] > 70

    torchrun("predict", library / "takes", "--model", run, "--out", tmp_path / "two.json")
    cli(
        "predict",
        library / "takes",
        "--model",
        run,
        "--out",
        tmp_path / "one.json",
        "--device",
        "cpu",
    )
    one, two = (
        json.loads((tmp_path / name).read_text())["results"] for name in ("one.json", "two.json")
    )
    assert list(one) == list(two)
    for key, spans in one.items():
        assert two[key] == [
            span | {"score": pytest.approx(span["score"], abs=1e-4)} for span in spans
        ]
