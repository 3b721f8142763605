import json
import subprocess
import sys

import numpy as np
import pytest

from locate_core.errors import InputError
from locate_core.metrics.tubes import evaluate_files, is_tubes_file


def tube(start, end, left=0, **rest):
    return {"boxes": [[frame, left, 0, left + 10, 10] for frame in range(start, end)], **rest}


def write(path, clips):
    path.write_text(json.dumps({"clips": [{"file": k, "tracks": v} for k, v in clips.items()]}))
    return path


def test_the_best_scored_tube_counts_and_not_the_best_fitting(tmp_path):
    truth = write(
        tmp_path / "true.json",
        {"x/a.mp4": [tube(0, 10, label="run")], "b.mp4": [tube(0, 5, label="run")]},
    )
    guesses = [tube(0, 10, score=0.5, label="run"), tube(0, 5, 5, score=0.9, label="run")]
    result = evaluate_files(truth, write(tmp_path / "guess.json", {"a.mp4": guesses}))
    assert result.top_ious == pytest.approx({"a.mp4": 1 / 6, "b.mp4": 0})
    assert (result.video_map, result.missing) == ({0.2: 0.25, 0.5: 0.25}, ["b.mp4"])
    assert result.as_json()["mean_iou"] == pytest.approx(1 / 12)


def test_clips_of_one_name_are_told_apart_by_their_folders(tmp_path):
    truth = write(tmp_path / "true.json", {"x/a.mp4": [tube(0, 4)], "y/a.mp4": [tube(4, 8)]})
    guess = write(
        tmp_path / "guess.json", {"C:\\in\\y\\a.mp4": [tube(4, 8)], "in/x/a.mp4": [tube(0, 4)]}
    )
    assert evaluate_files(truth, guess).mean_iou == 1


def test_other_files_are_told_from_tubes(tmp_path):
    truth, spans = write(tmp_path / "true.json", {"a.mp4": [tube(0, 4)]}), tmp_path / "spans.json"
    spans.write_text('{"results": {}}')
    assert (is_tubes_file(truth), is_tubes_file(spans), is_tubes_file(tmp_path)) == (
        True,
        False,
        False,
    )
    with pytest.raises(InputError, match=r"spans\.json: is not a file of tubes"):
        evaluate_files(truth, spans)
    with pytest.raises(InputError, match="names none of the labelled clips"):
        evaluate_files(truth, write(tmp_path / "guess.json", {"b.mp4": []}))
    with pytest.raises(InputError, match="test part of split '9'"):
        evaluate_files(truth, truth, "9")


@pytest.mark.parametrize(("name", "split"), [("jhmdb", "2"), ("ucf101_24", None)])
def test_it_agrees_with_the_outside_scorer(data, tmp_path, name, split):
    truth, random = data / "video" / name / "gt.json", np.random.default_rng(0)
    clips = json.loads(truth.read_text())["clips"]

    def spoilt(track):
        shift = np.r_[0, np.tile(random.normal(0, 12, 2), 2)]
        label = track["label"] if random.random() < 0.7 else clips[0]["label"]
        rows = track["boxes"][random.integers(8) :] + shift
        return {"boxes": rows.tolist(), "label": label, "score": round(random.random(), 1)}

    guess = write(
        tmp_path / "guess.json",
        {c["file"]: [spoilt(t) for t in c["tracks"] * 2] for c in clips[3:]},
    )
    command = [sys.executable, data.parent / "tools" / "score_tubes.py", truth, guess]
    outside = subprocess.check_output(command + ["--split", split] * bool(split), text=True)
    assert evaluate_files(truth, guess, split).as_text() == outside.strip()
