"""A person with their partner: both bodies, and how they stand to one another."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import Joint as J
from locate_core.features.body import BODY_SIZE, body_features, heading, instants, rate, squash
from locate_core.geometry import length

_REACHING = [J.LEFT_WRIST, J.RIGHT_WRIST, J.LEFT_ANKLE, J.RIGHT_ANKLE]
_REACHED = [J.PELVIS, J.NECK, J.LEFT_WRIST, J.RIGHT_WRIST]
_VIEW_SIZE = 2 * (3 + 2 + len(_REACHING) * len(_REACHED))
PAIR_SIZE = 2 * _VIEW_SIZE + 2 * BODY_SIZE


def pair_features(people: Floats, bend: Floats | None = None) -> Floats:
    """[steps, PAIR_SIZE] from `people` [T, 1 or 2, 22, 3].

    The subject's own body features come last, so a network that read only those can grow to read
    these. With no partner, the rest are zero.
    """
    own = body_features(people[:, 0], bend)
    if people.shape[1] == 1:
        return np.pad(own, ((0, 0), (PAIR_SIZE - BODY_SIZE, 0)))
    one, other = instants(people[:, 0]), instants(people[:, 1])
    partner = body_features(people[:, 1], bend)
    return np.concatenate([_view(one, other), _view(other, one), partner, own], axis=1)


def _view(own: Floats, other: Floats) -> Floats:
    """Where the other is as `own` faces, how fast they close, and how near each hand and foot is."""
    left = (own[:, [J.LEFT_HIP, J.LEFT_SHOULDER]] - own[:, [J.RIGHT_HIP, J.RIGHT_SHOULDER]]).sum(1)
    apart = other[:, :1] - own[:, :1]
    distance = length(apart)
    gaps = length(own[:, _REACHING, None] - other[:, None, _REACHED]).reshape(len(own), -1)
    columns = [squash(apart @ heading(left)[0])[:, 0], squash(distance), squash(rate(distance))]
    return np.concatenate([*columns, np.exp(-2 * gaps)], axis=1).reshape(-1, _VIEW_SIZE)
