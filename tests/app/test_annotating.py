import csv
import json
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMessageBox

from app.dialogs.keys import KeysDialog
from app.dialogs.model import ModelDialog
from app.panels.viewport import opengl
from app.panels.viewport.sketch_view import SketchView
from app.state.confidence import Confidence
from locate_core.project.records import UNNAMED
from tests.body.test_licensed import model
from tests.synthetic import acted, save_take

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def ready(studio, cli, sample, tmp_path):
    """The sample take, with its proposals already in the project."""
    cli("add", tmp_path / "work.locate", sample)
    return studio(tmp_path / "work.locate").loaded()


def entry(user, item):
    return user.annotations.class_of(item).name, round(item.start_s, 4), round(item.end_s, 4)


def test_the_main_job_from_first_start_to_export(studio, tmp_path):
    user = studio().settled()
    assert user.session.clip.key == "sample_take" and user.playback.playing
    user.press("Space", "Home", "Tab")
    accepted, rejected = user.annotations.proposals[:2]
    assert user.selection.spans == [accepted] and user.playback.loop
    user.press("Return", "Del", "Space", "Esc")
    assert user.on_disk() == [entry(user, accepted)]

    [label] = user.annotations.labels
    grip, target = user.on_span(label, label.end_s), user.on_span(label, 4.5)
    user.drag(user.lanes, grip, target)
    end_s = user.annotations.labels[0].end_s
    assert end_s == pytest.approx(4.5, abs=0.05) and round(end_s * 60, 6) % 1 == 0

    user.press("Esc", "Home", *["Shift+Right"] * 12, "I", "Shift+Right", "Right", "O")
    user.name_new_class("hop about")
    user.press("Home", "I", "Right", "O", "3")
    assert len(user.on_disk()) == 3
    user.press("Ctrl+Z")
    wanted = [(entry(user, accepted)[0], accepted.start_s, end_s), ("hop about", 12, 13 + 2 / 60)]
    user.close()

    user = studio().settled()
    assert entry(user, rejected) not in [entry(user, item) for item in user.annotations.spans]
    for name, kind in (("a.json", "ActivityNet"), ("b.json", "BABEL"), ("c.csv", "CSV")):
        user.choose_file(tmp_path / name, kind)
        user.press("Ctrl+E")
        assert "Exported 2 labels" in user.message()
    activitynet = json.loads((tmp_path / "a.json").read_text())["database"]["sample_take"]
    [babel] = json.loads((tmp_path / "b.json").read_text()).values()
    rows = csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines())
    for exported in (
        [(a["label"], *a["segment"]) for a in activitynet["annotations"]],
        [(a["act_cat"][0], a["start_t"], a["end_t"]) for a in babel["frame_ann"]["labels"]],
        [(row["label"], float(row["start"]), float(row["end"])) for row in rows],
    ):
        assert exported == [
            (name, pytest.approx(a, abs=1e-6), pytest.approx(b, abs=1e-6)) for name, a, b in wanted
        ]


def test_editing_by_keys(ready):
    user = ready
    user.press("Shift+Right", "I", *["Shift+Right"] * 4, "Left", "O", "1")
    assert user.on_disk() == [("walk", 1, 5)]
    user.press("Shift+Left", "Right", "S")
    assert user.on_disk() == [("walk", 1, 4), ("walk", 4, 5)]
    user.press("M", "7")
    assert user.on_disk() == [("sit", 1, 5)]
    user.press("]", "Shift+Left", "Shift+Left", "[", "Alt+Right", "Alt+Right")
    assert user.on_disk() == [("sit", 2.0333, 4.0167)]
    assert user.playback.frame == 122
    user.press(*["Ctrl+Z"] * 8)
    assert user.on_disk() == []
    user.press(*["Ctrl+Shift+Z"] * 8)
    assert user.on_disk() == [("sit", 2.0333, 4.0167)]


def test_editing_by_mouse(ready):
    user = ready
    user.annotations.set_confidence(Confidence(1))  # so that only labels draw an edge to them
    for start_s, end_s, digit in ((2, 6, "1"), (10, 13, "2"), (4, 8, "3")):
        user.drag(user.lanes, user.in_lane(0, start_s), user.in_lane(0, end_s))
        user.press(digit)
    walk, turn, stand = user.annotations.labels
    assert [stand.start_s, stand.end_s] == pytest.approx([10, 13], abs=0.04)
    assert user.on_span(walk, 5).y() != user.on_span(turn, 5).y()

    user.drag(user.lanes, user.on_span(stand, 11.5), user.on_span(stand, 9.6))
    moved = user.annotations.labels[2]
    assert moved.start_s == turn.end_s
    assert moved.end_s - moved.start_s == pytest.approx(stand.end_s - stand.start_s)

    user.click(user.lanes, user.on_span(walk, 3), SHIFT)
    assert set(user.selection.spans) == {walk, moved}
    user.press("Del")
    assert [name for name, *_ in user.on_disk()] == ["turn"]


