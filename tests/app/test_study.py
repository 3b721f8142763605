"""A whole study, as its annotator would do it. SCREENSHOTS names a folder for pictures of it."""

import csv
import os
import shutil

import pympi
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app.dialogs.importing import ImportDialog
from app.dialogs.links import LinksDialog
from app.dialogs.scheme import SchemeDialog
from app.dialogs.statistics import StatisticsDialog
from app.jobs.proposal_queue import ProposalQueue
from app.panels.table.panel import LabelTable
from locate_core.project import span_edits
from locate_core.project.project import Project
from tests.app.driver import when_modal
from tests.project.test_label_files import FILES
from tests.video import claps

CLAPS = claps.clap_frames(12)


def shoot(user, name):
    if folder := os.environ.get("SCREENSHOTS"):
        user.idle().qtbot.wait(400)
        user.window.screen().grabWindow(0).save(f"{folder}/{name}.png")


def answer(text):
    def fill(dialog):
        dialog.setTextValue(text)
        dialog.accept()

    when_modal(fill)


def coded(user):
    return [
        (a.actor, a.value, round(a.start_s, 2), round(a.end_s, 2), *a.attributes.values())
        for a in user.session.project.label_set().clips["play"].annotations
    ]


def lane(user, title):
    return [each.title for each in user.workspace.timeline.view.lanes.layout.lanes].index(title)


def set_up_scheme(user):
    user.run("coding scheme")
    dialog = user.dialog(SchemeDialog)
    next(a for a in dialog.start.menu().actions() if a.text() == "Posture and gesture").trigger()
    answer("clap (s): The hands meet")
    next(b for b in dialog.findChildren(type(dialog.start)) if "Paste" in b.text()).click()
    user.idle()
    dialog.classes.item(8, 2).setText("Gesture")
    user.idle()
    dialog.classes.item(8, 4).setCheckState(Qt.CheckState.Checked)
    user.click(dialog.locked)
    shoot(user, "1 scheme")
    dialog.accept()
    user.activate()
    assert user.annotations.keys["s"].is_point and user.session.project.database.is_locked()


def link_video(user):
    user.press("Ctrl+Shift+K")
    dialog = user.dialog(LinksDialog)
    for title in ("Link", "Find the offset"):
        user.wait(lambda title=title: ("play_cam1.mp4", title) in dialog.buttons)
        dialog.buttons["play_cam1.mp4", title].click()
    user.wait(lambda: "From the motion" in dialog.result_text.text())
    shoot(user, "2 links")
    dialog.accept()
    user.activate()
    user.idle().playback.seek(CLAPS[2])
    (picture,) = user.idle().workspace.linked.pictures.values()
    assert (picture.frame, user.workspace.timeline.waveform.isVisible()) == (CLAPS[2] - 20, True)


def code_live(user):
    for name in ("Leo", "Mia"):
        user.press("Shift+P")
        user.name_new_class(name)
    user.press("Ctrl+K", "Home", "Space")
    user.press("s")
    assert user.playback.playing and not QApplication.activePopupWidget()
    user.press("Space", "Ctrl+Z")
    for time_s, keys in [(0, "1"), (2, "6q"), (3, "6p3"), (4, "sp2"), (6, "")]:
        user.playback.seek_time(time_s)
        user.press(*keys)
    shoot(user, "3 live")
    user.press("Ctrl+K")
    assert coded(user) == [
        ("Mia", "stand", 0, 4),
        ("Mia", "wave", 2, 3, "left"),
        ("Leo", "sit", 3, 6.04),
        ("Leo", "clap", 4, 4),
        ("Mia", "walk", 4, 6.04),
    ]


def refine(user):
    stand, wave, *_ = user.annotations.labels
    user.selection.select([stand])
    user.idle().drag(user.lanes, user.on_span(stand, 3.98), user.on_span(stand, 5))
    user.selection.select([wave])
    user.press("e", "Ctrl+Shift+M")
    user.type("a small one")
    user.press("Ctrl+C")
    answer("0:08")
    user.press("Ctrl+J", "Ctrl+V")
    speech = lane(user, "Mia · Speech")
    answer("Shall we go?")
    user.idle().drag(user.lanes, user.in_lane(speech, 7), user.in_lane(speech, 10))
    user.activate()
    assert [row for row in coded(user) if row[0] == "Mia"] == [
        ("Mia", "stand", 0, 5),
        ("Mia", "wave", 2, 3, "right"),
        ("Mia", "walk", 5, 6.04),
        ("Mia", "Shall we go?", 7, 10),
        ("Mia", "wave", 8, 9, "right"),
    ]
    user.selection.select_labels([wave.id])
    shoot(user, "4 refined")


