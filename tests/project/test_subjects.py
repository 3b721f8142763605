import math
from dataclasses import replace

import pytest

from locate_core.errors import InputError
from locate_core.labels.formats import FORMATS
from locate_core.labels.span import Span
from locate_core.project import (
    backups,
    class_edits,
    clip_edits,
    span_edits,
    track_edits,
    training_set,
)
from locate_core.project.exchange import exporting
from locate_core.project.project import Project
from locate_core.project.records import UNNAMED, Actor, Person, ProposalSet, Scene, Source, Tube
from tests.project.studio import bring, duet, project_of, propose, propose_tubes, said, take, walker

VIDEO = 3


@pytest.fixture
def pair(tmp_path):
    """A project of one take of two people."""
    with project_of(tmp_path / "pair.locate", duet(tmp_path / "duet.bvh")) as project:
        yield project


def proposed(project, subject_id):
    names = {action.id: action.name for action in [UNNAMED, *project.classes()]}
    return [(names[p.class_id], p.source) for p in project.proposals_of(subject_id)]


def test_two_people_share_a_clip_and_keep_their_own_work(pair):
    first, second = pair.subjects(1)
    assert (first, second) == (Person(1, 1, "Person 1", 0), Person(2, 1, "Person 2", 1))
    assert pair.clip(1).options_for(second).person == 1
    pair.store_proposals(
        ProposalSet("m", {s.id: [Span("walk", 0, 1, 0.9)] for s in (first, second)})
    )
    span_edits.accept(pair, pair.proposals_of(second.id))
    assert [p.subject_id for p in pair.proposals(1)] == [first.id]
    span_edits.remove(pair, pair.proposals(1))
    assert [label.subject_id for label in pair.labels(1)] == [second.id]
    taught = training_set.reviewed_labels(pair).clips
    assert {key: (len(c.spans), len(c.rejected)) for key, c in taught.items()} == {
        "duet": (0, 1),
        "duet (person 2)": (1, 0),
    }
    assert not pair.clip(1).needs_proposals("m")


@pytest.mark.parametrize("name", FORMATS)
def test_two_people_stay_apart_through_every_format(pair, tmp_path, name):
    for subject_id, label in ((1, "walk"), (2, "walk"), (2, "sit")):
        span_edits.add(pair, subject_id, label, 0, 1)
    written = exporting.export(pair, tmp_path / f"out{FORMATS[name].suffix}", name).path
    assert not bring(pair, written)[1].changes
    with project_of(tmp_path / "q.locate", tmp_path / "duet.bvh", read=False) as other:
        bring(other, written)
        assert [len(other.labels_of(person.id)) for person in other.people()] == [1, 2]


def test_labels_for_a_person_who_is_not_there_are_left_out(project, tmp_path):
    (path := tmp_path / "l.csv").write_text("clip,label,start,end\na (person 2),walk,0,1")
    assert bring(project, path)[0].unmatched == {"a (person 2)": "a has no person 2"}


def test_a_tube_keeps_its_id_and_proposals_as_an_actor(project):
    tube, other = propose_tubes(project, VIDEO, walker(0), walker(60))
    spans = [Span("walk", 0, 1, 0.9), Span("sit", 1, 2, 0.8)]
    project.store_proposals(ProposalSet("m", {tube.id: spans, other.id: spans}))
    track_edits.remove(project, [other])
    edit = span_edits.accept(project, project.proposals_of(tube.id)[:1])
    assert [(type(s), s.id) for s in project.subjects(VIDEO)] == [(Scene, VIDEO), (Actor, tube.id)]
    assert [(p.subject_id, p.score) for p in project.proposals(VIDEO)] == [(tube.id, 0.8)]
    project.database.replay(edit.inverse())
    assert (type(project.subject(tube.id)), len(project.proposals(VIDEO))) == (Tube, 2)


def test_actors_keep_their_names(project):
    track_edits.replace(project, VIDEO, [], [walker(0), walker(30), walker(60)])
    first, _, third = project.actors(VIDEO)
    clip_edits.rename_subject(project, third.id, " Mia ")
    track_edits.remove(project, [first])
    assert [actor.name for actor in project.actors(VIDEO)] == ["Actor 2", "Mia"]


def test_no_label_is_left_on_an_actor_that_is_gone(project):
    drawn = track_edits.replace(project, VIDEO, [], [walker(0)])
    (actor,) = project.actors(VIDEO)
    with Project(project.path) as other:
        span_edits.add(other, actor.id, "walk", 0, 1)
    with pytest.raises(InputError, match="someone else"):
        project.database.replay(drawn.inverse())
    track_edits.remove(project, project.actors(VIDEO))
    with pytest.raises(InputError, match="someone else"):
        span_edits.add(project, actor.id, "walk", 0, 1)


