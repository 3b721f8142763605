import shutil
import sys

import numpy as np
import pytest

from app.crashes import LOG_NAME, report_crashes
from app.dialogs.importing import ImportDialog
from app.panels.agreement import AgreementPanel
from locate_core.project import backups, span_edits
from locate_core.project.project import Project
from tests.app.driver import when_modal
from tests.synthetic import acted, save_take
from tests.video.clips import write_clip


@pytest.fixture
def path(cli, tmp_path):
    for seed in range(2):
        save_take(tmp_path / "media" / f"take{seed}.npz", acted(seed)[0])
    cli("add", tmp_path / "home" / "work.locate", tmp_path / "media")
    return tmp_path / "home" / "work.locate"


def label(user, seconds, digit="1"):
    user.press("Esc", "Home", *["Shift+Right"] * seconds, "I", "Shift+Right", "Left", "O", digit)


def test_two_windows_see_and_keep_each_others_edits(studio, path):
    one = studio(path).loaded()
    label(one, 1)
    other = studio(path).loaded()
    label(other, 3, "2")
    one.wait(lambda: len(one.annotations.labels) == 2)
    one.activate()
    one.press("Ctrl+Z")
    assert one.on_disk() == [("stand", 3, 4)]


def test_browsing_writes_nothing_and_the_project_reopens_where_it_was_left(studio, path):
    user = studio(path).settled()
    with Project(path) as watcher:
        user.press("PgDown")
        assert user.loaded().session.clip.key == "take1"
        assert not watcher.changed_elsewhere()
    user.close()
    assert studio(path).loaded().session.clip.key == "take1"


def test_a_full_disk_is_told_at_once_and_earlier_work_is_intact(studio, path):
    user = studio(path).loaded()
    label(user, 1)
    database = user.session.project.database
    database.query(f"PRAGMA max_page_count = {database.value('PRAGMA page_count')}")
    moments = [span_edits.Moment(user.session.clip.id, n / 100, 5) for n in range(400)]
    user.session.edit(span_edits.label_moments, moments, "run")
    assert "full" in user.message()
    assert len(user.annotations.labels) == 1 and user.on_disk() == [("walk", 1, 2)]


def test_moved_files_are_found_again_and_changed_ones_flagged(studio, path, tmp_path):
    user = studio(path).loaded()
    label(user, 1)
    (tmp_path / "media").rename(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "take0.npz").rename(moved := tmp_path / "elsewhere" / "renamed.npz")
    user.press("F5")
    user.wait(lambda: user.session.fault)
    user.choose_file(tmp_path / "elsewhere")
    user.click(user.workspace.viewer.remedy)
    user.activate()
    assert len(user.loaded().annotations.labels) == 1
    assert "Found 2 of 2" in user.notice

    save_take(moved, acted(5)[0])
    user.press("F5")
    user.wait(lambda: "changed since" in user.workspace.viewer.warning.text())
    user.click(user.workspace.viewer.answer)
    assert not user.session.clip.changed


def test_a_worker_that_crashes_is_replaced(studio, sample):
    user = studio(sample).loaded()
    job = user.workspace.scheduler.takes.job
    user.wait(lambda: job.status)
    job._worker.kill()
    assert user.settled().annotations.proposals


def test_proposing_can_be_stopped_and_started_again(studio, sample):
    user = studio(sample).loaded()
    progress = user.workspace.status.jobs[0]
    user.wait(progress.isVisible)
    user.click(progress.stop)
    assert not progress.isVisible() and not user.annotations.proposals
    user.press("Ctrl+R")
    assert user.settled().annotations.proposals


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_shows_and_is_logged(studio, path, tmp_path, monkeypatch):
    user = studio(path).loaded()
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_crashes(user.window, tmp_path)
    monkeypatch.setattr(user.workspace.spans, "mark_start", lambda: 1 / 0)
    user.press("I")
    assert "ZeroDivisionError" in user.message()
    assert "Traceback" in (tmp_path / LOG_NAME).read_text()


