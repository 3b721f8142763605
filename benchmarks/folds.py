"""A short form of the default recipe, scored on three folds of CMU's training takes by subject group.

python -m benchmarks.folds [SETTING=VALUE ...]

Each fold trains from scratch, with no teachers, and sees neither its takes' motion nor their captions.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import DATA, cmu_index, cmu_takes
from benchmarks.proposals import scores
from locate_core.compute import choose_device
from locate_core.labels.formats import read_labels
from locate_core.locate.proposer import Proposer
from locate_core.training.pipeline import train
from locate_core.training.pretraining.recipes import job_for
from locate_core.training.runs import Run

FOLDS = 3
SHORT = ["schedule.teachers=0", "schedule.steps=1000", "schedule.averaging=0.995"]


def held_out_takes(clips):
    spans = Counter()
    for key, clip in clips.items():
        spans[cmu_index()[key]["group"]] += len(clip.spans)
    folds, loads = {}, [0] * FOLDS
    for group, count in spans.most_common():
        if count:
            folds[group] = loads.index(min(loads))
            loads[folds[group]] += count
    return [{k for k, e in cmu_index().items() if folds.get(e["group"]) == n} for n in range(FOLDS)]


def main(*changes):
    clips = read_labels(DATA / "cmu" / "bt20.json").subset("training")
    whole = job_for("draft", DATA, choose_device(), [*SHORT, *changes])
    ranked, shown = {}, {}
    for fold, keys in enumerate(held_out_takes(clips)):
        rest = [take for take in whole.data.training if take.key not in keys]
        with TemporaryDirectory() as folder:
            train(replace(whole, data=replace(whole.data, training=rest)), Run(Path(folder)))
            proposer = Proposer.load(folder)
        held = {key: m for key, m in cmu_takes("training") if key in keys and key in clips}
        for found, least in ((ranked, 0), (shown, None)):
            found |= zip(held, proposer.propose(held.values(), least), strict=True)
        print(
            f"fold {fold}:",
            scores({key: clips[key].spans for key in held}, ranked, shown),
            flush=True,
        )
    print("pooled:", scores({key: clips[key].spans for key in ranked}, ranked, shown))


if __name__ == "__main__":
    main(*sys.argv[1:])