def test_merging_labels_stays_within_an_actor(project):
    track_edits.replace(project, VIDEO, [], [walker(0), walker(60)])
    first, second = project.actors(VIDEO)
    span_edits.add(project, first.id, "walk", 0, 1)
    span_edits.add(project, second.id, "run", 0, 0.5)
    with pytest.raises(InputError, match="one person or actor"):
        span_edits.merge(project, project.labels(VIDEO))
    span_edits.add(project, second.id, "run", 1, 2)
    span_edits.merge(project, project.labels(VIDEO))
    assert [a.track.actions for a in project.actors(VIDEO)] == [
        (Span("walk", 0, 1),),
        (Span("run", 0, 2),),
    ]


def test_two_authors_on_different_actors_are_both_kept(project):
    for project.author, x in (("ana", 0), ("bo", 60)):
        track_edits.replace(project, VIDEO, [], [replace(walker(x), actions=(Span("wave", 0, 2),))])
    labels = project.label_set()
    assert ([span.author for span in labels.clips["v"].spans], labels.notes) == (["ana", "bo"], [])


def test_some_classes_proposals_are_replaced_and_the_others_stay(project):
    propose(project, 1)
    class_edits.rename(project, project.class_ids()["walk"], "stroll")
    learnt = ProposalSet("m1", {1: [Span("stroll", 3, 4, 0.7)]}, Source.LABELS, ["stroll", "sit"])
    project.store_proposals(learnt)
    assert proposed(project, 1) == [("jump", Source.MODEL), ("stroll", Source.LABELS)]


def test_an_unnamed_proposal_is_no_class_and_becomes_a_label_once_named(project):
    spans = [Span("unnamed", n, n + 1, 0.5) for n in range(3)]
    first, second, _ = propose(project, 1, spans)
    with pytest.raises(InputError, match="no class yet"):
        span_edits.accept(project, [first])
    span_edits.relabel(project, [first], "wave")
    span_edits.remove(project, [second])
    span_edits.add(project, 1, "sit", 2, 3)
    assert (said(project, 1), propose(project, 1, spans)) == ([("wave", 0, 1), ("sit", 2, 3)], [])
    assert "unnamed" not in project.class_ids()


def test_thresholds_are_per_model_and_class(project):
    spans = [Span("walk", 0, 1, 0.5), Span("sit", 1, 2, 0.5)]
    project.store_proposals(ProposalSet("m", {1: spans}, thresholds={"walk": 0.6, "sit": 0.3}))
    assert [p.confident for p in project.proposals(1)] == [False, True]
    project.set_threshold("other", None, 0.1)
    project.set_threshold("m", walk := project.class_ids()["walk"], 0.4)
    project.set_threshold("m", None, 0.9)
    assert [p.threshold for p in project.proposals(1)] == [0.4, 0.9]
    project.set_threshold("m", None, None)
    assert project.thresholds("m") == {walk: 0.4}


def test_done_holds_for_the_classes_that_there_were(project):
    def reviewed():
        return training_set.reviewed_labels(project).clips["a"].reviewed

    clip_edits.set_done(project, 1, True)
    before = {action.name for action in project.classes()}
    assert reviewed() is None
    class_edits.add(project, "wave")
    class_edits.add(project, "clap", "Hands meet")
    ids = project.class_ids()
    assert (reviewed(), project.classes()[-1].description) == (before, "Hands meet")
    clip_edits.mark_reviewed(project, [1], [ids["wave"]])
    class_edits.merge(project, ids["clap"], ids["walk"])
    assert reviewed() == before - {"walk"} | {"wave"}
    clip_edits.set_done(project, 1, True)
    assert reviewed() is None
    clip_edits.set_done(project, 1, False)
    assert project.reviews() == {}


def test_pending_proposals_teach_no_background(project):
    propose(project, 1)
    span_edits.accept(project, propose(project, 2)[:1])
    for clip_id in (1, 2):
        clip_edits.set_done(project, clip_id, True)
    taught = training_set.reviewed_labels(project)
    assert (list(taught.clips), taught.clips["b"].labelled_s) == (["b"], math.inf)
    assert set(taught.classes) - taught.clips["b"].reviewed == {
        "jump"
    }  # "sit" was too weak to show


def test_a_done_take_whose_file_is_replaced_is_read_again_and_not_taught(project, folder):
    span_edits.add(project, 1, "walk", 0, 1)
    clip_edits.set_done(project, 1, True)
    assert not project.clip(1).needs_proposals("m")
    take(folder / "a.npz", 9, seconds=5)
    assert project.clip(1).needs_proposals("m")
    assert not training_set.reviewed_labels(project).clips


def test_commercial_outlasts_a_restore_and_reaches_the_next_backup(project):
    backup = backups.back_up(project.path)
    project.make_commercial()
    backups.restore(project, backup)
    with Project(backups.listed(project.path)[0].path) as newest:
        assert project.commercial and newest.commercial
    project.allow_non_commercial()
    assert not project.commercial
