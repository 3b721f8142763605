"""A take's people and a video's actors are labelled and reviewed by the same keys."""

import pytest
from PySide6.QtCore import QPoint

from app.state.confidence import Confidence
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.project import span_edits, track_edits
from locate_core.project.records import UNNAMED, ProposalSet
from locate_core.scan import scan
from tests.app.driver import when_modal
from tests.project.studio import duet
from tests.video.clips import write_clip


def track_at(x):
    return Track.from_boxes(dict.fromkeys(range(100), (x, 10, x + 30, 80)), 0.9).thinned()


@pytest.fixture
def take(studio, cli, tmp_path):
    """Four seconds of two people."""
    cli("add", tmp_path / "work.locate", duet(tmp_path / "duet.bvh"))
    user = studio(tmp_path / "work.locate").loaded()
    propose(user, [], [])
    return user


@pytest.fixture
def video(studio, tmp_path):
    """Four seconds of two actors. The first is current."""
    user = studio(write_clip(tmp_path / "clip.mp4", 100)).loaded()
    user.session.edit(track_edits.replace, user.session.clip.id, [], [track_at(5), track_at(70)])
    user.press("Esc", "P")
    return user


@pytest.fixture(params=["take", "video"])
def user(request):
    return request.getfixturevalue(request.param)


def pair(user):
    return list(user.annotations.subjects)[:2]


def propose(user, first, second, **thresholds):
    spans = {
        s: [Span(*each) for each in own] for s, own in zip(pair(user), (first, second), strict=True)
    }
    user.stop_learning()
    user.session.project.store_proposals(
        ProposalSet(user.session.models.name, spans, thresholds=thresholds)
    )
    user.session.refresh()


def labels(user):
    """Of each of the two, from the disk."""
    project = user.session.project
    names = {action.id: action.name for action in project.classes()}
    return [
        [(names[a.class_id], round(a.start_s, 3), round(a.end_s, 3)) for a in project.labels_of(s)]
        for s in pair(user)
    ]


def shown(user):
    return [user.annotations.class_of(proposal).name for proposal in user.annotations.proposals]


def mark(user, start_s, end_s, *then):
    user.press("Home", *["Shift+Right"] * start_s, "I", *["Shift+Right"] * (end_s - start_s))
    user.press("Left", *then)


def test_each_has_a_lane_and_new_labels_go_to_the_current_one(user):
    mark(user, 0, 1, "O", "1")
    user.press("P")
    mark(user, 1, 2, "O", "2")
    assert labels(user) == [[("walk", 0, 1)], [("stand", 1, 2)]]
    lanes = [lane for lane in user.workspace.timeline.view.lanes.layout.lanes if lane.takes_labels]
    assert [len(lane.items) for lane in lanes[:2]] == [1, 1]
    user.drag(user.lanes, user.in_lane(0, 2.5), user.in_lane(0, 3.5))
    user.press("3")
    assert [name for name, *_ in labels(user)[0]] == ["walk", "turn"]


def test_enter_and_delete_go_through_one_subjects_proposals_and_then_the_next(user):
    propose(user, [("walk", 2, 3, 0.9), ("run", 3, 4, 0.9)], [("walk", 0, 1, 0.9)])
    user.press("Esc", "Home", "Tab", "Return", "Del", "Return")
    assert labels(user) == [[("walk", 2, 3)], [("walk", 0, 1)]]
    assert "No proposals left" in user.notice and not user.playback.playing


def test_delete_after_naming_a_span_takes_only_that_span(user):
    mark(user, 0, 1, "O", "1")
    mark(user, 2, 3, "O", "2", "Del", "Del")
    assert labels(user) == [[("walk", 0, 1)], []]


def test_a_digit_names_the_open_mark_and_not_the_last_label(user):
    mark(user, 0, 1, "O", "1")
    mark(user, 2, 3, "3")
    assert labels(user)[0] == [("walk", 0, 1), ("turn", 2, 3)]


def test_spans_marked_on_the_same_frame_meet(user):
    mark(user, 1, 2, "O", "1", "I", "Shift+Right", "O", "2")
    user.press("Home", "I", "Shift+Right", "O", "3")
    assert labels(user)[0] == [("turn", 0, 1), ("walk", 1, 2), ("stand", 2, 3)]


def test_merging_stays_within_a_subject(user):
    first, second = pair(user)
    for subject, start_s in ((first, 0), (second, 1), (first, 2)):
        user.session.edit(span_edits.add, subject, "walk", start_s, start_s + 1)
    wanted = [[("walk", 0, 3)], [("walk", 1, 2)]]
    user.press("Ctrl+A", "M")
    assert labels(user) == wanted
    user.press("Ctrl+Z")
    user.click(user.lanes, user.on_span(user.annotations.labels[0], 0.5))
    user.press("M")
    assert labels(user) == wanted
    user.press("Ctrl+A", "M")
    assert labels(user) == wanted and "of one person" in user.notice


def test_a_subject_can_be_named(user):
    when_modal(lambda dialog: (dialog.setTextValue("Ada"), dialog.accept()))
    user.press("F2")
    assert user.workspace.timeline.view.lanes.layout.lanes[0].title == "Ada"


