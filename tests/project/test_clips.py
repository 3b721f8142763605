import os
import shutil
import sys

import numpy as np
import pytest

from locate_core.body.skeleton import PARENTS, Joint, rest_joints
from locate_core.labels.span import Span
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind, find_takes
from locate_core.motion.rigs.mapping import KEY_JOINTS, RigMapping
from locate_core.project import clip_edits, relinking, review_progress, span_edits
from locate_core.project.project import Project
from locate_core.project.records import ProposalSet, State
from locate_core.scan import Fault, scan
from tests.project.studio import project_of, propose, read_all, said, take, work
from tests.synthetic import acted
from tests.video.clips import write_images


def write_bvh(path, prefix):
    def node(joint):
        offset = rest_joints()[joint] - (rest_joints()[PARENTS[joint]] if joint else 0)
        below = "".join(node(child) for child in range(1, 22) if PARENTS[child] == joint)
        return (
            f"{'JOINT' if joint else 'ROOT'} {prefix}{Joint(joint).name.lower()}\n{{\n"
            f"OFFSET {' '.join(map(str, offset))}\nCHANNELS 3 Zrotation Xrotation Yrotation\n{below}}}\n"
        )

    frames = f"{'0 ' * 66}\n" * 30
    path.write_text(f"HIERARCHY\n{node(0)}MOTION\nFrames: 30\nFrame Time: 0.033333\n{frames}")
    return path


def test_videos_are_found_only_on_request(folder):
    write_images(folder / "stills.v2")
    assert [found.key for found in find_takes([folder])] == ["a", "b"]
    assert [(found.key, found.kind) for found in find_takes([folder], videos=True)] == [
        ("a", Kind.MOTION),
        ("b", Kind.MOTION),
        ("v", Kind.VIDEO),
        ("stills.v2", Kind.VIDEO),
    ]


def test_a_clip_tells_what_reading_it_gave(project):
    a, _, video = project.clips()
    assert (a.kind, a.frames, a.fps, a.duration_s, a.size) == (Kind.MOTION, 120, 30, 4, None)
    assert (video.kind, video.frames, video.size) == (Kind.VIDEO, 100, (128, 96))
    assert project.clock(video.id).time_s(25) == pytest.approx(1)


def test_states_follow_the_work_and_the_marks(project):
    def states():
        return [clip.state for clip in project.clips()]

    span_edits.remove(project, propose(project, 1)[:1])
    assert states() == [State.IN_REVIEW, State.NEW, State.NEW]
    clip_edits.set_state(project, [1, 2], State.DONE)
    clip_edits.set_state(project, [3], State.FLAGGED)
    clip_edits.set_note(project, 3, "'; -- <b>blurred</b>")
    assert states() == [State.DONE, State.DONE, State.FLAGGED]
    assert project.clip(3).note == "'; -- <b>blurred</b>"
    clip_edits.set_state(project, [1, 2, 3], State.NEW)
    assert states() == [State.IN_REVIEW, State.NEW, State.NEW]


def test_the_queue_s_figures_come_with_each_scan(project):
    propose(project, 1, [Span("walk", 0, 1, 0.5), Span("walk", 2, 3, 0.9), Span("Roll", 0, 1, 0.1)])
    clip = project.clip(1)
    assert review_progress.review_priorities(project) == {
        1: pytest.approx((0.25 + 0.09 + 0.09) / 2.5)
    }
    assert not clip.needs_proposals("m1")
    assert clip.needs_proposals("m2")


def test_each_fault_has_its_kind(tmp_path):
    np.savez(tmp_path / "rateless.npz", joints=acted(0)[0].joints)
    (tmp_path / "broken.bvh").write_text("HIERARCHY")
    (tmp_path / "stick.bvh").write_text(
        "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n0\n"
    )
    with project_of(tmp_path / "p.locate", tmp_path, tmp_path / "gone.npz") as project:
        assert {clip.key: clip.fault for clip in project.clips()} == {
            "broken": Fault.UNREADABLE,
            "rateless": Fault.NEEDS_RATE,
            "stick": Fault.NEEDS_MAPPING,
            "gone": Fault.MISSING,
        }
        assert read_all(project) == []
        assert project.clips()[2].rig


def test_a_new_rate_keeps_labels_on_their_frames(tmp_path):
    np.savez(tmp_path / "a.npz", joints=acted(0)[0].joints)
    take(tmp_path / "b.npz", fps=30)
    with project_of(tmp_path / "p.locate", tmp_path) as project:
        clip_edits.set_options(project, {1: ReadOptions(fps=30)})
        read_all(project)
        assert [clip.lacks_rate for clip in project.clips()] == [True, False]
        for clip_id in (1, 2):
            span_edits.add(project, clip_id, "walk", 1, 2)
        clip_edits.set_options(project, dict.fromkeys([1, 2], ReadOptions(fps=60)))
        assert [clip.options.fps for clip in project.clips()] == [60, 60]
        assert said(project, 1) == said(project, 2) == [("walk", 0.5, 1)]
        clip_edits.set_options(project, {2: ReadOptions()})
        assert said(project, 2) == [("walk", 1, 2)]


