import os
import random
import shutil
import signal
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from locate_core.errors import InputError
from locate_core.files import replacing
from locate_core.labels.span import Span
from locate_core.project import backups, clip_edits, review_progress, span_edits, training_set
from locate_core.project.exchange import exporting
from locate_core.project.project import Project
from locate_core.project.records import Moment, State
from locate_core.project.store import backup_folder, schema
from locate_core.project.store.database import DamagedError
from tests.project.studio import (
    in_child,
    posix,
    project_of,
    propose,
    propose_tubes,
    said,
    tamper,
    walker,
    work,
)


def edit_until_killed(path, pipe):
    with Project(path) as project:
        for number in count(project.revision()):
            moments = [Moment(clip_id, number, number + 1) for clip_id in (1, 2, 3)]
            span_edits.label_moments(project, moments, "walk")
            os.write(pipe, b"%d " % number)


def kill_often(path):
    chance, shown, torn = random.Random(0), set(), 0
    for _ in range(200):
        reader, writer = os.pipe()
        if not (child := os.fork()):
            try:
                edit_until_killed(path, writer)
            finally:
                os._exit(1)
        os.close(writer)
        with os.fdopen(reader, "rb") as stream:
            assert stream.peek(1)
            time.sleep(chance.uniform(0, 0.004))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            shown |= set(map(int, stream.read().split()))
        logged = Path(f"{path}-wal").stat().st_size
        with Project(path) as project:
            kept = dict(
                map(
                    tuple, project.database.query("SELECT start_s, count(*) FROM labels GROUP BY 1")
                )
            )
        torn += bool(logged and kept.keys() - shown)  # It was killed after its commit began.
        assert shown <= kept.keys()
        assert set(kept.values()) == {3}  # No edit is there in part.
    assert torn > 10, "too few kills landed within a write to show anything"


@posix
def test_200_kills_lose_no_edit_that_was_shown(project):
    assert in_child(kill_often, project.path).wait() == 0


def fill_disk(path):
    import resource

    out = path.with_name("out.json")
    with Project(path) as project:
        span_edits.label_moments(project, [Moment(1, n, n + 1) for n in range(100)], "walk")
        out.write_text("earlier")
        before = work(project)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
        with pytest.raises(InputError, match="full, so the change was not made"):
            span_edits.add(project, 1, "run", 0, 1)
        for write in (
            lambda: exporting.export(project, out, overwrite=True),
            lambda: backups.back_up(path),
        ):
            with pytest.raises(InputError, match="too large"):
                write()
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert (work(project), out.read_text(), backups.listed(path)) == (before, "earlier", [])
        assert not list(path.parent.rglob("*.partial"))
        assert span_edits.add(project, 1, "run", 0, 1).changes


@posix
def test_a_disk_that_takes_no_more_is_told_at_once_and_harms_nothing(project):
    assert in_child(fill_disk, project.path).wait() == 0


def test_a_disk_that_fills_within_an_edit_leaves_none_of_it(project):
    span_edits.add(project, 1, "walk", 0, 1)
    project.database.query("PRAGMA max_page_count = 1")
    with pytest.raises(InputError, match="disk is full"):
        span_edits.label_moments(project, [Moment(1, n, n + 1) for n in range(5000)], "run")
    assert said(project, 1) == [("walk", 0, 1)]


def edit_in_read_only_folder(path):
    if not os.getuid():
        os.setuid(65534)  # Permissions do not bind root.
    with Project(path) as project:
        with pytest.raises(InputError, match=r"read-only|permissions"):
            span_edits.add(project, 1, "run", 0, 1)
        assert said(project, 1) == [("walk", 0, 1)]


@posix
@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_folder_opens_and_says_why_it_takes_no_edit(project, file_mode):
    span_edits.add(project, 1, "walk", 0, 1)
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to others
        path = Path(shutil.copy(project.path, folder))
        path.chmod(file_mode)
        path.parent.chmod(0o555)
        assert in_child(edit_in_read_only_folder, path).wait() == 0


