import json
from dataclasses import replace
from functools import partial

import pytest

from app.dialogs.dashboard import DashboardDialog
from app.panels.training import monitor
from app.panels.training.form import SOURCES
from app.panels.training.launch import Launch
from app.panels.training.results import RunDetails
from locate_core.project import clip_edits, span_edits
from locate_core.project.project import Project
from locate_core.training.runs import Run, runs_folder
from locate_core.workflows.requests import TrainRequest
from locate_core.workflows.train import train
from tests.app.tasks import execute
from tests.synthetic import TINY, acted, save_take


@pytest.fixture
def path(cli, tmp_path):
    """Twelve takes. Nine are labelled and done."""
    for seed in range(12):
        save_take(tmp_path / "media" / f"take{seed:02}.npz", acted(seed)[0])
    cli("add", tmp_path / "work.locate", tmp_path / "media")
    with Project(tmp_path / "work.locate") as project:
        for seed, clip in list(enumerate(project.clips()))[3:]:
            for span in acted(seed)[1]:
                span_edits.add(project, clip.id, span.label, span.start_s, span.end_s)
            clip_edits.set_done(project, clip.id, True)
    return tmp_path / "work.locate"


def covers_viewer(user, widget):
    def place(each):
        return each.rect().translated(each.mapToGlobal(each.rect().topLeft()))

    assert user.workspace.viewer.height() > 300
    return place(widget).intersects(place(user.workspace.viewer))


def start_training(user, settings=""):
    panel = user.workspace.training
    user.press("Ctrl+T")
    panel.setup.form.settings.setText(settings)
    user.wait(lambda: "to train on" in panel.setup.about.text())
    user.click(panel.setup.train)
    return panel


def test_label_train_stop_early_adopt_and_see_new_proposals(studio, path):
    user = studio(path).loaded()
    user.press("Shift+Right", "I", "Shift+Right", "O")
    user.name_new_class("wave")
    corrections = user.session.project.label_set()
    user.workspace.training.setup.form.minutes.setValue(0.7)
    panel = start_training(user, "schedule.rows=2")
    assert "8 takes to train on, 2 to score on" in panel.setup.about.text()
    assert "labelled only in part" in panel.setup.problems.text()
    assert "locate-studio train --project" in panel.monitor.log.toPlainText()

    user.wait(lambda: any((point.map or 0) > 50 for point in panel.monitor.points))
    assert "left" in user.workspace.status.training.text()
    user.press("PgDown")
    user.wait(lambda: user.session.take and user.session.clip.key == "take01")
    user.click(panel.monitor.stop)
    user.wait(panel.history.use.isVisible)
    assert "better than the model in use" in panel.history.verdict.text()
    assert (
        "stopped early" in panel.history.about.text()
        and "non-commercial" in panel.history.about.text()
    )

    def proposed():
        return {
            user.annotations.class_of(item).name for item in user.settled().annotations.proposals
        }

    assert "hop" in proposed()  # from the labels alone
    shipped = user.session.models.name
    user.click(panel.history.use)
    assert {"wave", "hop"} <= proposed()
    assert shipped not in {proposal.model for proposal in user.annotations.proposals}
    assert user.session.project.label_set().clips.keys() == corrections.clips.keys()
    assert all(
        clip.spans == corrections.clips[key].spans
        for key, clip in user.session.project.label_set().clips.items()
    )

    user.click(panel.history.details)
    results = user.dialog(RunDetails)
    user.click(
        results.matrix.viewport(), results.matrix.visualItemRect(results.matrix.item(0, 0)).center()
    )
    user.wait(lambda: user.playback.loop)
    assert user.session.clip.key == results.cases.topLevelItem(0).text(0)
    assert not covers_viewer(user, results)
    user.click(results.close_button)
    user.click(panel.history.back)
    assert user.session.models.choice == "default"


def test_a_cancelled_run_leaves_no_process_and_resumes(studio, path):
    user = studio(path).loaded()
    form = user.workspace.training.setup.form
    form.choose_start("")
    form.minutes.setValue(0.1)
    panel = start_training(user, " ".join(TINY))
    user.wait(lambda: panel.monitor.points)
    worker = panel.monitor.job._worker
    user.click(panel.monitor.cancel)
    user.wait(lambda: not worker.alive)
    panel.setCurrentWidget(panel.history)
    user.click(panel.history.resume)
    user.wait(lambda: not panel.history.busy)
    assert panel.history.use.isVisible(), panel.monitor.fault.text()
    assert len(panel.history.runs) == 1


