"""Where the data sets are. None of them is part of the project."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np

from locate_core.labels.formats import read_labels
from locate_core.motion.motion import Motion
from locate_core.training.data.dataset import Dataset, TrainingTake

DATA = Path(os.environ.get("LOCATE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@cache
def cmu_index():
    """Each CMU take's subset, subject group, description and known duplicates."""
    return json.loads((DATA / "cmu" / "index.json").read_text())["trials"]


def cmu_takes(*subsets):
    """Yields the key and motion of each CMU take in those subsets."""
    for key, entry in cmu_index().items():
        if entry["subset"] in subsets:
            with np.load(DATA / "cmu" / entry["file"]) as packed:
                yield key, Motion(np.ascontiguousarray(packed[key], np.float32), 30.0)


def labelled_set(name):
    """The labels and the motions of one of the sets that have a `motion.npz`."""
    labels = read_labels(DATA / name / "labels.json")
    with np.load(DATA / name / "motion.npz") as packed:
        return labels, {key: Motion(packed[key].astype("f4"), 30.0) for key in labels.clips}


def cmu_dataset():
    """The BT20 takes, and the training takes that have no labels."""
    labels = read_labels(DATA / "cmu" / "bt20.json")

    def takes(subset):
        for key, motion in cmu_takes(subset):
            clip = labels.clips.get(key)
            yield (
                TrainingTake(key, motion, clip.spans, clip.labelled_s)
                if clip
                else TrainingTake(key, motion)
            )

    validation = [take for take in takes("validation") if take.labelled]
    return Dataset(labels.classes, list(takes("training")), validation)


def unpack(name, folder):
    """A file for each take of a set, and its labels. Pairs are written as PKU-MMD's own files."""
    folder.mkdir(parents=True, exist_ok=True)
    with np.load(
        DATA / name / ("skeletons.npz" if name == "pku_pairs" else "motion.npz")
    ) as packed:
        for key, values in packed.items():
            if name == "pku_pairs":  # stored as steps from frame to frame, in millimetres
                np.savetxt(folder / f"{key}.txt", values.cumsum(1).T / 1000, "%g")
            else:
                np.savez(folder / key, joints=values.astype(np.float32), fps=30.0)
    return read_labels(DATA / name / "labels.json")


def unpack_cmu(folder, *subsets):
    """A file for each take, as a user's folder would hold them. Gives their seconds of motion."""
    folder.mkdir(parents=True, exist_ok=True)
    seconds = 0
    for key, motion in cmu_takes(*subsets):
        np.savez(folder / f"{key}.npz", joints=motion.joints, fps=motion.fps)
        seconds += motion.duration_s
    return seconds
