import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from app.dialogs.export_clips import ExportClipsDialog
from locate_core.motion.formats import read_motion
from tests.synthetic import acted, save_take


@pytest.fixture
def user(studio, cli, sample, tmp_path):
    save_take(tmp_path / "media" / "a.npz", acted(0)[0])
    for name in ("take_0412", "take_0999"):
        shutil.copy(sample, tmp_path / "media" / f"{name}.npz")
    cli("add", tmp_path / "work.locate", tmp_path / "media")
    return studio(tmp_path / "work.locate").loaded()


def search(user, words):
    with user.qtbot.waitSignal(user.workspace.search.searcher.answered, timeout=60_000):
        user.press("Ctrl+F", "Ctrl+A")
        user.type(words)
    return user.workspace.search


def test_a_take_that_is_dropped_on_the_box_is_the_example(user, sample, tmp_path):
    path = save_take(tmp_path / "outside.npz", read_motion(sample).cut(11.5, 17))
    user.press("Ctrl+F")
    panel, files = user.workspace.search, QMimeData()
    files.setUrls([QUrl.fromLocalFile(path)])
    held = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    with user.qtbot.waitSignal(panel.searcher.answered, timeout=120_000):
        panel.field.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, files, *held))
    assert panel.moments[0].start_s < 14 < panel.moments[0].end_s
    assert "like outside.npz" in panel.reading.text()
    assert len(user.session.project.clips()) == 3


def test_find_trim_collect_and_export(user, tmp_path):
    panel = search(user, "sitting")
    assert "sit" in panel.reading.text()
    hit = panel.moments[0]
    assert hit.clip.startswith("take_0") and hit.start_s < 25.5 < hit.end_s
    assert len({moment.clip for moment in panel.moments if moment.start_s == hit.start_s}) == 1

    user.click_row(panel.grid, 0)
    user.wait(lambda: user.playback.loop)
    assert user.playback.loop_s == (hit.start_s, hit.end_s)
    user.drag(user.lanes, user.at(hit.start_s, 15), user.at(22, 15))
    assert panel.moments[0].start_s == pytest.approx(22, abs=0.05)
    trimmed = panel.moments[0]

    user.press("C")
    user.type("Seated")
    [collection] = user.session.project.collections()
    [kept] = user.session.project.moments(collection.id)
    assert (kept.start_s, kept.end_s) == (trimmed.start_s, trimmed.end_s)

    user.press("Ctrl+Shift+E")
    dialog = user.dialog(ExportClipsDialog)
    dialog.folder.setText(str(tmp_path / "out"))
    dialog.fps.setValue(30)
    QTest.keyClick(dialog, "\r")
    user.wait(lambda: "Exported 1 moment" in user.notice)
    [path] = (tmp_path / "out").glob("*.bvh")
    motion = read_motion(path)
    assert (motion.fps, motion.duration_s) == (
        30,
        pytest.approx(kept.end_s - kept.start_s, abs=0.04),
    )


def test_thumbnails_play_under_the_mouse(user):
    grid = search(user, "walk").grid
    user.wait(lambda: grid.image(0))
    QTest.mouseMove(grid.viewport(), grid.visualRect(grid.model().index(0)).center())
    user.wait(lambda: len(grid.images.get((grid.tiles[0].key, True), ())) > 5)
    first = grid.image(0)
    user.wait(lambda: grid.image(0) != first)


def test_more_like_a_span_then_refine_then_label_them_all(user):
    panel = user.workspace.search
    user.press("PgDown")
    user.loaded().press(*["Shift+Right"] * 2, "I", *["Shift+Right"] * 3, "Ctrl+L")
    user.wait(lambda: panel.moments)
    assert panel.isVisible() and "like take_0412" in panel.reading.text()
    found = [m for m in panel.moments[:3] if m.clip.startswith("take_0")]
    assert any(m.start_s < walking_s < m.end_s for m in found for walking_s in (9, 19.2))

    unwanted = panel.moments[0]
    user.press("N", "Shift+G")
    user.wait(lambda: unwanted not in panel.moments)
    count = sum(not hit.weak for hit in panel.moments)
    user.run("label the hits")
    user.name_new_class("stroll")
    labels = user.session.project.label_set().clips.values()
    assert sum(span.label == "stroll" for clip in labels for span in clip.spans) == count > 0


def test_nothing_fits_and_filters_and_duplicates(user):
    panel = search(user, "cartwheel")
    assert "Nothing fits well" in panel.reading.text()
    assert panel.moments and all(hit.weak for hit in panel.moments)
    assert search(user, "walk").moments
    panel.filtering.trigger()
    panel.form.name.setText("no such take")
    user.wait(lambda: "within these filters" in panel.reading.text())
    clips = user.workspace.library.clips
    user.wait(lambda: clips.copies)
    assert "same as take_0999" in clips.summary(clips.clip(1))
