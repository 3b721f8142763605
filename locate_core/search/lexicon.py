"""From words to the concepts of `lexicon.txt`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from locate_core.labels.vocabulary import BT20

_Meaning = TypeVar("_Meaning")

FILLERS = frozenset(
    """a an the some any something someone somebody anyone person people human subject subjects
    man woman male female guy girl boy actor character performer he she they it his her their its
    him them himself herself self who that which this is are was be being does do doing did has
    have having of in on at to from for by onto off over out about around across through along
    with one underneath beneath between behind near past beside inside as so too also
    toward towards against under like very really quite bit little small short medium slightly
    just only again once twice repeated repeatedly several few many both each other another two
    three times degree degrees s i me my we want need find show all where please clip clips
    motion motions move moves moving movement movements animation action object objects thing
    things body part parts way style go goes going get gets various sequence""".split()  # noqa: SIM905
)
_GAPS = frozenset(["the", "an", "it", "them", "something", "his", "her", "their"])  # in a phrase
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Concept:
    name: str
    phrases: tuple[str, ...]
    broader: tuple[str, ...]
    is_action: bool


def words_of(text: str) -> list[str]:
    """Takes are often named like "SlowWalk_02", so case and digits part words too."""
    return _WORD.findall(_CAMEL.sub(" ", text).casefold())


def stem(word: str) -> str:
    """ "Running" and "runs" give "run"; "dancing" and "dance" give "danc"."""
    word = re.sub(r"(?<=..)i(es|ed|ly)$", "y", word)
    word = re.sub(r"(?<=..[^s])s$", "", word)
    word = re.sub(r"^(.*[aeiouy].*?)(?<=...)(ing|ed|ly)$", r"\1", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", re.sub(r"(?<=...)e$", "", word))


class Phrases(Generic[_Meaning]):
    """Finds known phrases among words: the longest first, and as typed before by their stems."""

    def __init__(self, entries: Iterable[tuple[str, _Meaning]]) -> None:
        self._typed: dict[tuple[str, ...], _Meaning] = {}
        self._stemmed: dict[tuple[str, ...], _Meaning] = {}
        for phrase, meaning in entries:
            words = [
                word for at, word in enumerate(words_of(phrase)) if not at or word not in _GAPS
            ]
            self._typed.setdefault(tuple(words), meaning)
            self._stemmed.setdefault(tuple(map(stem, words)), meaning)
        self._longest = max(map(len, self._typed), default=0)

    def match(self, words: Sequence[str]) -> tuple[int, _Meaning | None]:
        """How many of the leading `words` make a phrase, and what it means."""
        places = [at for at, word in enumerate(words) if not at or word not in _GAPS] + [len(words)]
        typed = tuple(words[at] for at in places[:-1][: self._longest])
        stems = tuple(map(stem, typed))
        for size in range(len(typed), 0, -1):
            if typed[:size] in self._typed:
                return places[size], self._typed[typed[:size]]
            if stems[:size] in self._stemmed and (size > 1 or typed[0] not in FILLERS):
                return places[size], self._stemmed[stems[:size]]
        return 0, None

    def scan(self, words: Sequence[str]) -> Iterator[_Meaning]:
        while words:
            size, meaning = self.match(words)
            if meaning is not None:
                yield meaning
            words = words[max(size, 1) :]


@cache
def concepts() -> Mapping[str, Concept]:
    found = {}
    for line in Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            names, _, broader = line.removeprefix("~").partition(" < ")
            phrases = tuple(re.split("[:,] ", names))
            parents = tuple(filter(None, broader.split(", ")))
            found[phrases[0]] = Concept(phrases[0], phrases, parents, line[0] != "~")
    return found


@cache
def phrases() -> Phrases[str]:
    """Each phrase of the lexicon, with its concept's name."""
    return Phrases((phrase, c.name) for c in concepts().values() for phrase in c.phrases)


def concept_called(name: str) -> str | None:
    """The concept that the whole of `name` means."""
    words = words_of(name)
    size, concept = phrases().match(words)
    return concept if size == len(words) else None


@cache
def common_actions() -> tuple[str, ...]:
    """The concepts of the classes that a project starts with."""
    return tuple(filter(None, map(concept_called, BT20)))


def lineage(name: str) -> set[str]:
    """A concept and all that are broader."""
    return {name}.union(*map(lineage, concepts()[name].broader))