def test_accepting_all_that_the_slider_shows_is_one_step(ready):
    user, shown = ready, len(ready.annotations.proposals)
    user.press(*["'"] * 7)
    sure = user.annotations.proposals
    unnamed = [proposal for proposal in sure if proposal.class_id == UNNAMED.id]
    assert len(unnamed) < len(sure) < shown
    user.press("Shift+Return")
    assert len(user.on_disk()) == len(sure) - len(unnamed)
    assert set(user.annotations.proposals) <= set(unnamed)
    user.press("Ctrl+Z")
    assert (user.on_disk(), user.annotations.proposals) == ([], sure)


def test_playing_keeps_to_the_clock_at_any_speed(ready, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("app.state.playback.perf_counter", lambda: now[0])
    for keys, speed in ((",,,", 0.1), ("......", 4)):
        ready.press("Home", *keys, "Space")
        now[0] += 2.001
        ready.wait(lambda: ready.playback.frame)
        assert ready.playback.frame == round(120 * speed)
        ready.press("Space")


def test_the_viewer_draws_the_body_and_answers_to_its_keys_and_mouse(ready):
    view = ready.workspace.viewer.picture

    def picture():
        QApplication.processEvents()
        image = view.grabFramebuffer()
        return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)

    seen = [picture()]
    assert 0.01 < (seen[0].min(-1) > 150).mean() < 0.2
    for act in ("J", "B", "Ctrl+2", "Ctrl+3", "End"):
        ready.press(act)
        seen.append(picture())
    ready.drag(view, view.rect().center(), view.rect().bottomRight())
    seen.append(picture())
    changes = [(np.abs(a - b).max(-1) > 40).sum() for a, b in pairwise(seen)]
    assert min(changes) > 50, changes


def test_with_no_opengl_it_says_why_and_labelling_works(studio, sample, monkeypatch):
    monkeypatch.setattr(opengl, "prepare", lambda: "the driver is absent")
    user = studio(sample).loaded()
    assert isinstance(user.workspace.viewer.picture, SketchView)
    assert "the driver is absent" in user.workspace.viewer.warning.text()
    image = user.workspace.viewer.picture.grab().toImage()
    assert (np.array(image.constBits()).reshape(-1, 4)[:, :3].max(1) > 200).sum() > 300
    user.press("I", "Right", "O", "1")
    assert user.on_disk() == [("walk", 0, 0.0333)]


def test_a_dropped_folder_opens_and_each_bad_file_marks_its_own_row(studio, sample, tmp_path):
    user, folder = studio(tmp_path / "work.locate"), tmp_path / "takes"
    save_take(folder / "a good.npz", acted(0)[0])
    (folder / "b cut.npz").write_bytes(sample.read_bytes()[:5000])
    shutil.copy(sample, folder / "c good.npz")
    (folder / "d.blend").touch()
    user.drop(folder)
    assert "d.blend" in user.idle().notice
    clips = user.settled().workspace.library.clips
    assert [bool(clips.clip(row).model) for row in range(3)] == [True, False, True]
    assert "cut short" in clips.summary(clips.clip(1))
    user.press("PgDown")
    user.wait(lambda: "cut short" in user.workspace.viewer.message.text())
    user.click_row(user.workspace.library.list, 2)
    assert user.loaded().annotations.proposals


def test_the_model_dialog_shows_the_terms(ready):
    ready.click(ready.workspace.status.model)
    assert "non-commercial" in ready.dialog(ModelDialog).terms.text()


def test_one_switch_makes_a_project_commercial_and_taking_it_back_asks(ready, tmp_path):
    ready.click(ready.workspace.status.model)
    switch, project = ready.dialog(ModelDialog).commercial, ready.session.project
    switch.click()
    models, starts = ready.session.models, ready.workspace.training.setup.form.start
    assert project.commercial and (models.choice, models.family) == ("open", "open")
    assert {p.model for p in ready.settled().session.project.proposals(1)} == {models.name}
    assert starts.findData("default") < 0 and models.actor_run("predictor") is None
    models.use_actor_run("predictor", tmp_path)
    assert models.actor_run("predictor").resolve() == tmp_path.resolve()
    project.set_setting("model", "./a run that is gone")
    assert models.reload() and models.choice == "open"
    switch.click()
    assert project.commercial and switch.isChecked()
    QMessageBox.accept(ready.dialog(QMessageBox))
    assert not project.commercial and not switch.isChecked()


