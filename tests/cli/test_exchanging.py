import pytest

from locate_core.project import backups, span_edits
from tests.project.studio import project_of, said, take

TABLE = "clip;label;start;end\na;walk;0,5;1\nlost;run;0;1\n"


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path / "p.locate", take(tmp_path / "a.npz"), read=False) as made:
        yield made


def test_import_backs_up_adds_once_and_names_what_it_left_out(cli, project, tmp_path):
    (path := tmp_path / "l.csv").write_text(TABLE)
    assert (
        "Would add 1 new label in 1 of 2 clips"
        in cli("import", project.path, path, "--dry-run").err
    )
    assert (said(project, 1), backups.listed(project.path)) == ([], [])
    outcome = cli("import", project.path, path, "--author", "kim", "--done")
    assert (outcome.code, outcome.out) == (0, "")
    assert "Left out lost: no clip in the project has this name" in outcome.err
    assert len(backups.listed(project.path)) == 1
    assert "0 new labels in 1 of 2 clips; 1 already here" in cli("import", project.path, path).err
    assert (said(project, 1), project.authors()) == ([("walk", 0.5, 1)], ["kim"])
    assert project.clip(1).done


def test_a_colleague_s_project_brings_the_agreement(cli, project, tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ana")
    span_edits.add(project, 1, "walk", 0, 2)
    with project_of(tmp_path / "bo.locate", tmp_path / "a.npz", author="bo") as other:
        span_edits.add(other, 1, "walk", 0, 1)
    assert "walk: F1 1.00, kappa 0.50" in cli("import", project.path, other.path).err


def test_export_says_what_it_wrote_and_what_it_could_not(cli, project, tmp_path):
    span_edits.add(project, 1, "walk", 0, 2)
    outcome = cli("export", project.path, tmp_path / "out.csv", "--clip", "a", "--author", "ana")
    assert outcome.err.startswith("Wrote 1 label of 1 clip")
    assert "CSV cannot hold" in outcome.err
    assert "a,walk,0.000000,2.000000,ana" in (tmp_path / "out.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "gone.csv"], "gone.csv: No such file"),
        (["import", "a.npz"], "a.npz: not a label file"),
        (["import", "other.csv"], "other.csv: fits none of the project's clips; lost: no clip"),
        (["import", "other.csv", "--clip", "z"], "no clip called 'z'"),
        (["export", "out.doc"], "out.doc: its ending does not tell the format"),
        (["export", "out.json", "--format", "yolo"], "no format is called 'yolo'"),
        (["export", "out.xml"], "has no tracks"),
        (["export", "out.csv", "--author", "zed"], "no work by 'zed'"),
        (["export", "p.locate", "--format", "csv"], "would be overwritten"),
    ],
)
def test_bad_input_gets_one_line(cli, project, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.csv").write_text("clip,label,start,end\nlost,run,0,1")
    outcome = cli(arguments[0], project.path, *arguments[1:])
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert cause in outcome.err
