import shutil
import sqlite3
from contextlib import closing

import pytest

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.project import (
    author_agreement,
    backups,
    class_edits,
    clip_edits,
    collection_edits,
    span_edits,
    track_edits,
    training_set,
)
from locate_core.project.exchange import exporting, importing
from locate_core.project.project import Project
from locate_core.project.records import Moment, State
from tests.project.studio import bring, project_of, propose, said, take, walker, work


@pytest.fixture
def theirs(folder, tmp_path):
    """Bo has the same files under other names, in another order."""
    other = tmp_path / "bo"
    other.mkdir()
    for ours, name in (("a.npz", "b.npz"), ("b.npz", "a.npz"), ("v.mp4", "w.mp4")):
        shutil.copy(folder / ours, other / name)
    with project_of(other / "bo.locate", other, author="bo") as project:
        yield project


def copy_of(project, author):
    other = Project(shutil.copy(project.path, project.path.with_stem(author)))
    other.author = author
    return other


def test_a_merge_goes_by_content_adds_everything_and_overwrites_nothing(project, theirs):
    span_edits.add(project, 1, "walk", 0, 1)
    clip_edits.set_note(project, 1, "mine")
    clip_edits.set_state(project, [1], State.FLAGGED)
    span_edits.add(theirs, 2, "roll", 2, 3)
    span_edits.remove(theirs, propose(theirs, 2)[1:2])
    clip_edits.set_note(theirs, 2, "theirs")
    clip_edits.set_state(theirs, [1, 2], State.DONE)
    track_edits.replace(theirs, 3, [], [walker(0)])
    track_edits.label(theirs, theirs.actors(3), "run")
    collection_edits.create(theirs, "Best", [Moment(1, 0, 1)])
    before, their_bytes = work(project), theirs.path.read_bytes()
    preview, edit = bring(project, theirs.path)
    assert preview.summary() == "2 new labels and 1 new track in 3 of 3 clips"
    assert said(project, 1) == [("walk", 0, 1), ("roll", 2, 3)]
    assert [label.author for label in project.labels(1)] == ["ana", "bo"]
    assert [(c.state, c.note) for c in project.clips()[:2]] == [
        ("flagged", "mine\ntheirs"),
        ("done", ""),
    ]
    assert [p.score for p in propose(project, 1)] == [0.2]
    assert project.actors(3)[0].track == theirs.actors(3)[0].track
    assert [m.clip_id for m in project.moments(project.collections()[0].id)] == [2]
    assert not bring(project, theirs.path)[1].changes
    assert theirs.path.read_bytes() == their_bytes
    project.database.replay(edit.inverse())
    assert work(project) == before


def test_other_content_matches_by_name_only_if_it_is_as_long(project, tmp_path):
    for name, seconds in (("a", 4), ("b", 5), ("c", 4)):
        take(tmp_path / "bo" / "media" / f"{name}.npz", ord(name), seconds)
    with project_of(tmp_path / "bo.locate", tmp_path / "bo" / "media", author="bo") as other:
        span_edits.label_moments(other, [Moment(n, 0, 1) for n in (1, 2, 3)], "walk")
    preview, _ = bring(project, other.path)
    assert [arrival.clip.key for arrival in preview.matched] == ["a"]
    assert "4.00 s here, but 5.00 s there" in preview.unmatched["b"]
    assert "no clip" in preview.unmatched["c"]
    assert "by name and length only" in preview.notes[0]


def test_unread_clips_are_matched_by_content(folder, theirs, tmp_path):
    span_edits.add(theirs, 1, "walk", 0, 1)
    with project_of(tmp_path / "new.locate", folder, read=False) as project:
        bring(project, theirs.path)
        assert (said(project, 1), said(project, 2)) == ([], [("walk", 0, 1)])


def test_a_copy_that_comes_back_revives_nothing_and_replaces_nothing(project):
    span_edits.label_moments(project, [Moment(1, n, n + 0.5) for n in range(3)], "walk")
    with copy_of(project, "bo") as other:
        span_edits.relabel(other, other.labels(1)[2:], "run")
        first, second, _ = project.labels(1)
        span_edits.remove(project, [first])
        span_edits.retime(project, {second: (1, 1.9)})
        bring(project, other.path)
    assert said(project, 1) == [("walk", 1, 1.9), ("walk", 2, 2.5), ("run", 2, 2.5)]


