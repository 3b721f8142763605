import json
import math

import numpy as np
import pympi
import pytest

from locate_core.errors import InputError
from locate_core.labels.formats import FORMATS, babel
from locate_core.project import class_edits, clip_edits, span_edits, training_set
from locate_core.project.exchange import exporting, importing
from tests.project.studio import bring, project_of, propose, said, take, work
from tests.video.clips import write_clip

NAMES = ["=1+1", "<b>x</b>", "'; --", 'a,"b";c', "走る", "مشي", "🙂 &amp;", "-1", "'=x", "#1"]


@pytest.fixture(scope="module")
def rates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rates")
    for seed, fps in enumerate([24, 30000 / 1001, 100, 120, 250]):
        take(folder / f"at {fps:.2f}" / "take.npz", seed, 3.01, fps)
    times_s = np.cumsum(np.random.default_rng(0).choice([0.004, 0.033, 0.2], 40))
    write_clip(folder / "uneven.mkv", times_s=times_s)
    return folder


@pytest.mark.parametrize("name", FORMATS)
def test_round_trips_are_exact_to_the_frame(rates, tmp_path, name):
    with project_of(tmp_path / "p.locate", rates) as project:
        for clip in project.clips():
            clock, last = project.clock(clip.id), clip.frames
            edges = [(0, 1), (last - 1, last), (0, last), *((n, n + 7) for n in range(3, 10))]
            for label, (start, end) in zip(NAMES, edges, strict=True):
                span_edits.add(project, clip.id, label, clock.time_s(start), clock.time_s(end))
        written = exporting.export(project, tmp_path / f"out{FORMATS[name].suffix}", name).path
        assert not bring(project, written)[1].changes
        with project_of(tmp_path / "q.locate", rates, author="bo", read=False) as other:
            preview, edit = bring(other, written)
            assert preview.summary() == "60 new labels in 6 of 6 clips"
            for clip in project.clips():
                assert said(other, clip.id) == said(project, clip.id)
            assert other.authors() == ["ana"]
            assert not bring(other, written)[1].changes
            other.database.replay(edit.inverse())
            assert (other.label_set().clips, len(other.classes())) == ({}, 20)


def test_elan_files_pass_an_outside_reader_with_no_overlap_in_a_tier(project, tmp_path):
    spans = [("walk", 0, 2), ("<b>&", 1, 3), ("sit", 1.5, 1.6), ("run", 2, 4)]
    for span in spans:
        span_edits.add(project, 3, *span)
    document = pympi.Elan.Eaf(str(exporting.export(project, tmp_path / "v.eaf").path))
    tiers = [sorted(document.get_annotation_data_for_tier(t)) for t in document.get_tier_names()]
    assert tiers == [
        [(0, 2000, "walk"), (2000, 4000, "run")],
        [(1000, 3000, "<b>&")],
        [(1500, 1600, "sit")],
    ]
    assert document.media_descriptors[0]["MEDIA_URL"] == project.clip(3).path.as_uri()


def test_elan_files_stay_inside_their_folder(project, tmp_path):
    project.database.query("UPDATE clips SET key = '../../evil' WHERE id = 1")
    for clip_id in (1, 2):
        span_edits.add(project, clip_id, "walk", 0, 1)
    folder = exporting.export(project, tmp_path / "deep" / "er" / "out.eaf").path
    assert set(tmp_path.rglob("*.eaf")) == {folder / "b.eaf", folder / "__/__/evil.eaf"}


def test_an_elan_file_finds_its_video_by_folder(tmp_path):
    for name in ("x", "y"):
        (tmp_path / name).mkdir()
        write_clip(tmp_path / name / "v.mp4", 30)
    document = pympi.Elan.Eaf()
    document.add_linked_file("file:///C:/Users/kim/y/v.mp4", mimetype="video/mp4")
    document.add_annotation("default", 0, 400, "walk")
    document.to_file(str(tmp_path / "session.eaf"))
    with project_of(tmp_path / "p.locate", tmp_path / "x" / "v.mp4") as project:
        project_of(project.path, tmp_path / "y" / "v.mp4").close()
        bring(project, tmp_path / "session.eaf")
        assert (said(project, 1), said(project, 2)) == ([], [("walk", 0, 0.4)])


