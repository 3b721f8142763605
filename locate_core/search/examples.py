"""Looking for more like a stretch of a take."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.geometry import unit
from locate_core.search.lexicon import common_actions, concepts
from locate_core.search.model import CELL_S, LIKENESS, SIDED, SearchModel, sigmoid
from locate_core.search.moments import Moments, running_max
from locate_core.search.shelf import Place, Sheet, Shelf

_PACES = (1, 0.7, 0.45, 1.4)  # a hit's length, over the example's
_OTHER_PACE = 0.98
_PART_CELLS, _MOST_PARTS = 2, 6
_ACTION_SHARE = 0.7
_AT_THE_MIDDLE = 0.45  # of the action's share, so that a hit is centred on it
_MOST_ACTIONS = 3
_AROUND_S, _AROUND_SHARE = 1.0, 0.5
_RARITY, _SHARPNESS, _CLEAR = 0.25, 3, 0.03
_PLAIN, _RARE = 0.4, 0.015  # a chance, and the share of it that the library at large may have
_TWIN = 0.85  # a likeness above this speaks for itself


def likeness(cells: Floats) -> Floats:
    """[WIDTH]: weights that give a cell's cosine with the mean of `cells`, on either side."""
    return np.pad(unit(cells[:, :LIKENESS].mean(0)), (0, SIDED))


def _actions(cells: Floats, model: SearchModel, shelf: Shelf) -> list[int]:
    """The model's rows for the common actions, and for any rare one that `cells` plainly show."""
    chances = sigmoid(cells @ model.weights.T + model.biases).mean(0)
    plain = [
        row
        for name, row in model.rows.items()
        if chances[row] > _PLAIN and name in concepts() and concepts()[name].is_action
    ]
    usual = sigmoid(shelf.sample @ model.weights[plain].T + model.biases[plain]).mean(0)
    rare = [row for row, share in zip(plain, usual, strict=True) if share < _RARE * chances[row]]
    return sorted({*rare, *(model.rows[name] for name in common_actions() if name in model.rows)})


class ExampleFinder:
    """A hit looks like the example, part by part, and shows the action that it was chosen for.

    By looks alone, a hit would share the performer's manner more often than the action.
    """

    weakest = convincing = 0.3

    def __init__(self, example: Place, model: SearchModel, shelf: Shelf) -> None:
        cells = shelf.stretch(*example)
        self._shelf, self._size, self._whole = shelf, len(cells), likeness(cells)
        count = int(np.clip(len(cells) // _PART_CELLS, 1, _MOST_PARTS))
        self._parts = np.array([likeness(part) for part in np.array_split(cells, count)])

        rows = _actions(cells, model, shelf)
        weights, biases = model.weights[rows], model.biases[rows]
        wider = shelf.stretch(
            example.take, max(0, example.start_s - _AROUND_S), example.end_s + _AROUND_S
        )
        inside, all_, others = (
            sigmoid(c @ weights.T + biases) for c in (cells, wider, shelf.sample)
        )
        around = (all_.sum(0) - inside.sum(0)) * CELL_S / (2 * _AROUND_S)
        # What sets the stretch apart counts most: from its surroundings, and from the library.
        odds = (
            inside.mean(0)
            * (1 - _AROUND_SHARE * around.clip(0, 1))
            / (others.mean(0) + 0.002) ** _RARITY
        )
        likely = np.argsort(-odds)[:_MOST_ACTIONS]
        shares = (odds[likely] / odds.max()) ** _SHARPNESS
        peaks = np.maximum(np.quantile(others[:, likely], 0.995, axis=0), inside.mean(0)[likely])
        self._weights, self._biases = weights[likely], biases[likely, None]
        self._shares = (shares / shares.sum() / peaks.clip(_CLEAR)).astype(np.float32)
        self._action_share = _ACTION_SHARE * min(1, float(inside.mean(0).max()) / _CLEAR)

    def promise(self) -> Floats:
        best = self._shelf.best_blocks(np.r_[self._whole[None], self._weights]).T
        return self._score(best[0], self._action(best[1:]))

    def moments(self, sheet: Sheet) -> Moments:
        dots = sheet.dot(np.r_[self._parts, self._weights])
        action = self._action(dots[len(self._parts) :])
        curves = np.r_[dots[: len(self._parts)], action[None]]
        *sums, action_sums = np.pad(curves.cumsum(1, dtype=float), ((0, 0), (1, 0)))
        found = []
        for pace in _PACES:
            size = min(max(len(sums), round(self._size * pace)), len(sheet))
            count = len(sheet) - size + 1  # windows, each known by the cell that it starts on
            edges = np.linspace(0, size, len(sums) + 1).round().astype(int)
            parts = zip(sums, edges, edges[1:], strict=False)
            looks = np.sum([row[b:][:count] - row[a:][:count] for row, a, b in parts], 0) / size
            throughout = (action_sums[size:] - action_sums[:count]) / size
            middle = (action[size // 2 :][:count] + action[(size - 1) // 2 :][:count]) / 2
            shown = throughout + _AT_THE_MIDDLE * (middle - throughout)
            whole = sheet.real[size - 1 :] & (sheet.takes[size - 1 :] == sheet.takes[:count])
            scores = np.zeros(len(sheet), np.float32)
            scores[:count] = self._score(looks, shown) * whole * (1 if pace == 1 else _OTHER_PACE)
            peaks = running_max(scores, sheet, min(size // 2 + 1, len(sheet) - 1))
            starts = np.flatnonzero((scores >= self.weakest) & (scores == peaks))
            found.append(Moments.guessed(starts, starts + size, scores[starts]))
        return Moments.joined(found)

    def _action(self, dots: Floats) -> Floats:
        """About 1 for the library's clearest, and never as much as 1.25."""
        return 1.25 * np.tanh(self._shares @ sigmoid(dots + self._biases))

    def _score(self, looks: Floats, action: Floats) -> Floats:
        blend = (looks + self._action_share * (action - looks)) / (1 + _ACTION_SHARE / 4)
        return (blend + (1 - blend) * ((looks - _TWIN) / (1 - _TWIN)).clip(0, 1)).clip(0, 1)
