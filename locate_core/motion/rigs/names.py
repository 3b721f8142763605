"""What the names of a rig's joints say. Nothing depends on their saying anything."""

import re
from collections import Counter
from collections.abc import Container

from locate_core.arrays import Ints

_SIDE = re.compile("left|right|l|r", re.IGNORECASE)
_SIDES = {"left": "right", "Left": "Right", "LEFT": "RIGHT", "l": "r", "L": "R"}
_OTHER_SIDE = _SIDES | {right: left for left, right in _SIDES.items()}
_HELPER = re.compile(r"twist|roll|thumb|index|middle|ring|pinky|finger|ik|nub|top|end$|\$")


def bare(name: str) -> str:
    """Less the namespace, which differs from one file of a rig to the next."""
    return name.rpartition(":")[2].rpartition("|")[2]


def labels(names: list[str], parents: Ints) -> list[str]:
    """A name for each node that no other has, for people to choose by."""
    uses: Counter[str] = Counter()
    result = []
    for name, parent in zip(names, parents, strict=True):
        label = bare(name) or f"{bare(names[parent]) if parent >= 0 else ''} (end)".strip()
        uses[label] += 1
        result.append(label if uses[label] == 1 else f"{label} #{uses[label]}")
    return result


def matches(names: list[str], *patterns: str) -> list[list[bool]]:
    """[patterns, names]: whether a name is that of such a joint, and not of a helper near it."""
    words = [bare(name).lower() for name in names]
    words = ["" if _HELPER.search(word) else word for word in words]
    return [
        [bool(search(word)) for word in words]
        for search in (re.compile(p).search for p in patterns)
    ]


def counterpart(name: str, names: Container[str]) -> tuple[str, int]:
    """The same joint on the other side, and 1 if `name` is the left one, -1 if the right.

    A joint with no such twin is its own, with 0.
    """
    for side in _SIDE.finditer(name[:200]):
        other = name[: side.start()] + _OTHER_SIDE.get(side[0], side[0]) + name[side.end() :]
        if other != name and other in names:
            return other, 1 if side[0] in _SIDES else -1
    return name, 0
