import numpy as np
import pytest

from locate_core.locate.text_model import text_model
from locate_core.motion.motion import Motion
from locate_core.motion.signature import recordings, signature
from locate_core.project import clip_edits
from locate_core.search import store
from locate_core.search.library import Library
from locate_core.search.query import Filters
from locate_core.workflows.propose import catch_up
from locate_core.workflows.search import index_missing
from tests.search.takes import (
    add_pair,
    add_takes,
    clip_ids,
    clips_of,
    make_project,
    middle,
    sure,
    turned,
)


def due(project):
    return [clip.key for clip in store.unindexed(project, text_model("default"))]


def test_only_new_and_changed_files_are_redone(project, take):
    assert due(project) == []
    add_takes(project, {"stage/one": take.cut(11, 17), "new": take.cut(0, 3)})
    assert due(project) == ["stage/one", "new"]
    index_missing(project)
    assert due(project) == []


def test_a_refresh_reads_only_what_changed_and_equals_a_fresh_load(project, take, monkeypatch):
    before = Library(project)
    add_takes(project, {"stage/one": take.cut(11, 17)})
    clip_edits.remove(project, [clip_ids(project)["gym/two"]])
    index_missing(project)
    fresh, read, entries = Library(project), [], store.entries
    monkeypatch.setattr(
        store, "entries", lambda p, wanted: read.extend(wanted) or entries(p, wanted)
    )
    after = Library(project, before)
    assert len(read) == 1
    assert clips_of(after.search("jump")) == {"stage/whole", "stage/one"}
    assert [(h.clip, h.start_s) for h in sure(after.search("jump"))] == [
        (h.clip, h.start_s) for h in sure(fresh.search("jump"))
    ]
    assert clips_of(before.search("jump")) == {"stage/whole", "gym/two"}


def test_undoing_a_removal_brings_the_take_back(project):
    edit = clip_edits.remove(project, [clip_ids(project)["gym/two"]])
    without = Library(project)
    project.database.replay(edit.inverse())
    assert (len(without), len(Library(project, without)), due(project)) == (3, 4, [])


def test_a_take_on_an_unplugged_drive_can_still_be_found(project):
    project.clips()[0].path.unlink()
    assert (due(project), len(Library(project))) == ([], 4)
    catch_up(project, [clip.id for clip in project.clips()], "cpu")
    assert project.clips()[0].error and len(Library(project)) == 4


def test_a_damaged_row_is_made_again(project):
    project.database.query("UPDATE index_subjects SET cells = x'00' WHERE clip_id = 1")
    assert (len(due(project)), len(Library(project))) == (1, 3)


def test_an_empty_project_says_that_nothing_is_indexed(tmp_path):
    with make_project(tmp_path, {}) as project:
        library = Library(project)
    assert (library.search("walk").note, library.copies()) == ("No take has been indexed yet.", [])


@pytest.mark.parametrize("frames", [1, 7, 9, 33])
def test_the_shortest_takes_can_be_indexed_and_asked_about(tmp_path, take, frames):
    with make_project(tmp_path, {"short": Motion(take.joints[:frames], 30)}) as project:
        index_missing(project)
        library = Library(project)
        assert (due(project), len(library)) == ([], 1)
    for query in ("stand", "a person stands still", "turn 90", "short@0"):
        assert all(hit.end_s <= frames / 30 for hit in library.search(query).hits)
    assert all(hit.start_s > 0 for hit in library.search(f"short@0-{frames / 30}").hits)


def test_times_hold_across_the_windows_and_cuts_of_a_long_take(tmp_path, take):
    long = Motion(np.concatenate([take.cut(fps=50).joints] * 6), 50)
    with make_project(tmp_path, {"long": long}) as project:
        index_missing(project)
        hits = sure(Library(project).search("sit", 20, Filters(min_duration_s=2)))
    assert sorted(map(middle, hits)) == pytest.approx(25.5 + 30 * np.arange(6), abs=1.2)


def test_each_person_of_a_take_is_found_under_their_own_name(tmp_path, take):
    walker, jumper = take.cut(0, 5.5, 30), take.cut(11.5, 17, 30)
    with make_project(tmp_path, {}) as project:
        add_pair(project, "duet", walker, jumper)
        index_missing(project)
        library, (_, second) = Library(project), project.people(clip_ids(project)["duet"])
    assert (len(library), clips_of(library.search("walk"))) == (1, {"duet"})
    hit = library.search("jump").hits[0]
    assert (hit.clip, hit.subject_id) == ("duet (person 2)", second.id)
    assert library.search("duet (person 2)@1-3").reading.startswith("like duet (person 2)")


def test_a_recording_is_known_on_another_rig_and_at_another_rate(take):
    t_posed = Motion(np.r_[take.joints[:1] * 0, take.joints[1:]], take.fps)
    others = [turned(take.cut(fps=24)), Motion(take.joints * 0.7, take.fps), t_posed]
    others.append(Motion(np.roll(take.joints, 15, 0), take.fps))
    assert recordings([signature(motion) for motion in (take, *others)]) == [0, 0, 0, 0, 4]
