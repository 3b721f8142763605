"""Named concepts, the ways to say each, and which are kinds of which."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from locate_core.language.words import STOP_WORDS, stem, words_of

_GAPS = frozenset(["the", "a", "an", "it", "them", "something", "his", "her", "their"])
_LONGEST_PHRASE = 6


@dataclass(frozen=True)
class Concept:
    phrases: tuple[str, ...]  # its usual name first
    broader: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Thesaurus:
    concepts: Mapping[str, Concept]
    measured: frozenset[str] = frozenset()  # the concepts that rules find in every take

    def mentioned(self, text: str) -> set[str]:
        """The concepts that `text` names, and all that are broader."""
        return self.with_broader(self.named(text))

    def with_broader(self, names: Iterable[str]) -> set[str]:
        known = [name for name in names if name in self.concepts]
        return set(known).union(*(self.with_broader(self.concepts[n].broader) for n in known))

    def named(self, text: str) -> Iterator[str]:
        """The longest phrase wins, and a word as typed wins over its stem: "boxing" and "box"."""
        words = _key(text)
        while words:
            size, name = self._leading(words)
            if name:
                yield name
            words = words[size:]

    def _leading(self, words: Sequence[str]) -> tuple[int, str | None]:
        typed, stemmed = self._by_phrase
        for size in range(min(len(words), _LONGEST_PHRASE), 0, -1):
            name = typed.get(tuple(words[:size]))
            if not name and (size > 1 or words[0] not in STOP_WORDS):
                name = stemmed.get(tuple(map(stem, words[:size])))
            if name:
                return size, name
        return 1, None

    @cached_property
    def _by_phrase(self) -> tuple[dict[tuple[str, ...], str], dict[tuple[str, ...], str]]:
        typed = {_key(p): name for name, c in reversed([*self.concepts.items()]) for p in c.phrases}
        return typed, {tuple(map(stem, words)): name for words, name in typed.items()}


def _key(text: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(text) if word not in _GAPS)
