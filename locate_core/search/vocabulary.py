"""What the words of a query stand for in one project: its classes, and phrases for the model."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, groupby

import numpy as np

from locate_core.arrays import Floats
from locate_core.language.words import STOP_WORDS, stem, words_of
from locate_core.locate.text_model import TextModel
from locate_core.project.project import Project
from locate_core.search.metadata import Metadata
from locate_core.search.turns import Turn, read_turn

_LONGEST_NAME = 8  # words
_SYNONYMS = 0.85  # the least cosine between a phrase and a class that it also means


@dataclass(frozen=True)
class Term:
    words: str  # as they were typed, or as a class spells them
    text: str  # for the model to read; empty if it can make nothing of the words
    class_ids: frozenset[int] = frozenset()  # whose labels show it
    turn: Turn | None = None  # by how much the body must turn

    @property
    def name(self) -> str:
        """As the reading shows it."""
        return f"{self.words} ({self.turn})" if self.turn else self.words


class Vocabulary:
    def __init__(
        self, model: TextModel, project: Project, labelled: Collection[int], metadata: Metadata
    ) -> None:
        self._model, self._metadata = model, metadata
        self._classes = {action.id: action for action in project.classes()}
        self._labelled = [key for key in self._classes if key in labelled]
        names = [(name, key) for name, key in project.class_ids().items() if key in self._classes]
        names += [(action.name, key) for key, action in self._classes.items()]
        self._by_name = {_stems(words_of(name)): key for name, key in names}

    def without_signs_in_names(self, text: str) -> str:
        """In the name of a class such as "pick & place", a sign is no operator."""
        for name in (action.name for action in self._classes.values()):
            if name.casefold() in text.casefold() and (plain := " ".join(words_of(name))):
                text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", plain, text, flags=re.IGNORECASE)
        return text

    def leading_class(self, words: Sequence[str]) -> int:
        """How many of the first words are a class's name."""
        stems = _stems(words[:_LONGEST_NAME])
        return next((n for n in range(len(stems), 0, -1) if stems[:n] in self._by_name), 0)

    def is_action(self, word: str) -> bool:
        named = bool(word and self.leading_class([word]))
        return named or (word not in STOP_WORDS and self._model.words.is_verb(word))

    def spelling(self, word: str) -> tuple[str, str]:
        """The word as it was meant, and what the user must know of how it was taken."""
        words = self._model.words
        if word in STOP_WORDS or word.isdecimal() or self._metadata.holds(word):
            return word, ""
        own = (part for action in self._classes.values() for part in words_of(action.name))
        if meant := words.corrected(word, own):
            return meant, f"Read {word!r} as {meant!r}."
        if not words.rows_of(word):
            return word, f"Passed over {word!r}, which is not a known word."
        return word, "" if words.is_familiar(word) else f"The model knows little of {word!r}."

    def terms(self, words: Sequence[str]) -> Iterator[Term]:
        """One for a phrase, or more if it names a class that only its labels can explain."""
        for apart, group in groupby(words, self._needs_labels):
            run = list(group)
            if apart:
                yield from (self._term([name]) for name in run)
            elif not STOP_WORDS.issuperset(run) or len(run) == len(words):
                yield self._term(run)

    def _needs_labels(self, name: str) -> bool:
        return _stems(words_of(name)) in self._by_name and not self._model.understands(name)

    def _term(self, words: Sequence[str]) -> Term:
        phrase = " ".join(dropwhile(STOP_WORDS.__contains__, words)) or " ".join(words)
        if (key := self._by_name.get(_stems(words_of(phrase)))) is not None:
            action = self._classes[key]
            text = self._model.class_text(action.name, action.description)
            return Term(action.name, text, frozenset({key, *self._synonyms(text)}))
        turn, rest = read_turn(phrase)
        text = rest if self._model.words.tokens(rest) else ""
        return Term(phrase, text, frozenset(() if turn else self._synonyms(text)), turn)

    def _synonyms(self, text: str) -> list[int]:
        if not (self._labelled and self._model.understands(text)):
            return []
        alike = self._labelled_vectors @ self._model.vectors([text])[0] > _SYNONYMS
        return np.compress(alike, self._labelled).tolist()

    @cached_property
    def _labelled_vectors(self) -> Floats:
        return self._model.vectors([self._classes[key].name for key in self._labelled])


def _stems(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(stem, words))