def test_an_actor_keeps_their_name_when_another_is_deleted(video):
    video.press("Del")
    assert [actor.name for actor in video.annotations.actors] == ["Actor 2"]


def test_rejecting_a_tube_goes_on_to_the_next(video):
    clip = video.session.clip
    video.press("Del", "P", "Del")
    tubes = [track_at(x) for x in (0, 45, 90)]
    video.session.project.store_tubes(clip.id, scan(clip.path, clip.options)[0], "test", tubes)
    video.session.refresh()
    third = video.annotations.tubes[2]
    video.press("Tab", "Tab", "Del")
    assert video.selection.tracks == [third]


def test_lanes_that_do_not_fit_scroll_to_the_current_subject_and_the_ruler_still_scrubs(take):
    crowd = [(name, 1, 3, 0.9) for name in ("walk", "run", "turn", "kick")]
    propose(take, crowd, crowd)
    view = take.workspace.timeline.view
    take.press("P")
    take.idle()
    assert view.scroll.value() == view.scroll.maximum() > 0
    ruler = QPoint(take.at(2, 0).x(), 10)
    take.drag(take.lanes, ruler, ruler + QPoint(100, 0))
    assert take.playback.time_s > 2.2 and not take.selection.items and labels(take) == [[], []]


def test_the_viewer_follows_the_current_person(take):
    stage = take.workspace.stage
    first_x = stage.camera.subject[0]
    take.press("P")
    assert abs(stage.camera.subject[0] - first_x) == pytest.approx(2, abs=0.01)


def test_enter_on_an_unnamed_proposal_asks_for_its_class(user):
    propose(user, [(UNNAMED.name, 0, 1, 0.9), ("run", 2, 3, 0.9)], [])
    user.press("Esc", "Home", "Tab", "Return")
    assert labels(user) == [[], []]
    user.name_new_class("shrug")
    assert labels(user)[0] == [("shrug", 0, 1)]
    assert user.selection.spans == user.annotations.proposals and shown(user) == ["run"]


def test_each_class_has_its_threshold_and_the_slider_moves_them_all(take, studio):
    spans = [("walk", 0, 1, 0.4), ("kick", 1, 2, 0.15), ("run", 2, 3, 0.06)]
    propose(take, spans, [], walk=0.5, kick=0.1, run=0.6)
    assert shown(take) == ["kick"]
    take.press(*";" * 20)
    assert shown(take) == ["walk", "kick", "run"]

    when_modal(lambda dialog: (dialog.setIntValue(45), dialog.accept()))
    take.run("set the class's confidence")
    assert shown(take) == ["kick", "run"]
    take.close()
    assert shown(studio(take.session.project.path).loaded()) == ["kick", "run"]


@pytest.mark.parametrize("threshold", [0.05, 0.1, 0.25, 0.9])
def test_a_higher_slider_never_shows_more(threshold):
    moved = [Confidence(level / 100).moved(threshold) for level in range(5, 100)]
    assert moved == sorted(moved) and moved[20] == threshold


@pytest.mark.parametrize(
    ("answer", "done", "taught"),
    [("Cancel", False, False), ("Leave them", True, False), ("Reject them", True, True)],
)
@pytest.mark.parametrize("name", ["walk", UNNAMED.name])
def test_finishing_with_unreviewed_proposals_asks(take, name, answer, done, taught):
    propose(take, [(name, 0, 1, 0.9)], [])
    project, clip_id = take.session.project, take.session.clip.id
    take.press("Ctrl+Return")
    assert "1 proposal" in take.message(answer)
    assert (project.clip(clip_id).done, bool(project.reviewed_classes(clip_id))) == (done, taught)
    take.press("Ctrl+Z")
    assert not project.clip(clip_id).done and shown(take) == [name]


def test_unnamed_movements_left_among_labels_raise_no_question(take):
    propose(take, [("walk", 0, 1, 0.9), (UNNAMED.name, 2, 3, 0.9)], [])
    take.press("Shift+Return", "Ctrl+Return")
    assert take.session.clip.done and take.session.project.reviewed_classes(take.session.clip.id)


def test_done_clips_are_done_for_a_new_class_only_when_the_user_says_so(take):
    project, details = take.session.project, take.workspace.classes.details
    take.press("Ctrl+Return")
    assert not take.idle().workspace.classes.details.extend.isVisible()
    when_modal(lambda dialog: (dialog.setTextValue("shrug"), dialog.accept()))
    take.run("add a class")
    shrug = project.class_ids()["shrug"]
    assert not any(shrug in project.reviewed_classes(person) for person in pair(take))
    take.idle().click(details.extend)
    assert all(shrug in project.reviewed_classes(person) for person in pair(take))
    assert not take.idle().workspace.classes.details.extend.isVisible()


def test_a_description_is_kept_for_the_class_that_it_was_typed_for(take):
    panel = take.workspace.classes
    take.click(panel.details.description)
    take.type("on foot", then="S")
    take.click_row(panel.list, 1)
    assert [c.description for c in take.session.project.classes()[:2]] == ["on foots", ""]
    assert panel.details.description.text() == ""
    take.click_row(panel.list, 0)
    take.press("Ctrl+Z")
    assert panel.details.description.text() == ""
