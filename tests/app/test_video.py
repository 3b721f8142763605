import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.dialogs.actor_options import ActorOptionsDialog
from app.dialogs.naming import NamingDialog
from locate_core.labels.tracks import Track
from locate_core.scan import scan
from locate_core.video import open_video
from tests.achpl.tiny import scene, write_random_weights
from tests.video.clips import read_index, write_clip

SHIFT = Qt.KeyboardModifier.ShiftModifier


def shown_frame(user):
    frames = user.workspace.video_view.frames
    user.wait(lambda: frames.frame == user.playback.frame)
    pixels = np.array(frames.image.constBits()).reshape(frames.image.height(), -1, 4)
    return read_index(pixels[..., 2::-1])


def at(user, x, y):
    return user.workspace.video_view.to_widget.map(QPointF(x, y)).toPoint()


def drag(user, start, end):
    user.wait(lambda: user.workspace.video_view.frames.frame == user.playback.frame)
    user.drag(user.workspace.video_view, at(user, *start), at(user, *end))


def boxes_at(user, frame):
    return [actor.track.box_at(frame) for actor in user.annotations.actors]


def near(*box):
    return pytest.approx(box, abs=0.6)


@pytest.fixture
def user(studio, tmp_path):
    return studio(write_clip(tmp_path / "clip.mp4", 100)).loaded()


def test_the_picture_is_the_playheads_frame_however_it_got_there(studio, tmp_path):
    times = np.cumsum([0.5, *np.random.default_rng(0).choice([0.02, 0.04, 0.09], 299)])
    user = studio(write_clip(tmp_path / "uneven.mkv", 300, times_s=times)).loaded()
    for keys in (["End"], ["Left"] * 3, ["Shift+Left"], ["Home", "Right"]):
        user.press(*keys)
        assert shown_frame(user) == user.playback.frame
    user.drag(user.lanes, user.at(1, 10), user.at(9, 10))
    assert shown_frame(user) == user.playback.frame > 100
    user.press(".", ".", "Space")
    user.wait(lambda: user.playback.frame > 230)
    user.playback.set_playing(False)
    assert shown_frame(user) == user.playback.frame

    user.press("End", "I", "O", "1")
    [label] = user.annotations.labels
    assert (label.start_s, label.end_s) == tuple(user.session.video.times[-2:])


def test_draw_keyframe_label_and_export(user, tmp_path):
    drag(user, (10, 10), (40, 60))
    user.press("Shift+Right", "Shift+Right")
    drag(user, (25, 35), (75, 45))
    assert boxes_at(user, 50) == [near(60, 20, 90, 70)]
    drag(user, (90, 70), (110, 90))
    assert boxes_at(user, 25) == [near(35, 15, 75, 75)]

    user.press("Shift+Right", "A", "6")
    assert boxes_at(user, 75) == [None]
    assert user.on_disk() == [("jump", 0, 3)]
    lane = user.workspace.timeline.view.lanes.layout.lanes[0]
    assert (lane.title, lane.items) == ("Actor 1", user.annotations.labels)
    user.drag(user.lanes, user.in_lane(0, 1), user.in_lane(0, 2))
    user.press("9")
    assert [span.label for span in user.annotations.actors[0].track.actions] == ["jump", "kick"]

    user.choose_file(tmp_path / "out.xml", "CVAT")
    user.press("Ctrl+E")
    user.wait((tmp_path / "out.xml").exists)
    [box] = (b for b in ET.parse(tmp_path / "out.xml").iter("box") if b.get("frame") == "25")
    assert [tuple(float(box.get(side)) for side in ("xtl", "ytl", "xbr", "ybr"))] == [
        pytest.approx(boxes_at(user, 25)[0], abs=0.01)
    ]


def test_split_swap_merge_and_undo(user):
    drag(user, (5, 5), (30, 40))
    user.press("Esc")
    drag(user, (80, 50), (120, 90))
    left, right = boxes_at(user, 0)
    user.press("Shift+Right")
    shown_frame(user)
    user.click(user.workspace.video_view, at(user, 15, 20), SHIFT)
    user.press("X")
    assert (boxes_at(user, 24), boxes_at(user, 25)) == ([left, right], [right, left])
    user.press("Ctrl+Z", "Esc")
    user.click(user.workspace.video_view, at(user, 15, 20))
    user.press("S")
    assert (boxes_at(user, 24), boxes_at(user, 25)) == ([left, right, None], [None, right, left])
    user.click(user.lanes, user.in_lane(0, 0.5), SHIFT)
    user.press("M")
    assert sorted(boxes_at(user, 24)) == sorted(boxes_at(user, 25)) == [left, right]