def test_a_later_merge_brings_a_colleague_s_own_corrections(project, theirs):
    span_edits.label_moments(theirs, [Moment(2, 0, 1), Moment(2, 2, 3)], "walk")
    track_edits.replace(theirs, 3, [], [walker(0)])
    track_edits.label(theirs, theirs.actors(3), "run")
    bring(project, theirs.path)
    with copy_of(theirs, "stale") as stale:
        span_edits.retime(theirs, {theirs.labels(2)[0]: (0, 1.5)})
        (actor,) = theirs.actors(3)
        track_edits.replace(theirs, 3, [actor], [actor.track.with_box(9, (1, 1, 5, 5))])
        span_edits.remove(project, project.labels(1)[1:])
        bring(project, theirs.path)
        bring(project, stale.path)
    assert said(project, 1) == [("walk", 0, 1.5)]
    assert [actor.track for actor in project.actors(3)] == [theirs.actors(3)[0].track]


def test_a_merge_previewed_on_one_connection_is_applied_on_another(project, theirs):
    span_edits.add(theirs, 2, "roll", 2, 3)
    clip_edits.set_note(theirs, 2, "theirs")
    with Project(project.path) as elsewhere:
        preview = importing.preview(elsewhere, theirs.path)
    importing.apply(project, preview)
    assert (said(project, 1), project.clip(1).note) == ([("roll", 2, 3)], "theirs")


def test_a_namesake_can_be_given_another_name(project, theirs):
    theirs.author = "ana"
    span_edits.add(theirs, 2, "walk", 0, 1)
    bring(project, theirs.path, author="the other ana")
    assert project.authors() == ["the other ana"]


def test_an_action_that_both_labelled_is_taught_once_and_exported_twice(project, theirs, tmp_path):
    for whose, clip_id, end_s in ((project, 1, 1), (theirs, 2, 1.2)):
        span_edits.add(whose, clip_id, "walk", 0, end_s)
        track_edits.replace(whose, 3, [], [walker(end_s * 10)])
    span_edits.add(project, 1, "walk", 0, 0.9)
    span_edits.add(theirs, 2, "sit", 3, 4)
    bring(project, theirs.path)
    expected = [Span("walk", 0, 0.9), Span("walk", 0, 1), Span("sit", 3, 4)]
    assert training_set.reviewed_labels(project).clips["a"].spans == expected
    assert project.label_set("bo").clips["a"].spans == [Span("walk", 0, 1.2), Span("sit", 3, 4)]
    spans = exporting.export(project, tmp_path / "out.csv")
    assert (spans.summary, spans.notes[0][:16]) == ("4 labels of 1 clip", "Includes 1 label")
    assert exporting.export(project, tmp_path / "out.xml").summary == "2 tracks of 1 video"
    assert exporting.export(project, tmp_path / "bo.xml", author="bo").summary.startswith("1 track")


def test_agreement_covers_the_clips_that_both_worked_on(project, theirs):
    for clip_id in (1, 2, 3):
        span_edits.add(project, clip_id, "walk", 0, 2)
    span_edits.add(theirs, 2, "walk", 0, 2)
    clip_edits.set_done(theirs, 1, True)
    bring(project, theirs.path)
    result = author_agreement.compare(project, "ana", "bo")
    assert (result.clip_count, result.classes["walk"].f1) == (2, pytest.approx(2 / 3))
    assert [(d.clip_id, d.first.label, d.second) for d in result.disagreements] == [
        (2, "walk", None)
    ]


def test_a_damaged_track_or_the_project_itself_is_refused(project, theirs):
    track_edits.replace(theirs, 3, [], [walker(0)])
    with closing(sqlite3.connect(theirs.path)) as connection, connection:
        connection.execute("UPDATE tracks SET boxes = x'0102'")
    with pytest.raises(InputError, match=r"bo\.locate: is damaged"):
        bring(project, theirs.path)
    with pytest.raises(InputError, match="this very project"):
        bring(project, project.path)


def test_one_person_on_two_machines_gets_their_latest_work(project):
    span_edits.label_moments(project, [Moment(1, 0, 1), Moment(1, 2, 3), Moment(2, 0, 1)], "walk")
    track_edits.replace(project, 3, [], [walker(0), walker(60)])
    track_edits.label(project, project.actors(3), "run")
    with copy_of(project, "laptop") as laptop, copy_of(project, "stale") as stale:
        laptop.author = project.author
        first, second = laptop.labels(1)
        span_edits.retime(laptop, {first: (0, 1.5)})
        span_edits.remove(laptop, [second, *laptop.labels(2)])
        moved, deleted = laptop.actors(3)
        track_edits.replace(laptop, 3, [moved], [moved.track.with_box(9, (1, 1, 5, 5))])
        track_edits.remove(laptop, [deleted])
        span_edits.add(project, moved.id, "sit", 0, 1)
        preview, _ = bring(project, laptop.path)
        assert not bring(project, laptop.path)[1].changes
        assert not bring(project, stale.path)[1].changes
    assert preview.notes[0].startswith("Replaces or drops 6 labels")
    assert (said(project, 1), said(project, 2)) == ([("walk", 0, 1.5)], [])
    (actor,) = project.actors(3)
    assert (actor.id, actor.name, actor.track.box_at(9)) == (moved.id, "Actor 1", (1, 1, 5, 5))
    assert [span.label for span in actor.track.actions] == ["run", "sit"]


