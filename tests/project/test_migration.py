"""Opening projects of format 1.

`team.locate` was written by release 737f6f9's own code, and has rows in every table of that format
and a search index. Clips 1 and 5 were the two people of `duet.bvh`, and clip 4 had been removed.
"""

import os
import shutil
import signal
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.motion.library import find_takes
from locate_core.project import backups, clip_edits, span_edits, training_set
from locate_core.project.exchange import exporting
from locate_core.project.project import Project
from locate_core.project.store import opening
from locate_core.project.store.database import DamagedError
from tests.project.studio import bring, in_child, posix, project_of, read_all, said, tamper, work

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.fixture
def old(tmp_path):
    shutil.copytree(FIXTURE / "media", tmp_path / "media")
    return shutil.copyfile(FIXTURE / "team.locate", tmp_path / "team.locate")


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return [*connection.iterdump(), *connection.execute("PRAGMA user_version")]


def check_whole(project):
    names = {action.id: action.name for action in project.classes()}

    def labels(subject):
        return [(names[a.class_id], a.start_s, a.end_s) for a in project.labels_of(subject.id)]

    assert [(clip.id, clip.key, clip.state, clip.note) for clip in project.clips()] == [
        (1, "duet", "in review", "from the left\nPerson 2: occluded"),
        (2, "a", "done", ""),
        (3, "v", "in review", ""),
    ]
    first, second = project.subjects(1)
    assert labels(first) == [("punch", 0, 1.25)]
    assert labels(second) == [("stroll", 0, 1), ("dodge", 0.5, 1.5)]
    assert [v.outcome for v in project.verdicts_of(second.id)] == ["accepted", "rejected"]
    assert project.reviews() == {second.id: set(names), 2: set(names)}
    assert [(m.clip_id, m.subject_id) for m in project.moments(1)] == [(1, second.id), (2, 2)]
    scene, ana, bo = project.subjects(3)[:3]
    assert [(a.name, a.author, labels(a)) for a in (ana, bo)] == [
        ("Actor 1", "ana", [("run", 0, 2)]),
        ("Actor 2", "bo", [("run", 0, 2)]),
    ]
    assert (labels(scene), bo.track.box_at(0)) == ([("dance", 0, 4)], (30, 10, 50, 60))
    assert training_set.settled_subsets(project) == {
        "duet": "training",
        "duet (person 2)": "validation",
    }
    assert project.label_set("ana").clips["duet (person 2)"].labelled_s == float("inf")
    assert (project.label_set().terms, project.mappings()[0].up) == (["Research only"], "z")
    assert project.class_ids()["walk"] == project.class_ids()["stroll"]


def test_it_is_backed_up_and_migrated_whole(old):
    before = dump(old)
    with Project(old) as project:
        check_whole(project)
        assert [(p.subject_id, p.score, p.threshold) for p in project.proposals(1)] == [
            (project.people(1)[1].id, 0.2, 0.4)
        ]
        assert [tube.track.score for tube in project.tubes(3)] == [0.6]
        assert project.setting("clip") == 1
        assert not project.database.query("SELECT 1 FROM sqlite_master WHERE name GLOB 'index_*'")
        migrated = work(project)
    (backup,) = backups.listed(old)
    assert dump(backup.path) == before
    with Project(old) as project:
        assert (work(project), backups.listed(old)) == (migrated, [backup])
        assert clip_edits.add(project, find_takes([old.parent / "media" / "b.npz"]))[0] > 5


def test_a_rate_that_format_1_ignored_does_not_start_to_count(old):
    with Project(old) as project:
        read_all(project)
        assert (project.clip(2).fps, project.clip(2).changed) == (10, False)


def test_labels_imported_before_can_be_replaced_by_a_later_file(old):
    (fixed := old.with_name("labels_fixed.csv")).write_text("clip,label,start,end\na,kick,1.5,3")
    with Project(old) as project:
        bring(project, fixed)
        assert said(project, 2) == [("kick", 1.5, 3)]


@pytest.mark.parametrize(
    ("script", "keys"),
    [
        ("UPDATE clips SET up = 'z' WHERE id = 5", ["duet", "duet (person 2) (person 2)"]),
        (
            "DELETE FROM labels WHERE clip_id = 1\nDELETE FROM clips WHERE id = 1",
            ["duet (person 2)"],
        ),
    ],
)
def test_a_second_person_who_cannot_join_the_first_keeps_their_work(old, script, keys):
    tamper(old, *script.splitlines())
    with Project(old) as project:
        entries = {k: v for k, v in project.label_set().clips.items() if k.startswith("duet")}
        assert list(entries) == keys
        assert entries[keys[-1]].spans == [Span("stroll", 0, 1), Span("dodge", 0.5, 1.5)]
        assert project.keyed_subjects()[keys[-1]][1].index == 1