def test_users_text_is_never_markup(ready):
    ready.press("I", "O")
    ready.name_new_class("<b>x</b> & '; --")
    assert ready.on_disk()[0][0] == "<b>x</b> & '; --"
    assert ready.workspace.inspector.action.text() == "<b>x</b> && '; --"
    ready.selection.select([])
    ready.workspace.search.searcher.ask("<b>x</b>")
    ready.workspace.training.monitor.fault.setText("<b>x</b>")
    ready.wait(lambda: "Try" not in ready.workspace.search.reading.text())
    showing = [label for label in ready.window.findChildren(QLabel) if "<b>" in label.text()]
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}


def test_keys_can_be_changed_and_stay_changed(ready, studio, tmp_path):
    ready.run("change the keys")
    dialog = ready.dialog(KeysDialog)
    ready.activate(dialog)
    ready.click_row(dialog.list, list(ready.workspace.commands).index("end"))
    ready.press("Home")
    ready.wait(lambda: "lost them" in dialog.hint.text())
    QDialog.accept(dialog)
    ready.close()
    user = studio(tmp_path / "work.locate").loaded()
    user.press("Home")
    assert user.playback.frame == 1799


def test_the_first_frame_shows_before_torch_is_loaded(tmp_path):
    script = """
import os, sys
from app import start
from app.panels.viewport.stage import Stage

def shown(stage):
    if stage.take:
        print(sorted({"torch"} & sys.modules.keys()), flush=True)
        os._exit(0)

original = Stage.set_frame
Stage.set_frame = lambda stage, frame: (original(stage, frame), frame and shown(stage))
start.user_data_path = lambda *a, **k: start.Path(sys.argv[1])
start.run_window([])
"""
    command = [sys.executable, "-c", script, tmp_path]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120
    )
    assert done.stdout and "torch" not in done.stdout, done.stderr


def test_a_users_own_smpl_body_takes_the_mannequins_place(studio, sample, tmp_path):
    (tmp_path / "smplh" / "male").mkdir(parents=True)
    np.savez(tmp_path / "smplh" / "male" / "model.npz", **model("smplh", "male"))
    with np.load(sample) as take:
        np.savez(tmp_path / "his.npz", **{**take, "gender": "male"})
    ready = studio(tmp_path / "his.npz").loaded()
    ready.choose_file(tmp_path / "smplh")
    ready.run("use my smpl")
    ready.wait(
        lambda: ready.session.take and ready.session.performer.figure.body.correctives is not None
    )
    ready.workspace.viewer.picture.grabFramebuffer()
    assert ready.workspace.stage.take is ready.session.take
    assert not ready.workspace.viewer.warning.text()


@pytest.mark.parametrize(
    ("key", "wanted"),
    [("Del", []), ("2", [("stand", 2, 8)]), ("Esc", [("walk", 2, 6)]), ("S", None)],
)
def test_a_key_during_a_drag_ends_the_drag_first(ready, key, wanted):
    user = ready
    user.press(*["Shift+Right"] * 2, "I", *["Shift+Right"] * 4, "Left", "O", "1")
    [label], alt = user.annotations.labels, Qt.KeyboardModifier.AltModifier
    user.drag(user.lanes, user.on_span(label, 6), user.on_span(label, 8), alt, keys=[key])
    found = [(name, round(start_s, 1), round(end_s, 1)) for name, start_s, end_s in user.on_disk()]
    assert found == ([("walk", 2, 8), ("walk", 8, 8)] if wanted is None else wanted)
    assert not user.notice and not QApplication.activeModalWidget()


def test_a_new_class_takes_a_deliberate_step(ready):
    user, count = ready, len(ready.annotations.classes)
    user.press("I", "Right", "O")
    user.type("wlak")
    assert "Shift+Enter" in QApplication.activePopupWidget().hint.text()
    user.press("Down", "Return")
    assert [name for name, *_ in user.on_disk()] == ["walk"] and len(
        user.annotations.classes
    ) == count


def test_clicking_a_clip_takes_the_keys_from_the_filter(ready):
    user, library = ready, ready.workspace.library
    user.click(library.filter)
    user.type("sam", then="P")
    user.click_row(library.list, 0)
    user.press("Space")
    assert user.playback.playing and library.filter.text() == "samp"
