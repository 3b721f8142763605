import pytest

from locate_core.errors import InputError
from locate_core.labels.formats import read_labels
from locate_core.labels.span import Span
from locate_core.project import span_edits, track_edits
from locate_core.project.exchange import exporting, importing
from locate_core.project.store.names import MAX_CLASSES
from tests.project.studio import bring, project_of, said, walker, work


@pytest.fixture
def table(tmp_path):
    def write(name, *rows):
        (tmp_path / name).write_text("\n".join(["clip,label,start,end", *rows]))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "later",
    [
        "labels.csv",
        "labels_fixed.csv",
        "labels (1).csv",
        "Labels v2.csv",
        "labels2.csv",
        "corrected.csv",
    ],
)
def test_a_later_version_replaces_the_earlier(project, table, tmp_path, later):
    bring(project, table("labels.csv", "a,punch,1,3", "a,sit,0,1", "a,run,3,4", "b,walk,0,1"))
    before = work(project)
    preview, edit = bring(project, table(later, "a,punch,1.5,3.2", "a,run,3,4"))
    assert preview.notes == ["Replaces 2 labels from labels.csv, as a later version of it"]
    exported = read_labels(exporting.export(project, tmp_path / "out.json").path).clips
    assert exported["a"].spans == [Span("punch", 1.5, 3.2), Span("run", 3, 4)]
    assert (len(exported["b"].spans), project.authors()) == (1, ["labels.csv"])
    assert not bring(project, tmp_path / later)[1].changes
    project.database.replay(edit.inverse())
    assert work(project) == before


@pytest.mark.parametrize("names", [("ana.csv", "bo.csv"), ("rater1.csv", "rater2.csv")])
def test_two_people_s_files_are_both_kept_and_both_exported(project, table, tmp_path, names):
    bring(project, table(names[0], "a,punch,1,3"))
    preview, _ = bring(project, table(names[1], "a,punch,1.5,3.2"))
    assert preview.notes[0].startswith(f"Keeps the labels imported as “{names[0]}”")
    assert exporting.export(project, tmp_path / "out.csv").summary == "2 labels of 1 clip"


def test_an_author_s_other_file_corrects_only_what_it_overlaps(project, table):
    bring(project, table("monday.csv", "a,walk,0,1", "a,walk,2,3", "a,sit,2,3"), author="kim")
    bring(project, table("tuesday.csv", "a,walk,2.5,3.5"), author="kim")
    assert said(project, 1) == [("walk", 0, 1), ("sit", 2, 3), ("walk", 2.5, 3.5)]


def test_what_was_drawn_or_edited_here_is_never_replaced(project, table):
    bring(project, table("labels.csv", "a,punch,1,3"), author="ana")
    span_edits.retime(project, {project.labels(1)[0]: (1, 2.5)})
    span_edits.add(project, 1, "sit", 3, 4)
    bring(project, table("labels.csv", "a,kick,0,1"), author="ana")
    assert said(project, 1) == [("kick", 0, 1), ("punch", 1, 2.5), ("sit", 3, 4)]


def test_a_later_file_of_tracks_replaces_the_earlier(project, folder, tmp_path):
    with project_of(tmp_path / "cvat.locate", folder) as source:
        track_edits.replace(source, 3, [], [walker(0), walker(60)])
        track_edits.label(source, source.actors(3), "walk")
        bring(project, exporting.export(source, tmp_path / "v.xml").path)
        track_edits.remove(source, source.actors(3)[1:])
        track_edits.replace(source, 3, [], [walker(30)])
        track_edits.label(source, source.actors(3), "run")
        bring(project, exporting.export(source, tmp_path / "v_fixed.xml").path)
    assert [(a.track.box_at(0)[0], a.track.actions) for a in project.actors(3)] == [
        (0, (Span("run", 0, 2),)),
        (30, (Span("run", 0, 2),)),
    ]


def test_a_preview_refuses_what_the_import_would_and_names_the_row(project, table):
    long = table("long.csv", "a,walk,0,1", f"a,{'x' * 201},1,2")
    assert importing.preview(project, long).notes == [
        "Left out line 3: A class needs a name of 1 to 200 characters"
    ]
    room = MAX_CLASSES - len(project.classes())
    rows = [f"a,class {number},0,1" for number in range(room + 1)]
    with pytest.raises(InputError, match=rf"many\.csv: line {room + 2}: .*20,000 classes"):
        importing.preview(project, table("many.csv", *rows))
    bring(project, table("many.csv", *rows[:-1]))
    assert len(project.classes()) == MAX_CLASSES