def merge_colleague(user, path):
    with Project(path) as theirs:
        theirs.author = "bo"
        span_edits.add(theirs, 1, "wave", 2, 3.2, actor="Mia", attributes={"side": "left"})
    user.session.guarded(lambda: user.workspace.exchange.preview(path))()
    user.dialog(ImportDialog).accept()
    user.wait(lambda: "bo" in user.session.project.authors())
    user.idle().activate()
    shoot(user, "5 merged")


def use_table(user):
    user.press("Ctrl+Shift+L")
    table = user.idle().workspace.findChild(LabelTable)
    assert len(table.model.ids) == 8
    shoot(user, "6 table")
    table.filter.setText("MIA small")
    user.wait(lambda: len(table.model.ids) == 2)
    table.old.setText("small")
    table.new.setText("=large")
    user.click(table.replace)
    user.wait(lambda: not len(table.model.ids))
    table.filter.setText("clap")
    user.wait(lambda: len(table.model.ids))
    user.click_row(table.view, 0)
    assert user.playback.playing and user.playback.loop_s == pytest.approx((3.5, 4.5), abs=0.03)
    user.press("Space")


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_a_whole_study(studio, tmp_path, monkeypatch):
    monkeypatch.setattr(ProposalQueue, "request", lambda *_, **__: None)  # No model is needed.
    take = claps.write_take(tmp_path / "play.npz", CLAPS, 300)
    claps.write_video(tmp_path / "play_cam1.mp4", CLAPS, 270, 20)
    user = studio(take).loaded()
    set_up_scheme(user)
    link_video(user)
    copy = shutil.copy(user.session.project.path, tmp_path / "bo.locate")
    code_live(user)
    refine(user)
    merge_colleague(user, copy)
    use_table(user)

    user.run("statistics")
    dialog = user.dialog(StatisticsDialog)
    shoot(user.idle(), "7 statistics")
    user.choose_file(tmp_path / "figures.csv")
    dialog.save.click()
    dialog.accept()
    waves = next(row for row in read_csv(tmp_path / "figures.csv") if row["class"] == "wave")
    assert (waves["actor"], waves["count"], waves["percent_of_time"]) == ("Mia", "2", "16.667")

    for name in ("out.csv", "out.eaf"):
        user.workspace.exchange.export(tmp_path / name, None)
        user.message()
    row = read_csv(tmp_path / "out.csv")[1]
    assert [row[name] for name in ("label", "actor", "tier", "note", "side")] == [
        "wave", "Mia", "Gesture", "a =large one", "right"
    ]  # fmt: skip
    document = pympi.Elan.Eaf(str(tmp_path / "out.eaf"))
    ((start_ms, end_ms, text),) = document.get_annotation_data_for_tier("Speech")
    assert (end_ms - start_ms, text) == (3000, "Shall we go?")
    assert document.get_parameters_for_tier("Posture@Leo")["PARTICIPANT"] == "Leo"


def test_the_import_preview_reads_a_tier_as_the_user_says(studio):
    user = studio(FILES / "hall.mp4").loaded()
    user.drop(FILES / "two_people.eaf")
    dialog = user.dialog(ImportDialog)
    assert dialog.roles["Speech"].currentText() == "text"
    dialog.roles["Child"].setCurrentText("ignore")
    user.wait(dialog.go.isEnabled)
    shoot(user, "8 import")
    dialog.accept()
    user.wait(lambda: user.annotations.labels)
    shoot(user, "9 imported")
    assert [tier.name for tier in user.annotations.tiers.values()] == ["Actions", "Adult", "Speech"]


def test_a_running_state_is_kept_when_redo_opens_another_clip(studio):
    user = studio(FILES / "hall.mp4", FILES / "yard.mp4").loaded()
    user.press("I", "O", "2", "Ctrl+Z", "PgDown")
    user.wait(lambda: user.session.shows(2))
    user.playback.set_playing(False)
    user.press("Ctrl+K", "Home", "1", "Shift+Right", "Ctrl+Shift+Z")
    assert user.idle().on_disk("yard") == [("walk", 0, 1.1)]
    assert user.session.history.count() == user.session.history.index() == 2
