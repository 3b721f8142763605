"""A minute of training on a user's own classes, and what adding a class does to the others.

python -m benchmarks.finetuning
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import DATA, cmu_takes, unpack, unpack_cmu
from locate_core.labels.formats import read_labels
from locate_core.labels.span import Span
from locate_core.locate.card import read_card
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import HALF, evaluate
from locate_core.metrics.tables import headline

NEW_CLASS = "squat"


def train(motions, labels, out, *options, minutes=1):
    command = [
        "train",
        "--motions",
        motions,
        "--labels",
        labels,
        "--out",
        out,
        f"--minutes={minutes}",
    ]
    subprocess.run(
        [sys.executable, "-m", "locate_core", *command, *options], capture_output=True, check=True
    )


def score(run, labels):
    """On the validation takes, of the classes that the labels have."""
    labels, results = (
        read_labels(labels),
        json.loads((run / "validation.json").read_text())["results"],
    )
    found = {
        key: [
            Span(s["label"], *s["segment"], s["score"])
            for s in spans
            if s["label"] in labels.classes
        ]
        for key, spans in results.items()
    }
    truth = {key: labels.clips[key].spans for key in found}
    return headline(evaluate(truth, found, read_card(run).threshold_of))


def own_classes(folder):
    unpack("utkinect", folder / "utkinect")
    for start in ("default", "open", "scratch"):
        options = [] if start == "scratch" else ["--from", start]
        labels = DATA / "utkinect" / "labels.json"
        train(folder / "utkinect", labels, folder / start, *options)
        print(f"UTKinect from {start}:", score(folder / start, labels))


def pairs(folder):
    unpack("pku_pairs", folder / "pku")
    labels = DATA / "pku_pairs" / "labels.json"
    train(folder / "pku", labels, folder / "pairs", "--from", "default", minutes=2)
    print("PKU-MMD's pairs, two minutes from default:", score(folder / "pairs", labels))


def one_more_class(folder):
    """The training takes that show the new class, with their labels of the old classes too."""
    unpack_cmu(folder / "cmu", "training")
    old, more = (
        json.loads((DATA / "cmu" / name).read_text())["database"]
        for name in ("bt20.json", "bt60.json")
    )
    database = {
        key: old[key] | {"annotations": old[key]["annotations"] + spans}
        for key, clip in more.items()
        if key in old
        and clip["subset"] == "training"
        and (spans := [a for a in clip["annotations"] if a["label"] == NEW_CLASS])
    }
    (folder / "labels.json").write_text(json.dumps({"database": database}))
    train(folder / "cmu", folder / "labels.json", folder / "tuned", "--from", "default")
    clips = read_labels(DATA / "cmu" / "bt20.json").subset("validation")
    takes = {key: motion for key, motion in cmu_takes("validation") if key in clips}
    for model in ("default", folder / "tuned"):
        found = dict(zip(takes, Proposer.load(model).propose(takes.values(), 0), strict=True))
        mean = evaluate({key: clips[key].spans for key in takes}, found).map_by_threshold[HALF]
        when = "before" if model == "default" else f"after adding it from {len(database)} takes"
        print(f"BT20 mAP@0.5 beside {NEW_CLASS}, {when}: {mean:.1f}")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        own_classes(Path(name))
        pairs(Path(name))
        one_more_class(Path(name))
