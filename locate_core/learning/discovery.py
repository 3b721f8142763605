"""Grouping movements that have no class by how alike they are."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from locate_core.arrays import Floats
from locate_core.learning.examples import Observation
from locate_core.learning.features import Cast, Whitening, cell_features
from locate_core.learning.windows import describe
from locate_core.locate.config import CELL_S

_WIDEST = 0.7  # the mean cosine distance up to which two groups are joined


def group_movements(subjects: Sequence[tuple[Observation, Floats]]) -> list[list[int]]:
    """Groups of the subjects' spans [M, 2] in seconds, which are numbered in the order given.

    The largest group comes first, and in each the most typical movement.
    """
    count = sum(len(times_s) for _, times_s in subjects)
    if count < 2:
        return [[0]] if count else []
    features = [cell_features(subject.people, Cast.ALONE) for subject, _ in subjects]
    whiten = Whitening.fit(features)
    vectors = np.concatenate(
        [
            describe(whiten(rows), times_s / CELL_S)
            for rows, (_, times_s) in zip(features, subjects, strict=True)
        ]
    )
    distances = (1 - vectors @ vectors.T).clip(0)[np.triu_indices(count, 1)]
    numbers = fcluster(linkage(distances, "average"), _WIDEST, "distance")
    groups = (np.flatnonzero(numbers == number) for number in np.unique(numbers))
    ordered = (rows[np.argsort(-vectors[rows] @ vectors[rows].sum(0))].tolist() for rows in groups)
    return sorted(ordered, key=len, reverse=True)
