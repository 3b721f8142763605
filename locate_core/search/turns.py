"""Turns by a given angle, which are measured and not guessed: "turn 180", "a half turn left"."""

import re
from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats
from locate_core.features.pose import turning_rate
from locate_core.language.words import STOP_WORDS
from locate_core.locate.config import CELL_S
from locate_core.search.index import SearchIndex, Shortlist
from locate_core.search.moments import SMOOTHING

_TURNING = re.compile(r"(turn|spin|spun|rotat|pivot|twirl|degree|deg$)")
_FRACTIONS = {"quarter": 90, "half": 180, "full": 360, "double": 720}
_SPELT_OUT = re.compile(r"three quarters?|one and a half")
_SIDES = {"left": 1, "counterclockwise": 1, "anticlockwise": 1, "right": -1, "clockwise": -1}
_SLOWEST = 20  # degrees a second; anything slower is a drift
_LONGEST_S = 4  # for each half turn; anything longer is a curve in a path


@dataclass(frozen=True)
class Turn:
    degrees: int
    side: int = 0  # 1 for left, -1 for right, 0 for either

    def __str__(self) -> str:
        return f"measured: {self.degrees}°{('', ' left', ' right')[self.side]}"

    def possible(self, index: SearchIndex) -> Floats:
        """[takes], from 0 to 1: how much of this angle each turns through within a few seconds."""
        angles = turning_rate(index.poses).sum(1) * CELL_S  # in each block
        swept = np.convolve(angles, np.ones(2 + self.degrees // 180))[: len(angles)]
        most = np.maximum.reduceat(swept * self.side if self.side else abs(swept), index.edges[:-1])
        return (most / self.degrees).clip(0, 1) ** 4

    def fit(self, shortlist: Shortlist) -> Floats:
        """[N], from 0 to 1: how near the turn that each cell is part of comes to this one."""
        rates = turning_rate(shortlist.poses)
        smooth = np.convolve(rates, SMOOTHING, "same")
        sides = np.sign(smooth) * (abs(smooth) > _SLOWEST) * shortlist.real
        runs = np.cumsum(np.diff(sides, prepend=0) != 0)
        angles, lengths_s = abs(np.bincount(runs, rates) * CELL_S), np.bincount(runs) * CELL_S
        near = np.exp(-0.5 * ((angles - self.degrees) / (12 + 0.1 * self.degrees)) ** 2)
        brisk = (_LONGEST_S * max(1, self.degrees / 180) / lengths_s.clip(CELL_S)).clip(max=1)
        return (near * brisk)[runs] * (sides == self.side if self.side else sides != 0)


def read_turn(phrase: str) -> tuple[Turn | None, str]:
    """The turn that a phrase gives an angle for, if any, and the rest of the phrase."""
    words = _SPELT_OUT.sub(lambda m: " 270 " if "three" in m[0] else " 540 ", phrase).split()
    turning = any(map(_TURNING.match, words))
    angles = {word: _FRACTIONS[word] for word in words if turning and word in _FRACTIONS}
    for word in (word for word in words if word.isdecimal() and len(word) <= 4):
        if int(word) >= 20 if turning else int(word) in (180, 270, 360, 540, 720):
            angles[word] = int(word)
    if not angles:
        return None, phrase
    side = next((_SIDES[word] for word in words if word in _SIDES), 0)
    used = {*angles, *_SIDES, *STOP_WORDS, "around"}
    rest = [word for word in words if word not in used and not _TURNING.match(word)]
    return Turn(next(iter(angles.values())), side), " ".join(rest)
