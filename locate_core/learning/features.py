"""From a subject's encodings to a row of numbers for each cell, in which actions are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy.linalg import eigh
from scipy.ndimage import gaussian_filter1d

from locate_core.arrays import Floats
from locate_core.features.pose import POSE_SIZE, POSE_UNIT, SHAPE, mirrored
from locate_core.geometry import length, unit
from locate_core.locate.encoding import Encoding

SIZE = 36  # of a whitened row
_ARMS, _SPEEDS = slice(19, 31), slice(37, 45)  # columns of the pose track
_POSE_WEIGHTS = np.full(POSE_SIZE, 0.5, np.float32)
_POSE_WEIGHTS[_ARMS] = 0.7
_CELL_WEIGHT, _PARTNER_WEIGHT = 0.55, 0.7
# A take's median row says more of its performer and sensor than of any action, unless the take is
# so short that the action is most of it. Half of it is removed from a take of this many cells.
_HALF_CENTRED = 60


class Cast(Enum):
    """Whose movement a label describes."""

    ALONE = auto()  # the subject's
    WITH_PARTNER = auto()  # the subject's, beside a partner
    EITHER = auto()  # that of a pair, whichever of the two acts


def motion_energy(encoding: Encoding) -> Floats:
    """[cells]: how much the body moves."""
    poses = encoding.poses / np.float32(POSE_UNIT)
    held = np.pad(poses[:, SHAPE], ((1, 1), (0, 0)), "edge")
    return length(held[2:] - held[:-2]) / 2 + 0.3 * poses[:, _SPEEDS].mean(1).clip(0)


def cell_features(people: Sequence[Encoding], cast: Cast) -> Floats:
    own = _one_person(people[0])
    if cast == Cast.ALONE:
        return own
    if len(people) == 1:
        return np.c_[own, np.zeros_like(own)]
    partner = _one_person(people[1])
    if cast == Cast.EITHER:
        first, second = (gaussian_filter1d(motion_energy(e), 3) ** 4 + 1e-9 for e in people[:2])
        swap = (second / (first + second))[:, None] * (partner - own)
        own, partner = own + swap, partner - swap
    return np.c_[own, _PARTNER_WEIGHT * partner]


def _one_person(encoding: Encoding) -> Floats:
    """The pose part is the same in a mirror, so one example teaches both hands."""
    poses = encoding.poses * (_POSE_WEIGHTS / POSE_UNIT)
    opposite = mirrored(poses)
    columns = (
        _CELL_WEIGHT * unit(encoding.cells.astype(np.float32)),
        (poses + opposite) / 2,
        0.65 * abs(poses - opposite),
        0.2 * np.log(motion_energy(encoding) + 0.1)[:, None],
    )
    return np.concatenate(columns, axis=1, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Whitening:
    """Keeps the directions in which a project's motion varies most, and evens them out."""

    mean: Floats
    axes: Floats  # [features, SIZE]

    @classmethod
    def fit(cls, takes: Sequence[Floats]) -> "Whitening":
        """`takes` has the `cell_features` of some subjects."""
        mean = np.concatenate(takes).mean(0)
        rows = np.concatenate([_centred(take - mean) for take in takes])
        largest = len(mean) - SIZE, len(mean) - 1
        variances, axes = eigh(rows.T @ rows / len(rows), subset_by_index=largest)
        variances = variances.clip(1e-6)
        gains = (variances + 0.3 * variances.mean()) ** -0.35
        return cls(mean, (axes * gains / np.sqrt(variances @ gains**2)).astype(np.float32))

    def __call__(self, features: Floats) -> Floats:
        return _centred((features - self.mean) @ self.axes)


def _centred(rows: Floats) -> Floats:
    return rows - np.median(rows, axis=0) * (len(rows) / (len(rows) + _HALF_CENTRED))
