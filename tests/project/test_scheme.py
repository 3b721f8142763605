import pytest

from locate_core.errors import InputError
from locate_core.labels.scheme import READY_MADE, AttributeSpec, ClassSpec, parse_classes
from locate_core.project import (
    author_agreement,
    class_edits,
    clip_edits,
    label_edits,
    scheme_edits,
    scheme_files,
    span_edits,
    statistics,
    track_edits,
)
from tests.project.studio import bring, project_of, propose, said, walker, work


@pytest.fixture
def study(project):
    scheme_edits.adopt(project, READY_MADE["Posture and gesture"], instead=True)
    return project


def tier(project, name):
    return next(found.id for found in project.tiers() if found.name == name)


@pytest.mark.parametrize(
    "text",
    [
        "wave (w): Hand up\r\n\r\nbow",
        "1. wave (W)\tHand up\n2. bow\n",
        "Code;Key;Description\nwave;w;Hand up\nbow;;",
    ],
)
def test_a_pasted_list(text):
    assert parse_classes(text).classes == (ClassSpec("wave", "Hand up", key="w"), ClassSpec("bow"))


def test_a_ready_made_scheme_replaces_what_is_unused_and_is_undone(project):
    span_edits.add(project, 1, "jump", 0, 1)
    before = work(project)
    edit = scheme_edits.adopt(project, READY_MADE["Gait events"], instead=True)
    names = [action.name for action in project.classes()]
    assert names == ["stand", "walk", "turn", "foot strike", "foot off", "jump"]
    assert [p.class_id for p in propose(project, 2)] == [
        project.class_ids()[n] for n in names[1::4]
    ]
    project.database.replay(edit.inverse())
    assert work(project) == before


def test_an_exclusive_tier_makes_room_for_one_actor_alone(study):
    span_edits.add(study, 1, "stand", 0, 4)
    span_edits.add(study, 1, "wave", 0, 4)
    span_edits.add(study, 1, "lie", 0, 4, actor="Bo")
    before = work(study)
    edit = span_edits.add(study, 1, "sit", 1, 2)
    assert sorted(said(study, 1)) == [
        ("lie", 0, 4), ("sit", 1, 2), ("stand", 0, 1), ("stand", 2, 4), ("wave", 0, 4)
    ]  # fmt: skip
    study.database.replay(edit.inverse())
    assert work(study) == before
    span_edits.accept(study, propose(study, 1)[:1])
    assert {("walk", 0, 1), ("stand", 1, 4)} < set(said(study, 1))
    span_edits.add(study, 1, "point", 1, 2)
    with pytest.raises(InputError, match=r"overlap, as in a at 1\.00 s"):
        scheme_edits.set_exclusive(study, tier(study, "Gesture"), True)


def test_attributes_notes_and_text_survive_splitting_merging_and_pasting(study):
    span_edits.add(study, 1, "wave", 0, 2, attributes={"side": "left"})
    label_edits.set_note(study, study.labels(1), "small")
    span_edits.split(study, study.labels(1), 1)
    with pytest.raises(InputError, match="one of: left, right, both"):
        label_edits.set_attribute(study, study.labels(1), "side", "up")
    label_edits.set_note(study, study.labels(1)[1:], "large")
    label_edits.add_text(study, 1, tier(study, "Speech"), "Hello there", (1, 2))
    span_edits.merge(study, study.labels(1))
    span_edits.add(study, 1, "nod", 1.5, 3)
    label_edits.paste(study, study.labels(1), 1, 2)
    label_edits.replace_text(study, study.labels(2), "THERE", r"\1")
    assert [(a.start_s, a.end_s, a.text, a.note, a.attributes) for a in study.labels(2)] == [
        (1, 3, None, "small\nlarge", {"side": "left"}),
        (2, 3, r"Hello \1", "", {}),
        (2.5, 2.5, None, "", {}),
    ]
    assert len(study.labels_of(2)) == 1
    side = next(a for a in study.attributes() if a.class_id == study.class_ids()["wave"])
    scheme_edits.set_attribute(study, AttributeSpec("hand", side.choices, (), "wave"), side.id)
    assert study.labels(2)[0].attributes == {"hand": "left"}


def test_splitting_a_track_keeps_its_labels_details(study):
    track_edits.replace(study, 3, [], [walker(0)])
    span_edits.add(study, study.actors(3)[0].id, "wave", 0, 2, attributes={"side": "left"})
    (actor,) = study.actors(3)
    track_edits.replace(study, 3, [actor], actor.track.split(25, 1.0))
    assert [label.attributes for label in study.labels(3)] == [{"side": "left"}] * 2


def test_a_locked_scheme_stays_and_is_carried(study, folder, tmp_path):
    scheme_edits.add_actor(study, "Mia")
    scheme_edits.set_locked(study, True)
    before = study.scheme()
    for change in (
        lambda: span_edits.add(study, 1, "graps", 0, 1),
        lambda: class_edits.set_key(study, study.class_ids()["walk"], "x"),
        lambda: scheme_edits.add_tier(study, "Gaze"),
    ):
        with pytest.raises(InputError, match="locked"):
            change()
    (path := tmp_path / "l.csv").write_text("clip,label,start,end\na,walk,0,1\na,roll,1,2")
    assert "line 3: the scheme is locked" in bring(study, path)[0].notes[0]
    assert (study.scheme(), said(study, 1)) == (before, [("walk", 0, 1)])
    scheme_files.save(study, tmp_path / "scheme.json")
    for source in (tmp_path / "scheme.json", study.path):
        with project_of(tmp_path / f"{source.stem}2.locate", folder, read=False) as other:
            scheme_edits.adopt(other, scheme_files.load(source), instead=True)
            assert other.scheme() == before


def test_an_actor_s_name_holds_across_clips(study):
    clip_edits.rename_subject(study, 1, "Mia")
    span_edits.add(study, 1, "walk", 0, 1)
    span_edits.add(study, 3, "walk", 0, 2, actor="Mia")
    scheme_edits.rename_actor(study, "Mia", "Maya")
    (row,) = statistics.summarise(statistics.observations(study), ["actor"])
    assert (row.actor, row.count, row.percent_of_time) == ("Maya", 2, 37.5)


def test_statistics(study):
    for name, start_s, end_s in [("wave", 0, 1), ("wave", 0.5, 2.5), ("nod", 1, 1), ("nod", 3, 3)]:
        span_edits.add(study, 1, name, start_s, end_s)
    clip_edits.set_done(study, 2, True)
    study.author = "bo"
    span_edits.add(study, 1, "wave", 0, 1.1)
    rows = statistics.summarise(statistics.observations(study), ["class"])
    assert statistics.dumps(rows).splitlines()[1:] == [
        ",,Gesture,nod,2,15.000,,,,,,",
        ",,Gesture,wave,2,15.000,3.000,1.500,0.707,1.000,2.000,31.250",
    ]


def test_agreement_covers_actors_points_and_attributes(study):
    for author, side, waver, nod_s in (("ana", "left", "Mia", 1), ("bo", "right", "Leo", 1.2)):
        study.author = author
        span_edits.add(study, 3, "reach", 0, 1, actor="Mia", attributes={"side": side})
        span_edits.add(study, 3, "wave", 2, 3, actor=waver)
        span_edits.add(study, 3, "nod", nod_s, nod_s, actor="Leo")
    result = author_agreement.compare(study, "ana", "bo")
    assert {name: c.f1 for name, c in result.classes.items()} == {"nod": 1, "reach": 1, "wave": 0}
    assert (result.clip_count, result.attributes) == (1, {"side": 0})