def test_a_backup_is_restored_from_the_window_and_that_can_be_undone(studio, path):
    user = studio(path).loaded()
    label(user, 1)
    user.close()
    user = studio(path).loaded()
    user.press("Down", "Del")
    user.run("restore")
    user.press("Return")
    assert user.on_disk() == [("walk", 1, 2)] and len(user.annotations.labels) == 1
    user.press("Ctrl+Z")
    assert user.on_disk() == []


def test_a_damaged_project_opens_from_its_backup(studio, path):
    with Project(path) as project:
        span_edits.add(project, 1, "walk", 1, 2)
    backups.back_up(path)
    path.write_bytes(b"\0" * 5000)
    when_modal(lambda box: box.buttons()[0].click())
    assert studio(path).loaded().on_disk() == [("walk", 1, 2)]


def test_an_import_is_previewed_and_is_one_step(studio, path, tmp_path):
    (tmp_path / "sheet.csv").write_text(
        "clip;label;start;end\ntake0;=1+1;1,5;2\ntake1;run;0;1\nlost;run;0;1\n"
    )
    user = studio(path).loaded()
    user.choose_file(tmp_path / "sheet.csv")
    user.press("Ctrl+I")
    dialog = user.dialog(ImportDialog)
    assert "2 new labels in 2 of 3 clips" in dialog.summary.text()
    assert "left out" in dialog.clips.topLevelItem(0).text(1)
    assert user.on_disk() == []
    user.click(dialog.go)
    user.wait(lambda: user.annotations.labels)
    assert user.on_disk() == [("=1+1", 1.5, 2)]
    user.activate()
    user.press("Ctrl+Z")
    assert user.on_disk() == user.on_disk("take1") == []


def test_a_colleagues_project_merges_and_the_disagreements_play(studio, path):
    theirs = shutil.copy(path, path.with_name("theirs.locate"))
    with Project(theirs) as project:
        project.author = "colleague"
        span_edits.add(project, 1, "walk", 1, 2)
        span_edits.add(project, 1, "run", 5, 7)
    user = studio(path).loaded()
    label(user, 1)
    user.choose_file(theirs)
    user.press("Ctrl+I")
    user.click(user.dialog(ImportDialog).go)
    dialog = user.dialog(AgreementPanel)
    user.wait(lambda: "F1 0.67, 1 disagreement" in dialog.summary.text())
    user.click(dialog.next)
    assert user.playback.loop_s == (5, 7)
    assert [item.author for item in user.annotations.labels].count("colleague") == 2


def test_a_file_with_no_rate_asks_for_one(studio, tmp_path):
    np.savez(tmp_path / "bare.npz", joints=acted(0)[0].joints)
    user = studio(tmp_path / "bare.npz")
    user.wait(lambda: user.session.fault)

    def answer(dialog):
        dialog.setDoubleValue(60)
        dialog.accept()

    when_modal(answer)
    user.click(user.workspace.viewer.remedy)
    assert user.loaded().playback.duration_s == 6


def test_viewing_a_clip_after_a_restore_leaves_undo_working(studio, tmp_path):
    (tmp_path / "videos").mkdir()
    for number in range(3):
        write_clip(tmp_path / "videos" / f"{number}.mp4", 50)
    user = studio(tmp_path / "videos").loaded()
    label(user, 0)
    backups.back_up(user.session.project.path)
    for _ in range(2):
        user.press("PgDown")
        label(user.loaded(), 0)
    user.run("restore")
    user.press("Return", "PgUp")
    assert user.loaded().on_disk("1") == []
    user.press("Ctrl+Z")
    assert [user.on_disk(key) for key in "012"] == [[("walk", 0, 1)]] * 3


def test_a_wrong_stated_rate_is_corrected_and_labels_stay_on_their_frames(studio, path):
    user = studio(path).loaded()
    label(user, 1)
    when_modal(lambda dialog: (dialog.setDoubleValue(60), dialog.accept()))
    user.run("set the frame rate")
    assert user.loaded().playback.duration_s == 6
    assert user.on_disk() == [("walk", 0.5, 1)]
    user.activate()
    user.press("Ctrl+Z")
    assert (user.loaded().playback.duration_s, user.on_disk()) == (12, [("walk", 1, 2)])
