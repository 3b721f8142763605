import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import locate_core as lc
from locate_core.cli import COMMANDS
from locate_core.labels.formats import FORMATS
from locate_core.project import clip_edits, span_edits
from locate_core.training.recipe import PRESETS, recipe_for
from tests.project.studio import project_of
from tests.synthetic import TINY, save_library

ROOT = Path(__file__).parents[1]


@pytest.fixture
def library(tmp_path, monkeypatch):
    """In the working folder, as the examples expect."""
    monkeypatch.chdir(tmp_path)
    save_library(tmp_path, 8, validation=2)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def run_examples(name):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page(name), re.DOTALL):
        exec(compile(example, name, "exec"), names)
    return names


def test_the_manual_s_examples(library, monkeypatch, cli):
    monkeypatch.setitem(PRESETS, "default", recipe_for("default", [*TINY, "schedule.steps=60"]))
    got = run_examples("python.md")

    assert cli("predict", lc.SAMPLE, "--out", "results.json").code == 0
    written = json.loads(Path("results.json").read_text())["results"]["sample_take"]
    assert [(s.label, [s.start_s, s.end_s]) for s in got["spans"]] == [
        (s["label"], s["segment"]) for s in written
    ]
    best = got["best"]
    assert (best.clip, best.end_s > 23) == ("sample_take", True)
    assert got["found"].duration_s == pytest.approx(best.end_s - best.start_s)
    assert got["alike"].reading.startswith("like sample_take")
    assert lc.read_labels("babel.json").summary() == got["labels"].summary()
    assert lc.read_labels("mine.csv").clips["sample_take"].spans == [lc.Span("walk", 1, 4.5)]
    score = got["first"].report()["validation"]["mAP@0.5"]
    assert score > 30
    assert got["result"].as_json()["mAP@0.5"] == pytest.approx(score)
    assert got["second"].report()["plan"]["recipe"]["augment"]["mirror"] == 0


def test_the_example_of_editing_a_project(library):
    assert run_examples("projects.md")["edit"].changes
    with lc.Project("study.locate") as project:
        assert (len(project.clips()), project.labels(1)) == (8, [])


def test_the_manual_has_every_command():
    assert [name for name in COMMANDS if f"| `{name} " not in page("command-line.md")] == []


def test_importing_loads_nothing_and_reading_loads_no_torch():
    code = """
import sys, locate_core as lc
assert "numpy" not in sys.modules
from locate_core import *
assert lc.load(str(lc.SAMPLE)).frames and not {"torch", "PySide6"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


@pytest.mark.parametrize("name", FORMATS)
def test_plain_spans_come_back_from_each_format(tmp_path, name):
    spans = {"a": [lc.Span("walk", 0, 1.5), lc.Span("走", 1, 2)], "b": [lc.Span("sit", 3, 4)]}
    path = lc.write_labels(str(tmp_path / f"out{FORMATS[name].suffix}"), spans, name)
    assert {key: list(clip.spans) for key, clip in lc.read_labels(path).clips.items()} == spans


def test_a_project_is_read_and_fine_tuned_on(library):
    with project_of(Path("p.locate"), Path("takes")) as project:
        for clip in project.clips():
            for span in lc.read_labels("labels.json").clips[clip.key].spans:
                span_edits.add(project, clip.id, span.label, span.start_s, span.end_s)
            clip_edits.set_done(project, clip.id, True)
    assert lc.read_labels("p.locate").summary() == lc.read_labels("labels.json").summary()
    heard, start = [], ROOT / "tests" / "fixtures" / "format1" / "model.safetensors"
    run = lc.train(
        "run",
        project="p.locate",
        start=start,
        settings=["schedule.steps=3", "schedule.rows=2"],
        on_progress=heard.append,
    )
    assert run.finished and run.report()["plan"]["from"].startswith("tiny@")
    assert heard[-1].done == 1


def test_bad_input_is_refused_and_leaves_nothing(library):
    Path("empty").mkdir()
    lc.Project("kept.locate", create=True).close()
    before = sorted(Path().iterdir()), Path("kept.locate").read_bytes()
    refusals = {
        "nowhere: no such file": lambda: lc.index("new.locate", "takes", "nowhere"),
        "empty: holds no motion": lambda: lc.index("new.locate", "empty"),
        "no search model": lambda: lc.index("new.locate", "takes", model="best"),
        "no such project": lambda: lc.index("new.locate"),
        "would be overwritten": lambda: lc.write_labels("kept.locate", {}, "csv"),
        "no such model": lambda: lc.propose(lc.SAMPLE, model=Path("default")),
        "motions and labels": lambda: lc.train("run", motions="takes"),
        "more than 0": lambda: lc.train("run", project="kept.locate", minutes=0),
    }
    for cause, call in refusals.items():
        with pytest.raises(lc.InputError, match=cause):
            call()
    assert (sorted(Path().iterdir()), Path("kept.locate").read_bytes()) == before
    with pytest.raises(TypeError, match="list of takes"):
        lc.propose_all("takes")
