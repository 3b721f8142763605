import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDrag
from PySide6.QtTest import QTest

from app.dialogs.compare import CompareDialog
from app.dialogs.export_clips import ExportClipsDialog
from app.dialogs.hit_grid import HitGrid
from app.panels.search.tiles import distinguished
from locate_core.motion.formats import animation_names, read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import find_takes
from locate_core.project import clip_edits, collection_edits, span_edits
from locate_core.project.project import Project
from locate_core.project.records import Moment
from tests.motion.rigs import write_bvh

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def user(studio, sample, tmp_path):
    """With a collection of a walk and of sitting down on show."""
    with Project(tmp_path / "work.locate", create=True) as project:
        [clip] = clip_edits.add(project, find_takes([sample]))
        moments = [Moment(clip, 1.5, 4.5), Moment(clip, 22.5, 25.5)]
        collection_edits.create(project, "moves", moments)
        span_edits.label_moments(project, moments[:1], "walk")
        clip_edits.set_done(project, clip, True)  # so that no worker starts to propose
    user = studio(tmp_path / "work.locate").loaded()
    panel = user.workspace.search
    user.workspace.bring_up(panel)
    panel.collections.setCurrentIndex(1)
    panel.collections.activated.emit(1)
    return user


def choose_character(user, path):
    user.choose_file(path)
    user.run("choose the character")
    user.idle().activate()


def test_takes_play_and_export_on_the_projects_character(user, studio, tmp_path):
    choose_character(user, hero := write_bvh(tmp_path / "hero.bvh", "unreal", rest_pose="a"))
    bones = user.session.character.loaded.rig.names
    assert len(user.workspace.stage.performer.figure.body.joints) == len(bones) != 52

    user.press("Ctrl+Shift+E")
    dialog = user.dialog(ExportClipsDialog)
    dialog.preset.setCurrentText("Godot")
    dialog.events.setChecked(True)
    dialog.folder.setText(str(tmp_path / "out"))
    dialog.clips.topLevelItem(0).setCheckState(1, Qt.CheckState.Checked)
    dialog.clips.topLevelItem(1).setText(0, "../Sit down")
    user.wait(lambda: "a cycle of" in dialog.summary.text())
    previewed = dialog.view.stage.take.motion.joints
    QTest.keyClick(dialog, "\r")
    user.wait(lambda: "Exported 2 moments" in user.notice)

    out = tmp_path / "out" / "clips.glb"
    assert animation_names(out) == ["walk_01", "Sit_down"]
    walk = read_motion(out, ReadOptions(animation="walk_01"))
    assert np.abs(walk.joints[:-1] - previewed).max() < 0.001
    assert set(bones) - {""} <= set(walk.skeleton.rig.names)
    events = json.loads(out.with_suffix(".events.json").read_text())["clips"][0]["events"]
    assert {event["name"] for event in events} == {"walk", "left_foot", "right_foot"}

    user.close()
    user = studio(tmp_path / "work.locate").loaded().idle()
    assert user.session.character.path == hero and user.session.character.loaded
    dialog = ExportClipsDialog(user.workspace, user.session, [Moment(1, 23.5, 25)])
    assert (dialog.preset.currentText(), dialog.events.isChecked()) == ("Godot", True)
    dialog.loop_all.setChecked(True)
    user.wait(lambda: "has no cycle" in dialog.summary.text())
    dialog.pattern.setText("{tkae}")
    user.wait(lambda: "cannot have {tkae}" in dialog.summary.text())


def test_a_file_that_is_no_character_changes_nothing(user, tmp_path):
    (path := tmp_path / "crate.gltf").write_text('{"nodes": [{"name": "crate"}]}')
    user.choose_file(path)
    user.run("choose the character")
    assert "crate.gltf" in user.message() and user.session.character.path is None


def test_a_hit_is_dragged_out_as_a_file(user, monkeypatch):
    dragged = []
    monkeypatch.setattr(QDrag, "exec", lambda drag, _: dragged.extend(drag.mimeData().urls()))
    grid = user.workspace.search.grid
    user.click_row(grid, 0)
    start = grid.visualRect(grid.model().index(0)).center()
    user.drag(grid.viewport(), start, start + QPoint(60, 0))
    [path] = (Path(url.toLocalFile()) for url in dragged)
    assert path.name == "sample_take_1.50-4.50.bvh" and read_motion(path).duration_s == 3


def test_hits_are_compared_in_step(user):
    grid = user.workspace.search.grid
    user.click_row(grid, 0)
    user.press("Ctrl+Shift+C")
    assert "two to 4 hits" in user.notice
    user.click_row(grid, 1, CONTROL)
    user.press("Ctrl+Shift+C")
    dialog = user.dialog(CompareDialog)
    first, second = (view.stage for view in dialog.views)
    user.wait(lambda: first.take and second.take and second.frame > 3)
    assert first.frame == second.frame and first.camera.yaw == second.camera.yaw
    assert not np.allclose(first.take.motion.joints, second.take.motion.joints, atol=0.2)


def test_hits_fill_the_window_and_are_chosen_there(user):
    user.press("Ctrl+Shift+G")
    dialog = user.dialog(HitGrid)
    user.activate(dialog)
    user.wait(lambda: dialog.grid.image(1))
    first = dialog.grid.image(1)
    user.wait(lambda: dialog.grid.image(1) != first)
    user.click_row(dialog.grid, 1)
    user.press("PgDown", "Return")
    assert [moment.start_s for moment in user.workspace.search.chosen()] == [22.5]


def test_tags_and_favourites_filter_the_library_and_are_undone(user):
    library = user.workspace.library
    user.press("*", "#")
    user.type("Hero shots")
    assert "★ #Hero shots" in library.clips.summary(user.session.clip)
    library.filter.setText("hero")
    assert library.clips.ids
    user.press("Ctrl+Z", "Ctrl+Z")
    library.clips.arrange("", "Favourites", "As added")
    assert not library.clips.ids


def test_a_watched_folder_fills_the_library(user, sample, tmp_path):
    (folder := tmp_path / "stage").mkdir()
    os.utime(shutil.copy(sample, folder / "new.npz"), (0, 0))
    user.choose_file(folder)
    user.run("watch a folder")
    clips = user.workspace.library.clips
    user.wait(lambda: "new" in [clip.key for clip in clips.clips.values()])


def test_captions_keep_what_tells_files_apart():
    keys = ["shoot/dataset-1_walk_happy_001", "shoot/dataset-1_run_tired_001"]
    assert distinguished(keys) == ["walk happy", "run tired"]
    assert distinguished([keys[0], f"{keys[0]}_b"]) == [keys[0], "b"]