def test_tubes_are_reviewed_by_keys_and_a_rejected_one_stays_away(user):
    clip, project = user.session.clip, user.session.project
    tubes = [
        Track.from_boxes(dict.fromkeys(range(100), (x, 10, x + 30, 80)), score).thinned()
        for x, score in ((5, 0.9), (70, 0.6))
    ]
    for _ in range(2):
        project.store_tubes(clip.id, scan(clip.path, clip.options)[0], "test", tubes)
        user.session.refresh()
        if not user.annotations.actors:
            user.press("Tab", "Return", "Tab", "Del")
    assert (boxes_at(user, 50), user.annotations.tubes) == ([(5, 10, 35, 80)], [])


def moving_patch(index, width, height):
    random = np.random.default_rng(0)
    picture = np.kron(random.integers(60, 100, (height // 8, width // 8, 1)), np.ones((8, 8, 3)))
    picture[30:70, 10 + index : 42 + index] = np.kron(
        random.integers(0, 255, (10, 8, 3)), np.ones((4, 4, 1))
    )
    return picture.astype(np.uint8)


def test_tracking_forward_leaves_a_persons_keyframes_alone(studio, tmp_path):
    user = studio(write_clip(tmp_path / "patch.mp4", 60, draw=moving_patch)).loaded()
    drag(user, (10, 30), (42, 70))
    user.press("Shift+Right", "Shift+Right", "K", "Home", "W")
    user.wait(lambda: not user.workspace.retracker.job.status)
    assert boxes_at(user, 30) == [pytest.approx((40, 30, 72, 70), abs=5)]
    assert boxes_at(user, 50) == [near(10, 30, 42, 70)]

    user.choose_file(tmp_path / "drawn.mp4")
    user.run("export the video")
    user.wait(lambda: "Wrote" in user.notice)
    with open_video(tmp_path / "drawn.mp4") as video:
        assert video.frames == 60


def test_with_no_weights_the_message_says_what_to_do_and_drawing_works(user, tmp_path):
    user.session.preferences.weights_folder = tmp_path
    user.press("Ctrl+R")
    assert "copy config.json and model.safetensors" in user.message()
    drag(user, (10, 10), (40, 60))
    assert boxes_at(user, 0) == [near(10, 10, 40, 60)]


def test_a_group_is_named_at_once(studio, tmp_path, monkeypatch):
    (tmp_path / "videos").mkdir()
    for number in range(4):
        write_clip(tmp_path / "videos" / f"{number}.mp4", 10)
    user = studio(tmp_path / "videos").loaded()
    for clip in user.session.project.clips():
        tube = Track.from_boxes(dict.fromkeys(range(10), (5, 5, 60, 60)), 0.9)
        user.session.project.store_tubes(clip.id, scan(clip.path, clip.options)[0], "test", [tube])
    vectors = np.eye(8)[[0, 0, 0, 1]] + 0.01 * np.random.default_rng(0).random((4, 8))
    monkeypatch.setattr("app.jobs.video_tasks._features", lambda *_: vectors)
    monkeypatch.setattr(
        user.session.jobs, "run_in_process", lambda title, task, done, owner: done(task(None))
    )
    user.run("name actions")
    dialog = user.dialog(NamingDialog)
    dialog.count.setValue(2)
    user.click(dialog.group)
    user.wait(lambda: dialog.groups and dialog.grid.image(0))
    user.click(dialog.name)
    user.press("5")
    assert [user.on_disk(key) for key in "0123"] == [[("run", 0, 0.4)]] * 3 + [[]]


def test_delete_while_a_box_is_dragged_deletes_its_actor(user):
    drag(user, (10, 10), (40, 60))
    user.drag(user.workspace.video_view, at(user, 25, 35), at(user, 60, 35), keys=["Del"])
    assert boxes_at(user, 0) == [] and not user.notice and not QApplication.activeModalWidget()
    user.press("Ctrl+Z")
    assert boxes_at(user, 0) == [near(45, 10, 75, 60)]


def test_actors_are_found_reviewed_and_labelled(studio, tmp_path):
    """The real pipeline, in the worker process, on networks with random weights."""
    (tmp_path / "weights").mkdir()
    scene(tmp_path / "scene.mp4").close()
    user = studio(tmp_path / "scene.mp4").loaded()
    user.run("how actors are found")
    dialog = user.dialog(ActorOptionsDialog)
    dialog.weights.setText(str(write_random_weights(tmp_path / "weights")))
    QTest.keyClick(dialog, "\r")
    user.activate()
    user.press("Ctrl+R")
    user.wait(lambda: not user.workspace.scheduler.videos.remaining)
    assert "Enter accepts it" in user.notice
    assert user.session.detections.by_frame.keys() == set(range(30))

    [tube] = user.selection.tracks
    user.press("End")
    user.idle()
    plain = user.workspace.video_view.grab().toImage()
    user.press("H")
    assert user.workspace.video_view.grab().toImage() != plain
    user.press("Return", "1")
    [actor] = user.session.project.actors(user.session.clip.id)
    assert actor.track.keyframes == tube.track.keyframes
    assert {name for name, *_ in user.on_disk()} == {"walk"}