def test_the_backup_from_before_is_kept_for_good_and_can_be_restored(old):
    with Project(old) as project:
        (original,) = backups.listed(old)
        for number in range(12):
            span_edits.add(project, 1, "run", number, number + 1)
            backups.back_up(old)
        before, edit = work(project), backups.restore(project, original)
        check_whole(project)
        project.database.replay(edit.inverse())
        assert work(project) == before
    assert original in backups.listed(old)


def test_a_backup_whose_subjects_migrate_to_other_ids_is_restored(old):
    earlier = backups.Backup(shutil.copy(old, old.with_stem("earlier")), None, 0)
    tamper(old, "UPDATE sqlite_sequence SET seq = 6 WHERE name = 'clips'")
    with Project(old) as project:
        backups.restore(project, earlier)
        check_whole(project)
    Project(old).close()


def test_reading_it_or_its_backup_or_merging_it_changes_neither(old, tmp_path):
    before = old.read_bytes()
    with Project(old, read_only=True) as project:
        check_whole(project)
    with project_of(tmp_path / "new" / "p.locate", tmp_path / "media") as project:
        bring(project, old)
        assert project.label_set().clips["duet (person 2)"].spans[1] == Span("dodge", 0.5, 1.5)
    assert old.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["media", "new", "team.locate"]
    Project(old).close()
    (backup,) = backups.listed(old)
    before = backup.path.read_bytes()
    with Project(backup.path) as project:
        assert exporting.export(project, tmp_path / "out.csv").summary.startswith("7 labels")
        with pytest.raises(InputError, match="read-only"):
            span_edits.add(project, 1, "run", 0, 1)
    assert (backup.path.read_bytes(), list(backup.path.parent.iterdir())) == (before, [backup.path])


def open_without_rights(path):
    if not os.getuid():
        os.setuid(65534)  # Permissions do not bind root.
    with Project(path) as project:
        check_whole(project)


@posix
@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o777), (0o666, 0o555)])
def test_one_that_cannot_be_written_opens_unchanged(old, file_mode, folder_mode):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to others
        path = Path(shutil.copy(old, folder))
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)
        assert in_child(open_without_rights, path).wait() == 0
        assert (path.read_bytes(), list(path.parent.iterdir())) == (old.read_bytes(), [path])


def die_at_statement(path, number):
    connect, counter = opening._connect, count()

    def fatal(*arguments):
        connection = connect(*arguments)
        connection.set_trace_callback(
            lambda _: next(counter) == number and os.kill(os.getpid(), signal.SIGKILL)
        )
        return connection

    opening._connect = fatal
    Project(path).close()


def kill_throughout(path):
    whole, outcomes = path.read_bytes(), []
    for number in count(0, 7):
        (copy := path.with_stem(f"killed {number}")).write_bytes(whole)
        if not (child := os.fork()):
            try:
                die_at_statement(copy, number)
            finally:
                os._exit(0)
        if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
            break
        outcomes.append(copy.read_bytes() == whole)
        assert outcomes[-1] or backups.listed(copy)
        with Project(copy) as project:
            check_whole(project)
    assert outcomes.count(True) > 20


@posix
def test_a_kill_at_any_step_leaves_the_old_file_or_the_new(old):
    assert in_child(kill_throughout, old).wait() == 0


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE verdicts",
        "UPDATE labels SET class_id = 999",
        "UPDATE labels SET clip_id = 999",
        "UPDATE labels SET track_id = 999 WHERE track_id",
        "CREATE TRIGGER t AFTER INSERT ON labels BEGIN DELETE FROM labels; END",
    ],
)
def test_a_damaged_one_is_refused_untouched(old, damage):
    tamper(old, damage)
    before = old.read_bytes()
    with pytest.raises(DamagedError, match=r"team\.locate"):
        Project(old)
    assert (old.read_bytes(), backups.listed(old)) == (before, [])


def test_an_added_index_is_no_damage_in_either_format(old):
    for _ in range(2):
        tamper(old, "CREATE INDEX labels_by_author ON labels (author)")
        with Project(old) as project:
            check_whole(project)


def test_several_at_once_can_migrate_or_create_one_project(old):
    for round_number in range(10):
        copy, new = (old.with_stem(f"{age} {round_number}") for age in ("old", "new"))
        shutil.copy(old, copy)
        with ThreadPoolExecutor(4) as pool:
            for file in (copy, new):
                list(pool.map(lambda each: Project(each, create=True).close(), [file] * 4))
        assert len(backups.listed(copy)) == 1
