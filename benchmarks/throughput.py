"""Times real time on one thread, from files to written spans, and how cost grows with a take.

python -m benchmarks.throughput
"""

import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.data import cmu_takes, unpack_cmu
from locate_core.cli.predicting import predict
from locate_core.locate.card import Card, Part, read_card
from locate_core.locate.checkpoint import save_model
from locate_core.locate.model import LocATe
from locate_core.locate.proposer import Proposer
from locate_core.motion.motion import Motion
from locate_core.training.recipe import recipe_for


def save_paper_model(path):
    """Its time does not depend on its weights. Untrained, it also has no spans to write."""
    recipe, classes = recipe_for("paper"), read_card("default").classes
    part = Part(classes=classes, model=recipe.model, decoding=recipe.decoding)
    save_model(path, [LocATe(recipe.model, len(classes))], Card(name="paper", parts=[part]))


def main():
    torch.set_num_threads(1)
    with TemporaryDirectory() as name:
        folder = Path(name)
        seconds = unpack_cmu(folder / "takes", "training", "validation", "testing")
        save_paper_model(folder / "paper.safetensors")
        runs = {
            "default": {},
            "default --all": {"everything": True},
            "paper": {"model": str(folder / "paper.safetensors")},
        }
        for title, options in runs.items():
            began = time.process_time()
            predict([folder / "takes"], folder / "spans.json", device="cpu", **options)
            print(f"{title}: {seconds / (time.process_time() - began):,.0f} times real time")

    proposer = Proposer.load(device="cpu")
    joints = np.concatenate([motion.joints for _, motion in cmu_takes("validation")])
    for minutes in (1, 6, 60):
        take, began = Motion(joints[: minutes * 1800], 30), time.process_time()
        proposer.propose([take])
        spent = time.process_time() - began
        tracemalloc.start()
        proposer.propose([take])
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        print(f"a take of {minutes} min: {spent:.2f} s, arrays peak at {peak_mb:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