def test_a_file_is_replaced_only_once_the_new_one_is_whole(tmp_path):
    (path := tmp_path / "out").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), replacing(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def add_many(path):
    with Project(path) as project:
        for number in range(60):
            span_edits.add(project, 1, f"class {number}", number, number + 1)


def test_two_processes_and_a_thread_lose_none_of_each_other_s_edits(project):
    assert not project.changed_elsewhere()
    child = in_child(add_many, project.path)
    while not project.changed_elsewhere() and child.poll() is None:
        time.sleep(0.001)
    with ThreadPoolExecutor(1) as pool:
        thread = pool.submit(add_many, project.path)
        edits = [span_edits.add(project, 2, "walk", number, number + 1) for number in range(60)]
        thread.result()
    assert child.wait() == 0
    project.changed_elsewhere()
    project.database.replay(edits[0].inverse())
    assert not project.changed_elsewhere()
    assert (len(project.labels(1)), len(project.labels(2)), len(project.classes())) == (120, 59, 80)


def test_a_stale_window_cannot_overwrite_or_double_newer_work(project):
    proposals, edit = propose(project, 1), span_edits.add(project, 2, "walk", 0, 1)
    (stale,) = project.labels(2)
    noted = clip_edits.set_note(project, 2, "mine")
    with Project(project.path) as other:
        span_edits.retime(other, {stale: (0, 2)})
        span_edits.accept(other, proposals[:1])
        clip_edits.set_state(other, [2], State.FLAGGED)
    for attempt in (
        lambda: project.database.replay(edit.inverse()),
        lambda: span_edits.retime(project, {stale: (0.5, 1)}),
        lambda: span_edits.remove(project, [stale]),
        lambda: span_edits.relabel(project, proposals[:1], "run"),
    ):
        with pytest.raises(InputError, match="someone else"):
            attempt()
    span_edits.accept(project, proposals)
    project.database.replay(noted.inverse())
    assert (len(project.labels(1)), said(project, 2)) == (3, [("walk", 0, 2)])
    assert (project.clip(2).note, project.clip(2).state) == ("", State.FLAGGED)


def test_backups_roll_and_hold_only_people_s_work(project):
    project.database.query("CREATE TABLE index_takes (clip_id, cells)")
    propose(project, 1)
    first = backups.back_up(project.path)
    assert backups.back_up(project.path) == first
    old = first.path.rename(first.path.with_name(f"2001{first.path.name[4:]}"))
    for number in range(13):
        span_edits.add(project, 1, "walk", number, number + 1)
        with ThreadPoolExecutor(1) as pool:
            newest = pool.submit(backups.back_up, project.path).result()
    kept = backups.listed(project.path)
    assert (len(kept), kept[0], kept[-1].path) == (backup_folder.KEEP_LATEST + 1, newest, old)
    with Project(newest.path, read_only=True) as copy:
        assert (work(copy), copy.proposals(1)) == (work(project), [])
        assert copy.clip(1).path == project.clip(1).path
        assert not copy.database.query("SELECT 1 FROM sqlite_master WHERE name = 'index_takes'")


def test_restoring_keeps_the_present_as_a_backup_and_as_an_undo_step(project):
    span_edits.add(project, 1, "walk", 0, 1)
    then, backup = work(project), backups.back_up(project.path)
    clip_edits.remove(project, [1])
    span_edits.add(project, 2, "roll", 0, 1)
    now, edit = work(project), backups.restore(project, backup)
    assert work(project) == then
    with Project(backups.listed(project.path)[0].path) as copy:
        assert work(copy) == now
    project.database.replay(edit.inverse())
    assert work(project) == now


def test_a_project_that_will_not_open_is_recovered_and_set_aside(project):
    span_edits.add(project, 1, "walk", 0, 1)
    backup = backups.back_up(project.path)
    project.close()
    project.path.write_bytes(wreck := project.path.read_bytes()[:20_000])
    with pytest.raises(DamagedError):
        Project(project.path)
    assert backups.recover(project.path, backup).read_bytes() == wreck
    with Project(project.path) as recovered:
        assert said(recovered, 1) == [("walk", 0, 1)]


def test_a_newer_project_is_refused_untouched(project):
    project.close()
    tamper(project.path, f"PRAGMA user_version = {schema.FORMAT_VERSION + 1}")
    before = project.path.read_bytes(), sorted(project.path.parent.iterdir())
    with pytest.raises(InputError, match="newer"):
        Project(project.path, create=True)
    assert (project.path.read_bytes(), sorted(project.path.parent.iterdir())) == before


def test_other_files_are_refused_untouched(tmp_path):
    tamper(tmp_path / "db.locate", "CREATE TABLE t (x)")
    (tmp_path / "text.locate").write_text("some text that is no database " * 9)
    (tmp_path / "empty.csv").touch()
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a LocATe Studio project"):
            Project(path, create=True)
        assert path.read_bytes() == before


_ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS id FROM n"


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize(
    "script",
    [
        "CREATE TRIGGER t AFTER INSERT ON labels BEGIN DELETE FROM labels; END",
        f"DROP TABLE settings\nCREATE VIEW settings AS {_ENDLESS}",
        f"CREATE VIEW index_takes AS {_ENDLESS}",
        "CREATE TABLE index_t (x)\nCREATE TRIGGER index_u AFTER INSERT ON index_t BEGIN SELECT 1; END",
        "ALTER TABLE labels ADD COLUMN extra TEXT",
        "DROP TABLE verdicts",
        "UPDATE labels SET end_s = 9e999",
        "UPDATE labels SET class_id = 999",
        "UPDATE clips SET kind = 'sound'",
        "UPDATE clips SET path = 7",
        "UPDATE clips SET relative = x'610062'",
        "UPDATE clips SET up = 'sideways'",
        "UPDATE clips SET key = CAST(x'ff' AS TEXT) WHERE id = 1",
        "UPDATE scans SET fps = 0",
        "UPDATE scans SET edges = x'00'",
        "UPDATE scans SET width = 5, height = NULL",
        "UPDATE tubes SET boxes = x'00'",
        "INSERT INTO mappings VALUES (1, 'rig', '[[[')",
        "INSERT INTO settings VALUES (NULL, 'model', 5)",
    ],
)
def test_a_hostile_project_gives_an_error(project, script, read_only):
    span_edits.add(project, 1, "walk", 0, 1)
    propose_tubes(project, 3, walker(0))
    tamper(project.path, "PRAGMA ignore_check_constraints = ON", *script.splitlines())
    with (
        pytest.raises(InputError, match=r"p\.locate"),
        Project(project.path, read_only=read_only) as hostile,
    ):
        hostile.clips()
        hostile.tubes(3)


def test_a_project_with_bytes_changed_at_random_opens_or_gives_an_error(project, tmp_path):
    span_edits.accept(project, propose(project, 1)[:2])
    propose_tubes(project, 3, walker(0))
    whole, chance, refused = project.path.read_bytes(), random.Random(0), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for _ in range(300):
        data = bytearray(whole)
        data[chance.choice(used)] = chance.randrange(256)
        (tmp_path / "x.locate").write_bytes(data)
        try:
            with Project(tmp_path / "x.locate") as damaged:
                for clip in damaged.clips():
                    for read in (damaged.labels, damaged.proposals, damaged.tubes, damaged.clock):
                        read(clip.id)
                for read in (
                    Project.label_set,
                    review_progress.dashboard,
                    review_progress.review_priorities,
                ):
                    read(damaged)
        except InputError:
            refused += 1
    assert 50 < refused < 300


def test_viewing_after_a_restore_changes_no_work_and_undo_still_works(folder):
    with project_of(folder.parent / "q.locate", folder, read=False) as project:
        propose(project, 1)
        span_edits.add(project, 1, "walk", 0, 1)
        backup = backups.back_up(project.path)
        own_class = [Span("roll", 0, 1, 0.9)]
        span_edits.accept(project, propose(project, 2, own_class))
        training_set.settle_subsets(project, {"b": "validation"})
        labelled, edit = work(project), backups.restore(project, backup)
        restored = work(project)
        propose(project, 2, own_class)
        assert work(project) == restored
        training_set.settle_subsets(project, {"b": "training"})
        project.database.replay(edit.inverse())
        assert work(project) == labelled


def test_an_edit_does_not_wait_for_a_reader_and_a_closed_project_is_one_file(project):
    with Project(project.path, read_only=True) as reader, reader.database.reading():
        assert reader.labels(1) == []
        project.database.query("PRAGMA busy_timeout = 0")
        span_edits.add(project, 1, "walk", 0, 1)
        assert reader.labels(1) == []
        project.close()
    assert [path.name for path in project.path.parent.glob("p.*")] == ["p.locate"]
    before = project.path.read_bytes()
    with Project(project.path) as reopened:
        assert said(reopened, 1) == [("walk", 0, 1)]
    assert project.path.read_bytes() == before


def test_a_copy_of_an_open_project_has_every_edit(project, tmp_path):
    span_edits.add(project, 1, "walk", 0, 1)
    with Project(shutil.copy(project.path, tmp_path / "copy.locate")) as copy:
        assert work(copy) == work(project)


def test_an_old_sqlite_is_named_as_the_cause(project, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(InputError, match=r"needs SQLite 3\.37") as refusal:
        Project(project.path)
    assert not isinstance(refusal.value, DamagedError)