def test_an_actor_deleted_elsewhere_stays_for_the_labels_it_has_only_here(project):
    track_edits.replace(project, 3, [], [walker(0)])
    with copy_of(project, "laptop") as laptop:
        laptop.author = project.author
        track_edits.remove(laptop, laptop.actors(3))
        track_edits.label(project, project.actors(3), "run")
        bring(project, laptop.path)
    assert [len(actor.track.actions) for actor in project.actors(3)] == [1]


def test_a_colleague_s_done_holds_for_their_classes_only(project, theirs):
    class_edits.add(project, "wave")
    clip_edits.set_done(theirs, 2, True)
    bring(project, theirs.path)
    taught = training_set.reviewed_labels(project)
    assert set(taught.classes) - taught.clips["a"].reviewed == {"wave"}


def fill_scheme(project):
    """A row in each table and column that no edit writes yet."""
    track_edits.replace(project, 3, [], [walker(0)])
    (actor,), wave = (
        project.actors(3),
        class_edits.add(project, "wave", "Hand up").ids("classes")[0],
    )
    clip_edits.rename_subject(project, actor.id, "Mia")
    with project.editing("Fill") as editor:
        hands = editor.insert("tiers", name="Hands", is_exclusive=1)
        speech = editor.insert("tiers", name="Speech", kind="text", parent_id=hands)
        editor.update(
            "classes", wave, group_name="Greetings", shortcut="w", tier_id=hands, is_point=1
        )
        editor.insert("attributes", class_id=wave, name="side", choices='["left", "right"]')
        owner = {"clip_id": 3, "subject_id": actor.id, "start_s": 1}
        point = {"class_id": wave, "end_s": 1, "tier_id": hands, "attributes": '{"side": "left"}'}
        editor.insert("labels", **owner, **point, note="unsure", **editor.signature())
        editor.insert(
            "labels", **owner, end_s=2, tier_id=speech, text="Hello", **editor.signature()
        )
        sound = project.media_paths.stored(project.path.with_name("v.wav"))
        editor.insert("linked_media", clip_id=3, kind="sound", offset_s=-0.5, **sound)
        editor.insert("tags", clip_id=3, name="outdoors")
        editor.insert("watched_folders", **project.media_paths.stored(project.path.parent))


def scheme(project):
    return [
        list(map(tuple, project.database.query(sql)))
        for sql in (
            """SELECT start_s, end_s, text, attributes, note, subject_names.name, tiers.name, kind,
                is_exclusive, (SELECT name FROM tiers AS p WHERE p.id = tiers.parent_id)
            FROM labels JOIN subject_names USING (subject_id) JOIN tiers ON tiers.id = coalesce(
                tier_id, (SELECT tier_id FROM classes WHERE id = class_id))""",
            """SELECT description, group_name, shortcut, is_point, tiers.name, attributes.name, choices
            FROM classes JOIN tiers ON tiers.id = tier_id JOIN attributes ON class_id = classes.id""",
            "SELECT clip_id, kind, path, offset_s FROM linked_media",
            "SELECT clip_id, name FROM tags",
            "SELECT path FROM watched_folders",
        )
    ]


def test_merge_backup_and_undo_carry_the_whole_scheme(project, theirs):
    fill_scheme(theirs)
    class_edits.add(project, "takes the id that wave has there")
    expected, before = scheme(theirs), work(project)
    assert list(map(len, expected)) == [2, 1, 1, 1, 1]
    _, merged = bring(project, theirs.path)
    assert scheme(project) == expected
    assert not bring(project, theirs.path)[1].changes
    assert [(a.text, a.note) for a in project.labels(3)] == [(None, "unsure"), ("Hello", "")]
    assert not project.label_set().clips["v"].spans
    backup = backups.back_up(project.path)
    project.database.replay(clip_edits.remove(project, [3]).inverse())
    project.database.replay(merged.inverse())
    assert work(project) == before
    backups.restore(project, backup)
    assert scheme(project) == expected