def test_a_worse_model_is_never_adopted_silently(studio, path, cli):
    run = Run(runs_folder(path) / "poor")
    cli(
        "train",
        "--project",
        path,
        "--out",
        run.folder,
        "--compare",
        "default",
        "--set",
        "schedule.steps=1",
    )
    report = run.report()
    report["rival"]["mAP@0.5"] = 99
    run.report_file.write_text(json.dumps(report))
    user = studio(path).loaded()
    user.press("Ctrl+T")
    user.workspace.training.setCurrentIndex(1)
    user.click(user.workspace.training.history.use)
    assert "worse than the model in use" in user.message()
    assert user.session.models.choice == "default"
    user.click(user.workspace.training.history.use)
    user.message("Use it")
    assert user.session.models.choice == str(run.folder)


def test_a_trainer_that_fails_shows_why_and_the_next_starts_normally(studio, path, monkeypatch):
    user = studio(path).loaded()
    panel = user.workspace.training
    user.press("Ctrl+T")
    failures = {
        "import os; os.abort()": "crashed",
        "import os; os.kill(os.getpid(), 9)": "memory ran out",
        "raise ArithmeticError('the loss is not a number')": "not a number",
        "import time; time.sleep(999)": "stopped responding",
    }
    for script, cause in failures.items():
        monkeypatch.setattr(monitor, "SILENCE_MS", 300 if "sleep" in script else 60_000)
        panel.setup.requested.emit(replace(panel.setup.launch(), task=partial(execute, script)))
        user.wait(panel.monitor.fault.isVisible)
        assert cause in panel.monitor.fault.text()
        user.click(panel.monitor.cancel)
    monkeypatch.setattr(monitor, "SILENCE_MS", 60_000)
    user.click(panel.setup.train)
    user.wait(lambda: panel.monitor.points)


class Interrupted(Exception):
    pass


def interrupt(_progress):
    raise Interrupted


@pytest.mark.parametrize("stored", ["request", "command"])
def test_a_run_that_was_started_elsewhere_resumes(studio, path, stored):
    """From the API; or by a command of version 0.1.0, which stored no request."""
    run = Run(runs_folder(path) / "scripted")
    request = TrainRequest(project=path, settings=(*TINY, "schedule.steps=3"))
    with pytest.raises(Interrupted):
        train(request, run, on_progress=interrupt)
    if stored == "command":
        command = Launch.new(request, run.folder).arguments
        run.write_report(run.report() | {"request": None, "command": command})
    user = studio(path).loaded()
    panel = user.workspace.training
    user.press("Ctrl+T")
    panel.setCurrentWidget(panel.history)
    user.click(panel.history.resume)
    user.wait(lambda: not panel.running)
    assert run.finished, panel.monitor.fault.text()


@pytest.mark.parametrize("source", SOURCES)
def test_the_copied_command_asks_for_what_the_form_does(studio, cli, tmp_path, monkeypatch, source):
    setup = studio(tmp_path / "work.locate").workspace.training.setup
    form, asked = setup.form, []
    form.source.setCurrentText(source)
    form.motions.setText(str(tmp_path))
    form.labels.setText(str(tmp_path / "my labels"))
    form.teachers.setValue(2)
    form.keep.setChecked(False)
    monkeypatch.setattr("locate_core.cli.training._run", lambda request, *_: asked.append(request))
    cli(*setup.launch().arguments)
    assert asked == [form.request()]


def test_the_queue_opens_the_next_clip_already_loaded(studio, path):
    user = studio(path).loaded()
    library = user.workspace.library
    user.wait(lambda: library._following and user.session.loader.is_prefetched(library._following))
    waiting = [clip for clip in library.clips.clips.values() if clip.key in ("take01", "take02")]
    best = max(waiting, key=lambda clip: library.clips.worth.get(clip.id, 0))
    user.press(*";;;;", "Shift+Return", "Ctrl+Return")
    assert user.session.take and user.session.clip.id == best.id

    user.press("!")
    library.which.setCurrentText("Flagged")
    library.arrange()
    assert library.clips.ids == [best.id]
    assert "10 of 12 done · 1 flagged" in library.count.text()
    user.run("progress")
    dialog = user.dialog(DashboardDialog)
    user.wait(lambda: "100% were accepted unchanged" in dialog.proposals.text())