def test_a_mapping_has_only_its_rig_s_clips_read_again(tmp_path):
    for name, prefix in (("a", "x_"), ("b", "x_"), ("c", "y_k_")):
        write_bvh(tmp_path / f"{name}.bvh", prefix)
    text = (tmp_path / "c.bvh").read_text()
    (tmp_path / "c.bvh").write_text(text.replace("spine", "back"))
    with project_of(tmp_path / "p.locate", tmp_path) as project:
        rig = project.clip(1).rig
        assert rig == project.clip(2).rig != project.clip(3).rig
        mapping = RigMapping(rig, tuple(f"x_{joint.name.lower()}" for joint in KEY_JOINTS), "y")
        edit = clip_edits.save_mapping(project, mapping)
        assert project.clip(2).options.mappings == (mapping,)
        assert read_all(project) == ["a", "b"]
        assert read_all(project) == []
        project.database.replay(edit.inverse())
        assert read_all(project) == ["a", "b"]


def test_undoing_a_removal_brings_the_proposals_back_too(project):
    span_edits.accept(project, propose(project, 1)[:1])
    before = work(project), project.clips(), project.proposals(1)
    edit = clip_edits.remove(project, [1])
    assert project.clip(1) is None
    project.database.replay(edit.inverse())
    assert (work(project), project.clips(), project.proposals(1)) == before


def test_two_files_of_one_name_never_share_labels(project, tmp_path):
    (other,) = clip_edits.add(project, find_takes([take(tmp_path / "other" / "a.npz", 7)]))
    span_edits.add(project, other, "kick", 0, 1)
    assert project.clip(other).key != project.clip(1).key
    assert said(project, 1) == []
    assert list(project.label_set().clips) == [project.clip(other).key]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_a_name_that_is_not_unicode_opens(tmp_path):
    path = take(tmp_path / os.fsdecode(b"caf\xe9.npz"))
    with project_of(tmp_path / "p.locate", tmp_path) as project:
        assert (project.clip(1).path, project.clip(1).frames) == (path, 120)


@pytest.mark.parametrize("place", ["p.locate", "projects/p.locate"])
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_project_that_moves_with_its_media_just_opens(folder, tmp_path, place, move):
    project_of(folder.parent / place, folder).close()
    move(folder.parent, tmp_path / "far" / "away")
    with Project(tmp_path / "far" / "away" / place) as project:
        assert project.clip(1).path == tmp_path / "far" / "away" / "media" / "a.npz"
        assert not relinking.missing(project)
        assert clip_edits.add(project, find_takes([project.clip(1).path])) == [1]


def test_a_project_that_moves_alone_keeps_its_media(folder, tmp_path):
    project_of(folder.parent / "p.locate", folder).close()
    with Project(shutil.move(folder.parent / "p.locate", tmp_path / "p.locate")) as project:
        assert project.clip(1).path == folder / "a.npz"


def test_moved_and_renamed_media_is_found_by_content(project, folder, tmp_path):
    (stills,) = clip_edits.add(project, find_takes([write_images(folder / "s")], videos=True))
    clip_edits.set_options(project, {stills: ReadOptions(fps=10)})
    read_all(project)
    span_edits.add(project, 1, "walk", 0, 1)
    new = shutil.move(folder, tmp_path / "new")
    for old, name in (("a.npz", "x"), ("b.npz", "a.npz"), ("x", "b.npz"), ("s", "t")):
        (new / old).rename(new / name)
    read_all(project)
    assert {clip.fault for clip in project.clips()} == {Fault.MISSING}
    clip_edits.add(project, find_takes([new]))  # as a user who opens the folder first would
    found = relinking.search(project, tmp_path)
    assert found == {1: new / "b.npz", 2: new / "a.npz", 3: new / "v.mp4", stills: new / "t"}
    clip_edits.relink(project, found)
    read_all(project)
    assert [(clip.fault, clip.changed) for clip in project.clips()] == [(None, False)] * 4
    assert said(project, 1) == [("walk", 0, 1)]


def test_copies_and_unread_files_are_told_apart_by_their_folders(tmp_path):
    for name in ("x", "y"):
        take(tmp_path / "old" / name / "a.npz")
    for read in (True, False):
        with project_of(tmp_path / f"{read}.locate", tmp_path / "old", read=read) as project:
            new = (tmp_path / "old").rename(tmp_path / "new")
            assert relinking.search(project, new) == {1: new / "x/a.npz", 2: new / "y/a.npz"}
            new.rename(tmp_path / "old")


def test_media_that_changed_under_its_labels_is_flagged_until_accepted(project, folder):
    span_edits.add(project, 1, "walk", 0, 1)
    os.utime(folder / "a.npz", (1, 1))
    assert read_all(project) == ["a"]
    assert not project.clip(1).changed
    take(folder / "a.npz", 8)
    take(folder / "b.npz", 9)
    read_all(project)
    assert [clip.changed for clip in project.clips()] == [True, False, False]
    edit = clip_edits.accept_change(project, [1])
    assert not project.clip(1).changed
    project.database.replay(edit.inverse())
    assert project.clip(1).changed


def test_a_scan_of_a_clip_that_was_removed_is_dropped(project):
    found = scan(project.clip(1).path, ReadOptions())[0]
    clip_edits.remove(project, [1])
    project.store_scans({1: found})
    project.store_proposals(ProposalSet("m", {1: [Span("a", 0, 1)]}))
    assert project.proposals(1) == []
