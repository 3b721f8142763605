"""Looking for more like a stretch of a take, or like a single pose."""

from dataclasses import replace

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.features.pose import POSE_UNIT, SHAPE, body_share, mirrored
from locate_core.geometry import length, unit
from locate_core.locate.card import sigmoid
from locate_core.locate.config import CELL_S
from locate_core.locate.encoding import Encoding
from locate_core.locate.text_model import TextModel
from locate_core.search.index import SearchIndex, Shortlist
from locate_core.search.moments import Moments, find_peaks, local_best, sliding_windows
from locate_core.search.warping import likeness, trajectories

_PACES = (1, 0.7, 0.45, 1.4)  # a hit's length, over the example's
_COMPARED = 500  # the most candidates whose poses are compared with the example's
_POSE_WEIGHT, _ACTION_WEIGHT = 1.3, 2.5  # beside the cells' cosine
_OTHER_PACE = 0.06  # what a hit loses, for each doubling or halving of the example's length
_BODILY = (0.25, 0.42)  # a `body_share` below these is a gesture, which no class describes well
_OTHER_SIDE = 0.05  # what a mirror image loses, of its poses' likeness
_TWIN, _TWIN_WEIGHT = 0.85, 8  # poses more alike than this speak for themselves
_MOST_ACTIONS = 3
_AROUND_S, _AROUND_SHARE = 1.0, 0.5
_RARITY, _SHARPNESS, _CLEAR = 0.25, 3, 0.03
_POSE_WIDTH = 0.8  # the distance between limb directions at which a pose scores 0.6


class ExampleFinder:
    """A hit means the same as the example, shows the action that sets it apart, and moves like it.

    The cells choose the candidates. Their poses are then aligned with the example's, which tells
    apart movements that the model has no words for.
    """

    convincing = 0.33

    def __init__(
        self, example: Encoding, start_s: float, end_s: float, model: TextModel, index: SearchIndex
    ) -> None:
        own = example.cut(start_s, end_s)
        self._index, self._size = index, own.stop - own.start
        self._direction = unit(example.cells[own].sum(0, np.float32))
        self._path = trajectories(example.poses, np.array([own.start]), np.array([own.stop]))[0]

        detectors = model.detectors(model.card.classes)
        wider = example.cut(max(0, start_s - _AROUND_S), end_s + _AROUND_S)
        inside, all_, others = (
            sigmoid(unit(cells.astype(np.float32)) @ detectors[:, :-1].T + detectors[:, -1])
            for cells in (example.cells[own], example.cells[wider], index.sample)
        )
        around = (all_.sum(0) - inside.sum(0)) * CELL_S / (2 * _AROUND_S)
        # What sets the stretch apart counts most: from its surroundings, and from the library.
        shown = inside.mean(0)
        odds = shown * (1 - _AROUND_SHARE * around.clip(0, 1)) / (others.mean(0) + 0.002) ** _RARITY
        likely = np.argsort(-odds)[:_MOST_ACTIONS]
        shares = (odds[likely] / odds.max()) ** _SHARPNESS
        peaks = np.maximum(np.quantile(others[:, likely], 0.995, axis=0), shown[likely])
        self._actions, self._shares = detectors[likely], shares / shares.sum() / peaks.clip(_CLEAR)
        bodily = np.interp(body_share(example.poses[own]), _BODILY, (0, 1))
        self._action_weight = _ACTION_WEIGHT * bodily * min(1, float(shown.max()) / 0.5)

    def promise(self) -> Floats:
        best = self._index.best_blocks(np.r_[self._direction[None], self._actions[:, :-1]]).T
        return self._meaning(best[0], self._action(best[1:])) / (1 + self._action_weight)

    def moments(self, shortlist: Shortlist) -> Moments:
        action = self._action(shortlist.dot(self._actions[:, :-1]))
        candidates = []
        for pace in _PACES:
            size = max(1, round(self._size * pace))
            first, stop = sliding_windows(shortlist, size, max(1, size // 6))
            found = Moments.guessed(first, stop, shortlist.pooled(first, stop) @ self._direction)
            shown = (found.mean_of(action) + action[(first + stop) // 2]) / 2
            found.scores[:] = self._meaning(found.scores, shown)
            candidates.append(local_best(found, shortlist))
        found = Moments.joined(candidates)
        found = found[_best_of_takes(found.scores, found.takes(shortlist))]
        paths = trajectories(shortlist.poses, *found.cells(shortlist))
        poses = np.maximum(
            likeness(self._path, paths), likeness(mirrored(self._path), paths) - _OTHER_SIDE
        )
        paces = abs(np.log2((found.ends - found.starts) / self._size))
        total = found.scores + _POSE_WEIGHT * poses - _OTHER_PACE * paces
        total += _TWIN_WEIGHT * (poses - _TWIN).clip(0)
        most = 1 + _POSE_WEIGHT + 1.25 * self._action_weight + _TWIN_WEIGHT * (1 - _TWIN)
        return replace(found, scores=(total / most).clip(0, 1))

    def _action(self, dots: Floats) -> Floats:
        """About 1 for the library's clearest, and never as much as 1.25."""
        return 1.25 * np.tanh(self._shares @ sigmoid(dots + self._actions[:, -1:]))

    def _meaning(self, cosines: Floats, action: Floats) -> Floats:
        return cosines + self._action_weight * action


def _best_of_takes(scores: Floats, takes: Ints) -> Ints:
    """The best candidates, favouring each take's own best so that no take fills the list."""
    best = np.full(takes.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, takes, scores)
    return np.argsort(best[takes] - 2 * scores)[:_COMPARED]


class PoseFinder:
    """A hit is where the limbs point as they do in the example, on either side."""

    convincing = 0.5

    def __init__(self, example: Encoding, time_s: float, index: SearchIndex) -> None:
        pose = example.poses[example.cut(time_s - CELL_S / 2, time_s)][0].astype(np.float32)
        self._index, self._shapes = index, np.array([pose, mirrored(pose)])[:, SHAPE]

    def promise(self) -> Floats:
        return np.maximum.reduceat(self._fit(self._index.poses[:, 3]), self._index.edges[:-1])

    def moments(self, shortlist: Shortlist) -> Moments:
        return find_peaks(self._fit(shortlist.poses), shortlist, brief_cells=1)

    def _fit(self, poses: Ints) -> Floats:
        own, other = (length(poses[:, SHAPE] - shape) / POSE_UNIT for shape in self._shapes)
        return np.exp(-0.5 * (np.minimum(own, other + 0.2) / _POSE_WIDTH) ** 2)
