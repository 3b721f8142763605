"""Proposals with no labels: of classes by their names, and of movements that have no name.

python -m benchmarks.naming [MODEL]
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import DATA, unpack, unpack_cmu
from locate_core.labels.formats import read_labels
from locate_core.labels.span import bounds, overlap
from locate_core.labels.vocabulary import BT20
from locate_core.locate.naming import NAMED_THRESHOLD
from locate_core.metrics.detection import HALF, evaluate
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import find_takes
from locate_core.workflows.predict import predict
from locate_core.workflows.wanted import Wanted

FEWEST_SPANS = 5
AMONG_THE_20 = {*BT20, "run or jog", "hit or punch"}


def proposals(folder, wanted, min_score=None):
    out = folder.with_suffix(".json")
    found = predict(
        find_takes([folder]), out, ReadOptions(), wanted, min_score=min_score, overwrite=True
    )
    return {take.key: spans for take, (_, spans) in found.items()}


def by_name(title, folder, clips, names, model):
    truth = {key: [s for s in clip.spans if s.label in names] for key, clip in clips.items()}
    result = evaluate(truth, proposals(folder, Wanted.of_names(model, names), 0), NAMED_THRESHOLD)
    print(f"{title} by name: mAP@0.5 {result.map_by_threshold[HALF]:.1f}, F1 {result.f1:.3f}")
    print("  " + ", ".join(f"{name} {row[HALF]:.0f}" for name, row in result.ap.items()))


def covered(title, folder, clips, model):
    """The true spans that some proposal fits, whatever its class."""
    for unnamed in (False, True):
        found = proposals(folder, Wanted.of_names(model, unnamed=unnamed))
        fits = np.concatenate(
            [
                overlap(bounds(c.spans)[:, None], bounds(found[k])).max(1, initial=0)
                for k, c in clips.items()
            ]
        )
        each = sum(len(found[key]) for key in clips) / len(fits)
        print(
            f"{title}, unnamed={unnamed}: {np.mean(fits >= 0.5):.1%} fitted, {each:.2f} proposals each"
        )


def main(model="default"):
    with TemporaryDirectory() as name:
        folder = Path(name)
        unpack_cmu(folder / "cmu", "validation")
        clips = read_labels(DATA / "cmu" / "bt114.json").subset("validation")
        counts = Counter(span.label for clip in clips.values() for span in clip.spans)
        names = [
            n for n, count in counts.items() if count >= FEWEST_SPANS and n not in AMONG_THE_20
        ]
        by_name("BABEL's other classes", folder / "cmu", clips, names, model)
        for title in ("utkinect", "pku_pairs"):
            labels = unpack(title, folder / title)
            by_name(title, folder / title, labels.clips, labels.classes, model)
            covered(title, folder / title, labels.clips, model)


if __name__ == "__main__":
    main(*sys.argv[1:])
