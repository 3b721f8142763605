"""Splitting text into words, and the vector that each word has."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from locate_core.arrays import Floats, Ints
from locate_core.files import RESOURCES
from locate_core.geometry import unit

WORDS_FILE = RESOURCES / "words.safetensors"
WORD_SIZE = 192
BYTE_UNIT = 32  # a stored byte over this has unit variance
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SHORTEST_PART = 3
_FAMILIAR = 0.55  # the least cosine with a common word
_MISSPELT = 0.8

# Words that carry no action by themselves.
STOP_WORDS = frozenset(
    """a an the some any something someone somebody anyone person people human subject figure toon
    man woman male female guy girl boy actor character performer he she they it his her their its
    him them himself herself themselves self who that which this is are was be being does do doing
    did has have having of in on at to from for by onto into with as so too also and then while or
    s i me my we want need find show all where please clip clips motion motions move moves moving
    movement movements animation action object thing body part way appears seems like very if
    makes making performs performing go goes going""".split()  # noqa: SIM905
)


def words_of(text: str) -> list[str]:
    """Lower-case words. Takes are often named like "SlowWalk_02", so case and digits part words."""
    return _WORD.findall(_CAMEL.sub(" ", text).casefold())


def content_words(text: str) -> list[str]:
    return [word for word in words_of(text) if word not in STOP_WORDS]


@lru_cache(2**16)
def stem(word: str) -> str:
    """The part that a word's forms share: "run" for "running" and "runs", "danc" for "dance"."""
    word = re.sub(r"(?<=..)i(es|ed|ly)$", "y", word)
    word = re.sub(r"(?<=..[^s])s$", "", word)
    word = re.sub(r"^(.*[aeiouy].*?)(?<=...)(ing|ed|ly)$", r"\1", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", re.sub(r"(?<=...)e$", "", word))


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Row 0 is padding, and is all zeros."""

    words: Sequence[str]
    table: Ints  # [words, WORD_SIZE] bytes
    common: frozenset[str]  # the words that the models' training data uses

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def rows_of(self, word: str) -> list[int]:
        """The word's row, or those of the two words that it joins, or none if it is unknown."""
        if word in self._rows:
            return [self._rows[word]]
        for form in (stem(word), stem(word) + "e"):
            if form in self._rows:
                return [self._rows[form]]
        places = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        for at in sorted(places, key=lambda at: abs(2 * at - len(word))):
            if word[:at] in self._rows and word[at:] in self._rows:
                return [self._rows[word[:at]], self._rows[word[at:]]]
        return []

    def tokens(self, text: str) -> list[int]:
        return [row for word in words_of(text) for row in self.rows_of(word)]

    def vectors(self, tokens: Ints) -> Floats:
        return self.table[tokens] / np.float32(BYTE_UNIT)

    def is_familiar(self, word: str) -> bool:
        """Whether the training data uses the word, or one that means much the same."""
        vectors = unit(self.vectors(np.array(self.rows_of(word), int)))
        return word in self.common or bool((vectors @ self._common_vectors.T > _FAMILIAR).any())

    def is_verb(self, word: str) -> bool:
        return stem(word) in self._verb_stems

    def corrected(self, word: str, preferred: Iterable[str] = ()) -> str | None:
        """What an unlisted word was meant to be, if it is within a slip of one that is in use."""
        if word in self._rows or not word.isalpha():
            return None
        for known in ([*preferred], self.common, self.words[1:] if not self.rows_of(word) else ()):
            alike = [w for w in known if w[0] == word[0] and abs(len(w) - len(word)) <= 2]
            swapped = sorted(w for w in alike if sorted(w) == sorted(word))
            if close := swapped or difflib.get_close_matches(word, alike, 1, _MISSPELT):
                return close[0]
        return None

    @cached_property
    def _common_vectors(self) -> Floats:
        return unit(self.vectors(np.array([self._rows[word] for word in self.common])))

    @cached_property
    def _verb_stems(self) -> set[str]:
        return {stem(word) for word in self.common if word.endswith("ing")}


@cache
def word_vectors(path: Path = WORDS_FILE) -> WordVectors:
    with safe_open(path, "numpy") as file:
        words, common = (file.metadata()[name].split(" ") for name in ("words", "common"))
        return WordVectors(words, file.get_tensor("table"), frozenset(common))
