"""Orders for the review queue, simulated with the CMU training labels over three seeds.

python -m benchmarks.queue

Each order starts from the same random takes, and picks more with the model trained so far, from
scratch. Models are scored on the validation takes and on subject groups that no order may pick.
"""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import cmu_dataset, cmu_index
from locate_core.compute import choose_device
from locate_core.labels.span import WEAKEST_PROPOSAL
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import HALF, evaluate
from locate_core.training.job import TrainingJob
from locate_core.training.pipeline import train
from locate_core.training.recipe import recipe_for
from locate_core.training.runs import Run

BUDGETS = (150, 300, 600)  # spans labelled
MORE_AT_RANDOM = 1200


def by_rare_classes(spans, labelled):
    expected = defaultdict(float)
    for span in spans:
        expected[span.label] += span.score
    news = sum(min(count, 2) / (1 + labelled[name]) for name, count in expected.items())
    return news / (1 + sum(expected.values()))


def by_uncertainty(spans, labelled):
    """The window's order: see `review_priorities`."""
    return sum(s.score * (1 - s.score) for s in spans) / (1 + sum(s.score for s in spans))


ORDERS = {"random": lambda *_: 0, "uncertainty": by_uncertainty, "rare classes": by_rare_classes}


def fit(data, takes, seed):
    recipe = recipe_for(
        "default", ["schedule.steps=300", "schedule.rows=4", f"schedule.seed={seed}"]
    )
    with TemporaryDirectory() as folder:
        course = TrainingJob(replace(data, training=takes, validation=[]), recipe, choose_device())
        train(course, Run(Path(folder)))
        return Proposer.load(folder)


def extend(chosen, pool, proposer, value, budget):
    """As in the window, the counts of labels rise with each clip while the proposals stay."""
    rest = [take for take in pool if take not in chosen]
    found = (
        proposer.propose((t.motion for t in rest), WEAKEST_PROPOSAL)
        if proposer
        else [[]] * len(rest)
    )
    waiting, chosen = dict(zip(rest, found, strict=True)), list(chosen)
    while (counts := Counter(s.label for take in chosen for s in take.spans)).total() < budget:
        chosen.append(max(waiting, key=lambda take: value(waiting[take], counts)))
        del waiting[chosen[-1]]
    return chosen


def main():
    data = cmu_dataset()
    labelled = [take for take in data.training if take.labelled]
    scored = [*data.validation, *(t for t in labelled if cmu_index()[t.key]["group"] % 4 == 0)]
    results = defaultdict(list)
    for seed in range(3):
        pool = [take for take in labelled if take not in scored]
        random.Random(seed).shuffle(pool)
        first = extend([], pool, None, ORDERS["random"], BUDGETS[0])
        start = fit(data, first, seed)
        for name, value in ORDERS.items():
            chosen, proposer = first, start
            for budget in (*BUDGETS[1:], *[MORE_AT_RANDOM] * (name == "random")):
                chosen = extend(chosen, pool, proposer, value, budget)
                proposer = fit(data, chosen, seed)
                found = proposer.propose((take.motion for take in scored), 0)
                result = evaluate(dict(enumerate(t.spans for t in scored)), dict(enumerate(found)))
                minutes = sum(take.motion.duration_s for take in chosen) / 60
                results[name, budget].append((result.map_by_threshold[HALF], len(chosen), minutes))
    for (name, budget), rows in results.items():
        (score, takes, minutes), each = np.mean(rows, 0), np.round(rows, 1)[:, 0]
        print(
            f"{name}, {budget} spans ({takes:.0f} takes, {minutes:.0f} min): mAP@0.5 {score:.1f} {each}"
        )


if __name__ == "__main__":
    main()
