import json
import subprocess
import sys

import pytest

from locate_core.locate.choice import search_model
from locate_core.motion.library import find_takes
from locate_core.project import clip_edits
from tests.search.takes import add_takes, turned
from tests.synthetic import save_take


def test_json_has_a_line_for_each_query(cli, project):
    result = cli("search", project.path, "jump", "banana", "stage/whole@2-4", "--top", 2, "--json")
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert (result.code, result.err) == (0, "")
    assert [(line["query"], len(line["hits"])) for line in lines] == [
        ("jump", 2),
        ("banana", 2),
        ("stage/whole@2-4", 2),
    ]
    assert list(lines[0]["hits"][0]) == ["clip", "start", "end", "score", "weak", "matched"]
    assert [line["hits"][0]["weak"] for line in lines] == [False, True, False]


def test_a_printed_hit_can_be_given_back_as_an_example_or_a_mark(cli, project):
    result = cli("search", project.path, "sitting", "--folder", "gym")
    hit = result.out.splitlines()[0].split(maxsplit=1)[1]
    assert "read as sit" in result.err
    assert "stage/whole@2" in cli("search", project.path, hit, "--top", 1).out
    assert hit not in cli("search", project.path, "sit", "--bad", hit).out


def test_a_bad_query_gets_one_line_and_the_good_ones_are_answered(cli, project):
    result = cli("search", project.path, "run then", "jump", "--json")
    assert (result.code, len(result.out.splitlines())) == (1, 1)
    assert result.err == f"{project.path}: 'run then': 'then' needs an action after it\n"


def test_missing_takes_are_indexed_first_and_a_bad_one_is_named_once(cli, project, take, tmp_path):
    add_takes(project, {"late": take.cut(22, 29)})
    (tmp_path / "broken.bvh").write_text("HIERARCHY")
    (tmp_path / "film.mp4").write_text("never read")
    files = [tmp_path / "broken.bvh", tmp_path / "film.mp4"]
    clip_edits.add(project, find_takes(files, videos=True))
    first, second = (cli("search", project.path, "sit", "--json") for _ in range(2))
    assert '"late"' in first.out and first.out == second.out
    assert ("broken.bvh" in first.err, first.err.count("\n"), second.err) == (True, 1, "")


def test_the_model_is_a_setting_of_the_project(cli, project):
    assert "choose from default, open" in cli("search", project.path, "sit", "--model", "big").err
    assert cli("search", project.path, "sit", "--model", "Open").out
    assert search_model(project).name == "open"


def test_a_take_outside_the_project_can_be_the_example(cli, project, take, tmp_path):
    path = save_take(tmp_path / "phone.npz", turned(take.cut(9, 29)))
    pose = save_take(tmp_path / "pose.npz", take.cut(25.5, 25.55))
    result = cli("search", project.path, f"{path}@3-8", pose, "--json", "--name", "whole")
    jump, seated = (json.loads(line)["hits"][0] for line in result.out.splitlines())
    assert (jump["start"], jump["end"]) == pytest.approx((12, 16.5), abs=1)
    assert 23 < seated["start"] < 25.5 < seated["end"]
    assert len(project.clips()) == 4
    assert "not a stretch of 'phone.npz'" in cli("search", project.path, f"{path}@3-80").err


def test_a_query_loads_no_torch(project):
    code = (
        "import sys; from pathlib import Path; from locate_core.cli.searching import search;"
        "search(Path(sys.argv[1]), ['walk then jump', 'whole@2-4']); print('torch' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, project.path], capture_output=True, text=True
    )
    assert "stage/whole" in done.stdout and done.stdout.endswith("False\n")
