from dataclasses import replace

import pytest

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.project import span_edits, track_edits
from locate_core.project.exchange import exporting
from tests.project.studio import bring, project_of, propose_tubes, read_all, said, walker
from tests.video.clips import write_clip

VIDEO = 3


def actions(project, clip_id=VIDEO):
    return [
        [(s.label, s.start_s, s.end_s) for s in a.track.actions] for a in project.actors(clip_id)
    ]


@pytest.fixture
def pair(project):
    """One walks and one runs, for the first two seconds."""
    tracks = [
        replace(walker(x).thinned(), actions=(Span(name, 0, 2),))
        for x, name in ((0, "walk"), (60, "run"))
    ]
    track_edits.replace(project, VIDEO, [], tracks)
    return project.actors(VIDEO)


def test_an_accepted_tube_is_a_person_s_and_has_few_keyframes(project):
    best, _ = propose_tubes(project, VIDEO, walker(0, score=0.4), walker(60, score=0.8))
    track_edits.accept(project, [best])
    (actor,) = project.actors(VIDEO)
    assert (actor.track, actor.author, actor.origin_model) == (best.track, "ana", "t1")
    assert len(actor.track.keyframes) == 3
    assert not project.clip(VIDEO).needs_proposals("t1")


def test_proposing_again_revives_nothing_and_leaves_actors_be(project):
    first, second, _ = propose_tubes(project, VIDEO, walker(0), walker(30), walker(60))
    track_edits.accept(project, [first])
    track_edits.remove(project, [second])
    actors = project.actors(VIDEO)
    again = propose_tubes(project, VIDEO, walker(1), walker(31), walker(61), walker(31, 60, 90))
    assert [tube.track.box_at(tube.track.keyframes[0].frame)[0] for tube in again] == [61, 61]
    assert project.actors(VIDEO) == actors


def test_tubes_go_only_when_the_video_holds_something_else(project, folder):
    propose_tubes(project, VIDEO, walker(0))
    (folder / "v.mp4").touch()
    assert (read_all(project), len(project.tubes(VIDEO))) == (["v"], 1)
    write_clip(folder / "v.mp4", 60)
    assert (read_all(project), project.tubes(VIDEO)) == (["v"], [])


def test_moving_a_box_leaves_the_labels_alone(project, pair):
    moved = pair[0].track.with_box(5, (1, 1, 9, 9))
    edit = track_edits.replace(project, VIDEO, pair[:1], [moved])
    assert (edit.tables(), project.actors(VIDEO)[0].track) == ({"tracks"}, moved)


def test_actions_follow_a_split_a_swap_and_a_merge(project, pair):
    track_edits.replace(project, VIDEO, pair, pair[0].track.swapped(pair[1].track, 25, 1.0))
    assert actions(project) == [[("walk", 0, 1), ("run", 1, 2)], [("run", 0, 1), ("walk", 1, 2)]]
    first, ids = project.actors(VIDEO)[0], {label.id for label in project.labels(VIDEO)}
    track_edits.replace(project, VIDEO, [first], first.track.split(25, 1.0))
    assert actions(project) == [[("walk", 0, 1)], [("run", 0, 1), ("walk", 1, 2)], [("run", 1, 2)]]
    assert {label.id for label in project.labels(VIDEO)} == ids
    first, _, last = project.actors(VIDEO)
    track_edits.replace(project, VIDEO, [first, last], [first.track.merged(last.track)])
    assert actions(project) == [[("walk", 0, 1), ("run", 1, 2)], [("run", 0, 1), ("walk", 1, 2)]]


def test_a_track_s_labels_go_with_it(project, pair):
    span_edits.add(project, VIDEO, "dance", 0, 4)
    track_edits.remove(project, pair[:1])
    track_edits.replace(project, VIDEO, pair[1:], [Track()])
    assert (project.actors(VIDEO), said(project, VIDEO)) == ([], [("dance", 0, 4)])


def test_naming_a_group_accepts_its_tubes_and_can_be_done_over(project):
    track_edits.label(
        project, propose_tubes(project, VIDEO, walker(0), walker(60, 25, 100)), "wave"
    )
    track_edits.label(project, project.actors(VIDEO), "greet")
    assert actions(project) == [[("greet", 0, 2)], [("greet", 1, 4)]]


def test_a_stale_actor_cannot_wipe_a_newer_label(project, pair):
    track_edits.label(project, pair[:1], "turn")
    with pytest.raises(InputError, match="someone else"):
        track_edits.replace(project, VIDEO, pair[:1], [pair[0].track.with_absence(3)])


def test_only_a_video_has_tracks(project):
    with pytest.raises(InputError, match="Only a video"):
        track_edits.replace(project, 1, [], [walker(0)])


@pytest.mark.parametrize("name", ["v.xml", "v.txt"])
def test_cvat_and_mot_round_trip(project, pair, folder, tmp_path, name):
    result = exporting.export(project, tmp_path / name)
    assert any("actions" in note for note in result.notes) == name.endswith("txt")
    assert not bring(project, result.path)[1].changes
    write_clip(folder / "w.mp4", 10)
    with project_of(tmp_path / "q.locate", folder, read=False) as other:
        bring(other, result.path)
        for copy, actor in zip(other.actors(VIDEO), pair, strict=True):
            assert copy.track.boxes(100).keys() == actor.track.boxes(100).keys()
            assert copy.track.box_at(33) == pytest.approx(actor.track.box_at(33), abs=0.01)
        assert actions(other) == (actions(project) if name.endswith("xml") else [[], []])
        assert not bring(other, result.path)[1].changes
        with pytest.raises(InputError, match="which video"):
            bring(
                other,
                result.path.rename(result.path.with_stem("x"))
                if "txt" in name
                else _nameless(result.path),
            )


def _nameless(path):
    other = path.with_stem("x")
    other.write_text(path.read_text().replace("v.mp4", "task 7"))
    return other


@pytest.mark.parametrize("name", ["coco", "ava", "tubes"])
def test_formats_of_many_videos_name_the_clip(project, pair, tmp_path, name):
    span_edits.add(project, VIDEO, "dance", 0, 4)
    result = exporting.export(project, tmp_path / "out", name)
    assert result.summary == "2 tracks of 1 video"
    assert "1 label on no track" in result.notes[0]
    assert ("v,0001," if name == "ava" else "v.mp4") in result.path.read_text()
