"""Going from one project to another in the same window."""

import shutil
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from app.dialogs.dashboard import DashboardDialog
from locate_core.project.project import Project
from tests.app.driver import when_modal
from tests.app.tasks import say_hello_and_sleep
from tests.synthetic import acted, save_take


def test_a_clip_that_kills_the_worker_twice_is_no_mark_on_the_next_project(
    studio, sample, tmp_path
):
    user = studio(sample).settled()
    queue = user.workspace.scheduler.takes
    user.press("Ctrl+R")
    for _ in range(2):
        worker = queue.job._worker
        worker.kill()
        user.wait(lambda: queue.job._worker is not worker)  # noqa: B023
    user.wait(lambda: user.session.clip.error)
    failed = user.session.clip.id

    user.open_project(tmp_path / "next.locate").drop(shutil.copy(sample, tmp_path))
    assert user.settled().session.clip.id == failed
    assert user.annotations.proposals


def test_nothing_of_a_project_stays_on_screen_after_new_project(studio, sample, tmp_path):
    user = studio(sample).loaded()
    user.press("I", "Right", "O", "1", "Ctrl+Shift+F")
    user.type("sample")
    user.run("progress")
    user.dialog(DashboardDialog)
    user.activate()
    old, before = user.session.project.path, user.workspace
    user.choose_file(tmp_path / "new.locate")
    user.press("Ctrl+N")
    user.wait(lambda: user.workspace is not before)
    user.activate()
    assert user.window.windowTitle() == "new"
    assert not user.workspace.library.filter.text() and not user.session.history.canUndo()
    assert [w for w in QApplication.topLevelWidgets() if w.isVisible()] == [user.window]
    assert len(user.window.menuBar().actions()) == len(user.workspace.commands.menus)

    user.drop(save_take(tmp_path / "take.npz", acted(0)[0]))
    user.loaded().press("I", "Right", "O", "2")
    assert [name for name, *_ in user.on_disk()] == ["stand"]
    with Project(old) as project:
        assert len(project.labels(1)) == 1


def test_your_name_holds_for_every_project(studio, sample, tmp_path):
    user = studio(sample).loaded()
    when_modal(lambda dialog: (dialog.setTextValue("Ada"), dialog.accept()))
    user.run("set your name")
    assert user.open_project(tmp_path / "next.locate").session.project.author == "Ada"


def test_opening_another_project_asks_before_it_stops_training(studio, sample, tmp_path):
    user = studio(sample).loaded()
    before, training = user.workspace, user.workspace.training
    training.setup.requested.emit(replace(training.setup.launch(), task=say_hello_and_sleep))
    worker = training.monitor.job._worker
    user.drop(tmp_path / "next.locate")
    assert "stops the training run" in user.message()
    assert user.workspace is before and training.running
    user.drop(tmp_path / "next.locate")
    user.message("Open it")
    user.wait(lambda: not worker.alive)
    assert user.window.windowTitle() == "next"
