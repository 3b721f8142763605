"""Other tools' files come in with nothing lost, and go out again."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pympi
import pytest

from locate_core.errors import InputError
from locate_core.labels.formats import read_any
from locate_core.labels.pairing import candidates
from locate_core.labels.scheme import READY_MADE
from locate_core.labels.span import ClipLabels
from locate_core.project import clip_edits, label_edits, scheme_edits, span_edits, track_edits
from locate_core.project.exchange import exporting
from tests.project.studio import bring, project_of, take, walker, work

FILES = Path(__file__).with_name("label_files")
HALL, YARD = 1, 2


@pytest.fixture
def study(tmp_path):
    with project_of(tmp_path / "p.locate", FILES / "hall.mp4", FILES / "yard.mp4") as project:
        yield project


def everything(project):
    return [(key, a) for key, clip in project.label_set().clips.items() for a in clip.annotations]


def rows(project):
    return "; ".join(
        " ".join(filter(None, [key, a.tier, a.actor, f"“{a.value[:8]}”" if a.is_text else a.value]))
        + f" {a.start_s:g}-{a.end_s:g}"
        for key, a in everything(project)
    )


@pytest.mark.parametrize(
    ("name", "clip_id", "expected"),
    [
        ("cvat_job.xml", HALL, "hall Actor 1 walk 0-3"),
        ("cvat_behavior_attribute.xml", None, "hall Actor 1 walk 1-2; hall Actor 1 sit 2-3"),
        ("cvat_one_rotated.xml", None, "hall Actor 1 walk 1-3"),
        ("two_cameras.eaf", YARD, "yard Action wave 1.5-2.5"),
        ("two_cameras.eaf", None, "hall Action wave 3.5-4.5"),
        ("two_people.eaf", None, "hall Adult wave 1-2; hall Child wave 1-2; hall Speech “shall we” 3-4"),
        ("child_tier.eaf", None, "hall Segment “” 1-2; hall Action wave 1-2; "
         "hall Segment “” 3-4; hall Action bow 3-4"),
        ("long_transcript.eaf", None, "hall Action wave 1-2; hall Speech “and then” 3-6"),
        ("boris_aggregated.csv", None, "hall adult walk 1-3; hall adult clap 4-4; yard adult jump 5-7"),
        ("boris_aggregated.csv", YARD, "yard adult jump 5-7"),
        ("boris_start_stop.csv", None, "hall adult walk 1-3"),
        ("via_segments.csv", None, "hall walk 1-3"),
        ("elan_tab_export.txt", None, "hall Gesture wave 1-3"),
        ("label_studio.json", None, "hall walk 1-3"),
        ("timecode.csv", None, "hall walk 1.5-3"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("zipped", [False, True])
def test_a_file_is_read_right_and_only_once(study, tmp_path, name, clip_id, expected, zipped):
    path, before = FILES / name, work(study)
    if zipped:
        with ZipFile(path := tmp_path / "export.zip", "w") as archive:
            archive.write(FILES / name, f"inner/{name}")
    _, edit = bring(study, path, clip_id=clip_id)
    assert rows(study) == expected
    assert not bring(study, path, clip_id=clip_id)[1].changes
    study.database.replay(edit.inverse())
    assert work(study) == before


def test_a_cvat_job_ends_where_it_says(study):
    bring(study, FILES / "cvat_job.xml", clip_id=HALL)
    assert len(study.actors(HALL)[0].track.boxes(100)) == 30


def test_odd_items_are_named_and_the_rest_imports(study, tmp_path):
    lines = ["walk,1,2", "run,,3", f"{'x' * 201},1,2", "sit,5,4", "jump,6,7", "kick,500,501"]
    (path := tmp_path / "hall.csv").write_text("\n".join(["label,start,end", *lines]))
    notes = bring(study, path)[0].notes
    assert rows(study) == "hall walk 1-2; hall jump 6-7"
    assert [note[9:15] for note in notes] == ["line 3", "line 5", "line 4", "1 span"]
    assert "track 1" in bring(study, FILES / "cvat_one_rotated.xml")[0].notes[0]


def test_the_user_changes_how_tiers_and_columns_are_read(study):
    preview, _ = bring(
        study, FILES / "two_people.eaf", read_as={"child": "ignore", "Adult": "text"}
    )
    assert [reading.role for reading in preview.readings] == ["text", "ignore", "text"]
    bring(study, FILES / "boris_aggregated.csv", read_as={"Behavioral category": "label"})
    assert rows(study).endswith("yard adult moving 5-7")
    with pytest.raises(InputError, match="no tier or column called 'gaze'"):
        bring(study, FILES / "two_people.eaf", read_as={"Gaze": "text"})


@pytest.mark.parametrize("name", ["out.csv", "out.eaf"])
def test_all_that_a_label_says_comes_back(study, tmp_path, name):
    scheme_edits.adopt(study, READY_MADE["Posture and gesture"])
    for actor, side in (("Mia", "left"), ("Mia", "right"), ("Leo", "left")):
        span_edits.add(study, HALL, "wave", 1, 2, actor=actor, attributes={"side": side})
    span_edits.add(study, HALL, "jump", 0, 3, attributes={"note": "=1", "start": "soft"})
    span_edits.add(study, HALL, "nod", 1.5, 1.5, actor="Leo")
    label_edits.add_text(study, HALL, study.tiers()[-1].id, "=Hi, <you>", (4, 5), "Mia")
    label_edits.set_note(study, study.labels(HALL)[::2], 'two\n"lines"')
    path = exporting.export(study, tmp_path / name).path
    assert not bring(study, path)[1].tables() & {"labels", "tiers", "classes"}
    with project_of(tmp_path / "q.locate", FILES / "hall.mp4") as other:
        bring(other, path)
        assert len(everything(other)) == 6
        assert all(row in everything(other) for row in everything(study))


def test_a_later_version_corrects_an_attribute(study, tmp_path):
    for side in ("left", "right"):
        (path := tmp_path / "hall.csv").write_text(f"label,start,end,side\nwave,1,2,{side}")
        bring(study, path)
    assert [label.attributes for label in study.labels(HALL)] == [{"side": "right"}]


def test_cvat_keeps_names_attributes_and_notes(study, tmp_path):
    track_edits.replace(study, HALL, [], [walker(0), walker(50)])
    first, second = (actor.id for actor in study.actors(HALL))
    clip_edits.rename_subject(study, first, "Mia")
    for actor_id, name, start_s, values in [
        (first, "wave", 0, {"side": "left"}),
        (first, "wave", 1, {"side": "right", "unsure": "true"}),
        (second, "wave", 2, {"side": "left"}),
        (second, "kick", 2.5, {"side": "right"}),
    ]:
        span_edits.add(study, actor_id, name, start_s, start_s + 1, attributes=values)
    label_edits.set_note(study, study.labels(HALL)[:1], "small")
    with project_of(tmp_path / "q.locate", FILES / "hall.mp4") as other:
        bring(other, exporting.export(study, tmp_path / "out.xml").path, author="ana")
        assert everything(other) == everything(study)


def described(path):
    document = pympi.Elan.Eaf(str(path))
    tiers = {
        name: (
            sorted(row[:3] for row in document.get_annotation_data_for_tier(name)),
            [document.get_parameters_for_tier(name).get(n) for n in ("PARENT_REF", "PARTICIPANT")],
        )
        for name in document.get_tier_names()
    }
    media = document.media_descriptors
    return tiers, [(Path(m["MEDIA_URL"]).name, m.get("TIME_ORIGIN")) for m in media]


@pytest.mark.parametrize("name", ["two_cameras.eaf", "two_people.eaf", "child_tier.eaf"])
def test_an_elan_file_goes_out_as_it_came_in(study, tmp_path, name):
    bring(study, FILES / name)
    schema = 'xmlns:x="http://www.w3.org/2001/XMLSchema-instance" x:noNamespaceSchemaLocation=""'
    original = tmp_path / "original.eaf"  # The outside reader needs a schema to be named.
    original.write_text((FILES / name).read_text().replace("AUTHOR=", f"{schema} AUTHOR="))
    assert described(exporting.export(study, tmp_path / name).path) == described(original)


def test_a_controlled_vocabulary_becomes_classes(study, tmp_path):
    document = pympi.Elan.Eaf()
    document.add_language("eng")
    document.add_controlled_vocabulary("Phases")
    for name in ("prep", "stroke"):
        document.add_cv_entry("Phases", name, [(name, "eng", f"The {name}")])
    document.add_linguistic_type("phase", param_dict={
        "LINGUISTIC_TYPE_ID": "phase", "CONTROLLED_VOCABULARY_REF": "Phases", "TIME_ALIGNABLE": "true"
    })  # fmt: skip
    document.add_tier("Words", "phase", part="Mia")
    document.add_annotation("Words", 0, 500, "prep")
    document.to_file(str(path := tmp_path / "hall.eaf"))
    bring(study, path)
    assert rows(study) == "hall Words Mia prep 0-0.5"
    assert study.scheme().classes[-1].definition == "The stroke"
    assert described(exporting.export(study, tmp_path / "out.eaf").path)[0] == described(path)[0]


def test_elan_finds_the_video(tmp_path):
    (tmp_path / "My videos").mkdir()
    video = shutil.copy(FILES / "hall.mp4", tmp_path / "My videos" / "übung 1.mp4")
    with project_of(tmp_path / "p.locate", video) as project:
        span_edits.add(project, 1, "walk", 0, 1)
        path = exporting.export(project, tmp_path / "out.eaf").path
    (link,) = pympi.Elan.Eaf(str(path)).media_descriptors
    assert link["MEDIA_URL"].endswith("/My videos/übung 1.mp4")
    assert link["RELATIVE_MEDIA_URL"] == "./My videos/übung 1.mp4"


def test_a_boris_project_over_two_recordings(study, tmp_path):
    side = {"name": "side", "type": 0, "values": ["left (l)", "right"]}
    events = [[8, "", "run", "", "fast"], [12, "", "run", "", ""], [13, "Mia", "tap", "left", ""]]
    document = {
        "behaviors_conf": {
            "0": {"code": "run", "type": "State event", "key": "r", "category": "Gait"},
            "1": {"code": "tap", "type": "Point event", "modifiers": {"0": side}},
        },
        "observations": {
            "one": {
                "file": {"1": ["C:/hall.mp4", "C:/yard.mp4"]},
                "media_info": {"length": {"C:/hall.mp4": 10}},
                "events": [*events, [15, "", "run", "", ""]],
            }
        },
    }
    (path := tmp_path / "study.boris").write_text(json.dumps(document))
    assert bring(study, path)[0].notes == ["Left out “run” at 15 s: it starts and never stops"]
    assert rows(study) == "hall run 8-10; yard run 0-2; yard Mia tap 3-3"
    assert study.labels(YARD)[1].attributes == {"side": "left"}
    assert [(a.choices, a.keys) for a in study.attributes()] == [(("left", "right"), ("l", ""))]


def test_elan_s_plain_text_export(study, tmp_path):
    (path := tmp_path / "hall.txt").write_text(
        "Hands\tMia\t00:00:01.000\t1.0\t00:00:02.500\t2.5\t00:00:01.500\t1.5\twave\n"
        "Speech\t\t00:00:03.000\t3.0\t00:00:04.000\t4.0\t00:00:01.000\t1.0\thello\n"
    )
    bring(study, path)
    assert rows(study) == "hall Hands Mia wave 1-2.5; hall Speech “hello” 3-4"


def test_babel_s_extra_files_and_activitynet_s_own(tmp_path):
    timed = [{"act_cat": ["walk"], "start_t": 0, "end_t": 1}]
    take = {
        "feat_p": "a.npz",
        "dur": 4,
        "frame_anns": [{"anntr_id": n, "labels": timed} for n in "xy"],
    }
    (path := tmp_path / "l.json").write_text(json.dumps({"1": take}))
    assert [span.author for span in read_any(path).clips["a"].spans] == ["x", "y"]
    nodes = [{"nodeName": "Root", "nodeId": 0}, {"nodeName": "Polo", "nodeId": 1, "parentId": 0}]
    path.write_text(json.dumps({"database": {}, "taxonomy": nodes}))
    assert read_any(path).classes == ["Polo"]
    names = {"v": "/d/v_Ab-1.mp4", "s": "/d/stretch_poses_stageii.npz", "w": "/d/walk .npz"}
    clips = dict.fromkeys(["Ab-1", "stretch_poses_poses", "walk"], ClipLabels([]))
    assert list(candidates(clips, names).values()) == [["v"], ["s"], ["w"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "clip,label,start,end,status\nhall,run,1,2,ok\nyard,run,1,2,",
            "hall run 1-2; yard run 1-2",
        ),
        ("Time,Duration,Behavior\n1,2,run", "hall run 1-3"),
        ("Time,Event\n1,clap", "hall clap 1-1"),
        (
            "time,subject,label,status\n1,Mia,run,START\n2,MIA,run,stop\n3,,run,?",
            "hall Mia run 1-2",
        ),
        (
            "Observation id,Media file,Total length,Behavior,Start (s),Stop (s)\n"
            "a,hall.mp4,20,run,1,2\na,yard.mp4,20,run,13,14",
            "hall run 1-2; yard run 3-4",
        ),
    ],
)
def test_logs_of_events_and_tables_that_look_like_them(study, tmp_path, text, expected):
    (path := tmp_path / "hall.csv").write_text(text)
    bring(study, path)
    assert rows(study) == expected


def test_a_take_is_linked_with_the_video_that_an_elan_file_finds_it_by(tmp_path):
    with project_of(tmp_path / "p.locate", take(tmp_path / "hall.npz")) as project:
        bring(project, FILES / "two_people.eaf")
        assert [(link.path.name, link.offset_s) for link in project.links(1)] == [("hall.mp4", 0)]
