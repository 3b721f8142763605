"""A recipe's score on three folds, by subject group, of the CMU training takes.

python -m benchmarks.folds [SETTING=VALUE ...]
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import cmu_dataset, cmu_index
from locate_core.compute import choose_device
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import evaluate
from locate_core.metrics.tables import headline
from locate_core.training.job import TrainingJob
from locate_core.training.pipeline import train
from locate_core.training.recipe import recipe_for
from locate_core.training.runs import Run

FOLDS = 3


def group_of(take):
    return cmu_index()[take.key]["group"]


def main(*changes):
    data, spans = cmu_dataset(), Counter()
    for take in data.training:
        spans[group_of(take)] += len(take.spans)
    folds, loads = {}, [0] * FOLDS
    for group, count in spans.most_common():
        if count:
            folds[group] = loads.index(min(loads))
            loads[folds[group]] += count

    truth, ranked, shown = {}, {}, {}
    for fold in range(FOLDS):
        rest = [take for take in data.training if folds.get(group_of(take)) != fold]
        held = [
            take for take in data.training if take.labelled and folds.get(group_of(take)) == fold
        ]
        with TemporaryDirectory() as folder:
            job = TrainingJob(
                replace(data, training=rest), recipe_for("default", changes), choose_device()
            )
            train(job, Run(Path(folder)))
            proposer = Proposer.load(folder)
        for take, found in zip(
            held, proposer.propose((take.motion for take in held), 0), strict=True
        ):
            truth[take.key], ranked[take.key] = take.spans, found
            shown[take.key] = [span for span in found if span.score >= proposer.card.threshold]
    print(
        headline(evaluate(truth, ranked)).partition("  F1")[0],
        f" F1@0.5 {evaluate(truth, shown).f1:.3f}",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
