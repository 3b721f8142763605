import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.rigs.mapping import KEY_JOINTS, RigMapping
from locate_core.project import (
    backups,
    class_edits,
    clip_edits,
    collection_edits,
    review_progress,
    span_edits,
    track_edits,
    training_set,
)
from locate_core.project.project import Project
from locate_core.project.records import Moment, State
from tests.project.studio import (
    PROPOSED,
    bring,
    project_of,
    propose,
    propose_tubes,
    read_all,
    said,
    take,
    walker,
    work,
)


def test_proposing_again_changes_no_label_and_revives_nothing(project):
    walk, jump, _ = propose(project, 1)
    span_edits.accept(project, [walk])
    span_edits.remove(project, [jump])
    again = propose(project, 1, [replace(s, end_s=s.end_s + 0.1) for s in PROPOSED], "m2")
    (label,) = project.labels(1)
    assert [p.score for p in again] == [0.2]
    assert (label.end_s, label.author, label.origin_model, label.origin_score) == (
        1,
        "ana",
        "m1",
        0.9,
    )


def test_split_and_merge(project):
    span_edits.add(project, 1, "walk", 0.5, 4)
    span_edits.split(project, [*propose(project, 1)[:1], *project.labels(1)], 0.75)
    assert said(project, 1) == [
        ("walk", 0, 0.75),
        ("walk", 0.5, 0.75),
        ("walk", 0.75, 1),
        ("walk", 0.75, 4),
    ]
    span_edits.merge(project, [*project.labels(1), *project.proposals(1)])
    assert (said(project, 1), project.proposals(1)) == ([("walk", 0, 4)], [])


def test_proposals_follow_a_class_through_renames_and_merges(project):
    ids = project.class_ids()
    class_edits.rename(project, ids["walk"], "stroll")
    class_edits.merge(project, ids["jump"], ids["walk"])
    class_edits.remove(project, ids["sit"])
    assert [p.class_id for p in propose(project, 1)] == [ids["walk"]] * 2


@pytest.mark.parametrize("name", ["", " ", "x" * 201, "a\x00b", "\ud800", "WALK"])
def test_a_bad_class_name_is_refused(project, name):
    with pytest.raises(InputError):
        class_edits.add(project, name)


@pytest.mark.parametrize("times", [(1, 1), (-1, 1), (0, float("inf")), (float("nan"), 1)])
def test_a_bad_span_is_refused_and_leaves_no_class_behind(project, times):
    before = work(project)
    with pytest.raises(InputError):
        span_edits.add(project, 1, "new", *times)
    assert work(project) == before


def test_collections_and_labelling_their_moments(project):
    hits = [Moment(1, 0, 1), Moment(2, 1, 2), Moment(1, 0, 1)]
    (kicks,) = collection_edits.create(project, "Kicks", hits).ids("collections")
    collection_edits.add_moments(project, kicks, [Moment(2, 1, 2), Moment(2, 3, 4)])
    first, second, _ = project.moments(kicks)
    collection_edits.retime(project, first.id, 0.5, 1)
    collection_edits.remove_moments(project, [second.id])
    collection_edits.rename(project, kicks, "High kicks")
    assert [(c.name, c.count) for c in project.collections()] == [("High kicks", 2)]
    with pytest.raises(InputError, match="already a collection"):
        collection_edits.create(project, "high  KICKS")
    span_edits.label_moments(project, project.moments(kicks), "high kick")
    assert not span_edits.label_moments(project, project.moments(kicks), "High kick").changes
    assert said(project, 1) + said(project, 2) == [("high kick", 0.5, 1), ("high kick", 3, 4)]
    collection_edits.remove(project, kicks)
    assert project.collections() == []


def test_the_dashboard(project):
    walk, jump, sit = propose(project, 1)
    span_edits.accept(project, [walk])
    span_edits.retime(project, {jump: (1, 2.5)})
    span_edits.remove(project, [sit])
    span_edits.relabel(project, propose(project, 2)[:1], "jump")
    track_edits.accept(project, propose_tubes(project, 3, walker(0)))
    clip_edits.set_done(project, 2, True)
    shown, ids = review_progress.dashboard(project), project.class_ids()
    assert shown.clips == {State.NEW: 0, State.IN_REVIEW: 2, State.DONE: 1, State.FLAGGED: 0}
    assert {key: n for key, n in shown.spans.items() if n} == {ids["walk"]: 1, ids["jump"]: 2}
    assert shown.shares() == (0.4, 0.4, 0.2)


def test_what_a_project_teaches(project, folder):
    walk, jump, sit = propose(project, 1)
    span_edits.accept(project, [walk])
    span_edits.remove(project, [jump, sit])
    span_edits.add(project, 1, "sit", 2, 3)
    span_edits.add(project, 3, "walk", 0, 1)
    clip_edits.set_done(project, 2, True)
    clips = training_set.reviewed_labels(project).clips
    assert list(clips) == ["a", "b"]
    assert (clips["a"].spans, clips["a"].labelled_s) == ([Span("walk", 0, 1), Span("sit", 2, 3)], 0)
    assert clips["a"].rejected == [Span("jump", 1, 2)]
    assert (clips["b"].spans, clips["b"].labelled_s) == ([], float("inf"))
    take(folder / "b.npz", 5)
    read_all(project)
    taught = training_set.reviewed_labels(project)
    assert (list(taught.clips), len(taught.notes)) == (["a"], 1)


