"""Grouping tubes, or whole scenes, by k-means on their features, so a group can be named at once."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans

from locate_core.arrays import Floats, Ints
from locate_core.errors import InputError

_SHARPNESS = 5  # of the probabilities, per unit of squared distance


@dataclass(frozen=True)
class Clusters:
    mean: Floats  # [features]
    axes: Floats  # [kept, features]: the main ones. The rest hold more of looks than of actions.
    centres: Floats  # [groups, kept], largest group first

    @staticmethod
    def fit(features: Floats, count: int, seed: int = 0) -> "Clusters":
        """At most `count` groups of [items, features]; fewer if fewer items differ."""
        if count < 1 or not len(features):
            raise InputError("there is nothing to group")
        mean = features.mean(0)
        _, _, axes = np.linalg.svd(features - mean, full_matrices=False)
        axes = axes[: max(2 * count, 8)]
        points = _project(features, mean, axes)
        count = min(count, len(np.unique(points.round(4), axis=0)))
        means = KMeans(count, n_init=30, random_state=seed).fit(points)
        order = np.argsort(-np.bincount(means.labels_, minlength=count), kind="stable")
        return Clusters(mean, axes, means.cluster_centers_[order])

    def assign(self, features: Floats) -> tuple[Ints, Floats]:
        """Each item's group, and how clearly it is that group's, from 0 to 1."""
        points = _project(features, self.mean, self.axes)
        nearness = 2 * points @ self.centres.T - np.square(self.centres).sum(1)
        probabilities = softmax(_SHARPNESS * nearness, axis=1)
        return probabilities.argmax(1), probabilities.max(1)

    def members(self, features: Floats) -> list[list[int]]:
        """The items of each group, the clearest first."""
        groups, clarity = self.assign(features)
        order = np.argsort(-clarity, kind="stable")
        return [order[groups[order] == group].tolist() for group in range(len(self.centres))]


def _project(features: Floats, mean: Floats, axes: Floats) -> Floats:
    points = (features - mean) @ axes.T
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6))
