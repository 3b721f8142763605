"""Where the data sets are. None of them is part of the project."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np

from locate_core.motion.motion import Motion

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