def test_a_preview_says_what_does_not_match_and_changes_no_work(project, folder, tmp_path):
    for name in ("x", "y"):
        take(folder / name / "twin.npz")
    project_of(project.path, folder).close()
    rows = [
        "a,Walk,0,4.02",
        "a,roll,3,4.4",
        "a,sit,4.1,4.3",
        "b,walk,50,60",
        "c,walk,0,1",
        "twin,walk,0,1",
    ]
    (path := tmp_path / "l.csv").write_text("\n".join(["clip,label,start,end", *rows]))
    before, preview = work(project), importing.preview(project, path)
    assert work(project) == before
    assert preview.unmatched == {
        "b": "b lasts 4.00 s, but these labels are for 60.00 s",
        "c": "no clip in the project has this name",
        "twin": "several clips fit: x/twin, y/twin",
    }
    assert preview.new_classes == ["roll"]
    assert preview.notes == [
        "Cut 1 span at the clip's end",
        "Left out 1 span that began after the clip's end",
    ]
    importing.apply(project, preview)
    assert not importing.apply(project, preview).changes
    assert said(project, 1) == [("walk", 0, 4), ("roll", 3, 4)]
    assert project.authors() == ["l.csv"]


def test_labels_for_a_clip_that_cannot_be_read_are_kept(tmp_path):
    (path := tmp_path / "l.csv").write_text("clip,label,start,end\ngone,walk,0,1.5")
    with project_of(tmp_path / "p.locate", tmp_path / "gone.npz", read=False) as project:
        assert "not checked" in bring(project, path)[0].notes[0]
        for name, known in FORMATS.items():
            written = exporting.export(project, tmp_path / f"{name}{known.suffix}", name).path
            assert not bring(project, written)[1].changes
        assert said(project, 1) == [("walk", 0, 1.5)]


def test_an_import_follows_renamed_classes(project, tmp_path):
    class_edits.rename(project, project.class_ids()["walk"], "stroll")
    (path := tmp_path / "anything.csv").write_text("label,first_frame,last_frame\nwalk,30,59")
    bring(project, path, clip_id=2)
    assert said(project, 2) == [("stroll", 1, 2)]


def test_results_become_labels_that_are_known_to_be_a_model_s(project, tmp_path):
    results = {"a": [{"label": "walk", "segment": [0, 1], "score": 0.75}]}
    (path := tmp_path / "guess.json").write_text(json.dumps({"results": results}))
    bring(project, path, done=True)
    (label,) = project.labels(1)
    assert (label.author, label.origin_model, label.origin_score) == ("guess.json",) * 2 + (0.75,)
    assert not project.clip(1).done


def test_percentages_become_seconds_and_babel_s_terms_are_kept(tmp_path):
    document = {"x-000012.mp4@1": {"subset": "training", "actions": [[0, 25, 99.0], [1, 9, 3]]}}
    (path := tmp_path / "BT_action.json").write_text(json.dumps(document))
    with project_of(tmp_path / "p.locate", take(tmp_path / "000012.npz"), read=False) as project:
        bring(project, path, done=True)
        taught = training_set.reviewed_labels(project)
        assert said(project, 1) == [("walk", 1, 4)]
        assert (taught.terms, taught.clips["000012"].labelled_s) == ([babel.TERMS], math.inf)
        assert babel.TERMS in exporting.export(project, tmp_path / "out.csv").notes[-1]


def test_imported_subsets_hold_and_testing_clips_teach_nothing(project, tmp_path):
    spans = [{"label": "walk", "segment": [0, 1]}]
    clips = {
        key: {"subset": name, "annotations": spans} for key, name in (("a", "val"), ("b", "test"))
    }
    (path := tmp_path / "l.json").write_text(json.dumps({"database": clips}))
    bring(project, path)
    assert training_set.settled_subsets(project) == {"a": "validation", "b": "testing"}
    assert list(training_set.reviewed_labels(project).clips) == ["a"]


def test_an_export_says_what_it_cannot_hold(project, tmp_path):
    span_edits.accept(project, propose(project, 1)[:1])
    clip_edits.set_note(project, 1, "check")
    clip_edits.set_done(project, 2, True)
    assert exporting.export(project, tmp_path / "out.csv").notes == [
        "CSV cannot hold that 1 label began as a model's proposals",
        "CSV cannot hold the notes or flags of 1 clip",
        "CSV cannot hold which clips are unfinished, so 1 clip will read as labelled in full",
        "CSV cannot hold 1 clip marked done with no labels",
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_never_replaces_the_project_or_its_media(project, name):
    span_edits.add(project, 1, "walk", 0, 1)
    for path in (project.path, project.clip(2).path):
        with pytest.raises(InputError, match="would be overwritten"):
            exporting.export(project, path, name)


def test_real_pku_mmd_labels_find_their_take(data, tmp_path):
    formats = data / "motion-formats"
    with project_of(tmp_path / "p.locate", formats / "pkummd_0160-L_skeleton.txt") as project:
        preview, _ = bring(project, formats / "pkummd_0160-L_label.txt")
        assert not preview.unmatched
        assert said(project, 1)[0] == ("check time", 134 / 30, 207 / 30)
