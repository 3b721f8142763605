"""What people wrote about each take: its file's name and folders, its note, and its tags."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from locate_core.arrays import Floats
from locate_core.language.words import content_words, stem

FIELDS = ("name", "folder", "note", "tag")
_FEW_TAKES = 12  # in a larger library, a word that nearly every take has tells nothing


class Written(NamedTuple):
    key: str
    path: str  # with forward slashes
    note: str
    tags: str

    def fields(self) -> tuple[str, str, str, str]:
        """In the order of `FIELDS`. The folders are those in the key, and the file's own."""
        folders, _, name = self.key.rpartition("/")
        return name, f"{folders} {PurePosixPath(self.path).parent.name}", self.note, self.tags


@dataclass(frozen=True)
class Metadata:
    takes: Sequence[Written]

    def holds(self, word: str) -> bool:
        return stem(word) in self._takes_by_stem

    def shares(self, text: str) -> Floats:
        """[takes]: how much of the text each has. Numbers count only where all of it is there."""
        stems = self._telling(text)
        shares, counts = np.zeros(len(self.takes)), np.zeros(len(self.takes), int)
        words = [word for word in stems if not word.isdecimal()]
        for word in stems:
            takes = self._takes_by_stem.get(word, [])
            counts[takes] += 1
            if word in words:
                shares[takes] += 1 / len(words)
        return np.where(counts == (len(stems) or math.inf), 1, shares.clip(max=0.9))

    def matching(self, take: int, text: str) -> list[str]:
        """The fields of a take that hold a word of the text."""
        stems, fields = self._telling(text), self.takes[take].fields()
        return [name for name, said in zip(FIELDS, fields, strict=True) if stems & _stems([said])]

    def _telling(self, text: str) -> set[str]:
        most = max(_FEW_TAKES, 0.9 * len(self.takes))
        return {word for word in _stems([text]) if len(self._takes_by_stem.get(word, ())) <= most}

    @cached_property
    def _takes_by_stem(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for take, written in enumerate(self.takes):
            for word in _stems(written.fields()):
                found[word].append(take)
        return dict(found)


def _stems(texts: Iterable[str]) -> set[str]:
    return set(map(stem, content_words(" ".join(texts))))