def _kinds_of_edit(project, pick, files):
    """One way to make each kind, with its arguments drawn by `pick` from what there is."""

    def clip():
        return pick(project.clips()).id

    def subject():
        return pick(project.subjects(clip())).id

    def items():
        clip_id = clip()
        found = project.labels(clip_id) + project.proposals(clip_id)
        return [pick(found), pick(found)]

    def times():
        return (start := pick([0, 0.5, 1, 2])), start + pick([0.25, 1, 2])

    def name():
        return pick(["walk", "Jump", "stroll", "=1+1", "走"])

    def class_id():
        return pick(project.classes()[:2] + project.classes()[-2:]).id

    def tracked():
        return pick(project.actors(3) + project.tubes(3))

    def retrack(change):
        old = list(dict.fromkeys([tracked(), tracked()]))
        return track_edits.replace(project, 3, old, change(old[0].track, old[-1].track))

    def moment():
        return pick(project.moments(pick(project.collections()).id)).id

    mapping = RigMapping("rig", tuple(joint.name for joint in KEY_JOINTS), pick(["y", "z"]))
    return [
        lambda: span_edits.add(project, subject(), name(), *times()),
        lambda: span_edits.accept(project, project.proposals(clip())),
        lambda: span_edits.remove(project, items()),
        lambda: span_edits.retime(project, {item: times() for item in items()}),
        lambda: span_edits.relabel(project, items(), name()),
        lambda: span_edits.split(project, items(), pick([0.6, 1.1, 2.1])),
        lambda: span_edits.merge(project, items()),
        lambda: span_edits.label_moments(project, [Moment(clip(), *times())], name()),
        lambda: class_edits.add(project, name()),
        lambda: class_edits.rename(project, class_id(), name()),
        lambda: class_edits.recolour(project, class_id(), "#102030"),
        lambda: class_edits.reorder(project, [c.id for c in project.classes()][::-1]),
        lambda: class_edits.merge(project, class_id(), class_id()),
        lambda: class_edits.remove(project, class_id()),
        lambda: clip_edits.set_state(project, [clip()], pick(list(State))),
        lambda: clip_edits.set_note(project, clip(), name()),
        lambda: clip_edits.set_options(project, {clip(): ReadOptions(pick([30, 50]), "z")}),
        lambda: clip_edits.rename_subject(project, subject(), name()),
        lambda: clip_edits.mark_reviewed(project, [subject()], [class_id()]),
        lambda: class_edits.describe(project, class_id(), name()),
        lambda: clip_edits.remove(project, [clip()]),
        lambda: clip_edits.relink(project, {clip(): files / "elsewhere.npz"}),
        lambda: clip_edits.accept_change(project, [clip()]),
        lambda: clip_edits.save_mapping(project, mapping),
        lambda: collection_edits.create(project, name(), [Moment(clip(), *times())]),
        lambda: collection_edits.rename(project, pick(project.collections()).id, name()),
        lambda: collection_edits.remove(project, pick(project.collections()).id),
        lambda: collection_edits.add_moments(project, 1, [Moment(clip(), *times())]),
        lambda: collection_edits.remove_moments(project, [moment()]),
        lambda: collection_edits.retime(project, moment(), *times()),
        lambda: track_edits.replace(project, 3, [], [walker(pick([5, 40]))]),
        lambda: retrack(lambda a, b: [a.with_box(7, (1, 2, 30, 40)), b]),
        lambda: retrack(lambda a, b: a.split(25, 1.0)),
        lambda: retrack(lambda a, b: a.swapped(b, 10, 0.4)),
        lambda: retrack(lambda a, b: [a.merged(b)]),
        lambda: track_edits.accept(project, project.tubes(3)),
        lambda: track_edits.remove(project, [tracked()]),
        lambda: track_edits.label(project, [tracked(), tracked()], name()),
        lambda: bring(project, files / "labels.csv", done=pick([True, False]))[1],
        lambda: bring(project, files / "labels_fixed.csv")[1],
        lambda: bring(project, files / "bo.locate")[1],
        lambda: backups.restore(project, backups.listed(files / "start.locate")[0]),
    ]


@pytest.fixture(scope="module")
def files(made_media, tmp_path_factory):
    folder = tmp_path_factory.mktemp("property")
    (folder / "labels.csv").write_text("clip,label,start,end\na,roll,0,1\nv,walk,1,2\n")
    (folder / "labels_fixed.csv").write_text("clip,label,start,end\na,roll,0,2\n")
    for name, author in (("start", "ana"), ("bo", "bo")):
        with project_of(folder / f"{name}.locate", made_media, author=author) as project:
            span_edits.accept(project, propose(project, 1)[:1])
            tubes = propose_tubes(project, 3, walker(0), walker(30), walker(60))
            track_edits.label(project, tubes[:1], "walk")
            collection_edits.create(project, author, [Moment(2, 0, 1)])
            clip_edits.set_done(project, 2, True)
    backups.back_up(folder / "start.locate")
    return folder


@given(random=st.randoms(use_true_random=True))
def test_any_edits_undone_restore_the_start_and_redone_the_end(files, random):
    with Project(shutil.copy(files / "start.locate", files / "copy.locate")) as project:
        project.database.query("PRAGMA synchronous = OFF")
        states, edits = [work(project)], []
        for _ in range(40):
            try:
                edits.append(random.choice(_kinds_of_edit(project, random.choice, files))())
                states.append(work(project))
            except InputError:
                assert work(project) == states[-1]
            except IndexError as error:
                assert "empty sequence" in str(error)  # There was nothing to draw.
        for edit, state in zip(edits[::-1], states[-2::-1], strict=True):
            project.database.replay(edit.inverse())
            assert work(project) == state
        for edit, state in zip(edits, states[1:], strict=True):
            project.database.replay(edit)
            assert work(project) == state
    Project(files / "copy.locate").close()  # Opening checks every row.


def test_a_new_class_has_a_colour_of_its_own(project):
    for number in range(60):
        class_edits.add(project, f"class {number}")
    assert len({action.colour for action in project.classes()}) == len(project.classes()) >= 80
