"""A shipped model's text side, which reads names and queries. It does not load torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors import safe_open

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.language.encoder import cell_logits, encode_text, pack
from locate_core.language.words import WordVectors, content_words, word_vectors
from locate_core.locate.card import SHIPPED, Card, identity, read_card

_PREFIX = "0.text."


@dataclass(frozen=True, eq=False)
class TextModel:
    name: str
    card: Card
    identity: str  # changes whenever the weights do
    words: WordVectors
    weights: Mapping[str, Floats]

    @property
    def cell_size(self) -> int:
        return self.card.parts[0].model.cell_size

    def vectors(self, texts: Sequence[str]) -> Floats:
        """[N, cell size]: unit vectors that point as the cells do of what each text describes."""
        return self._encode(texts)[0]

    def detectors(self, texts: Sequence[str]) -> Floats:
        """[N, cell size + 1]: weights and a bias, from a unit cell to the log odds of each text."""
        vectors, biases = self._encode(texts)
        offsets = cell_logits(0, biases)
        return np.c_[cell_logits(vectors, biases[:, None]) - offsets[:, None], offsets]

    def understands(self, text: str) -> bool:
        """Whether any of its words is like one that the model has seen beside motion."""
        return any(self.words.is_familiar(w) for w in content_words(text) if w[1:].isalpha())

    def class_text(self, name: str, description: str = "") -> str:
        """What to read for a class: its name and description, less either that means nothing."""
        return " ".join(text for text in (name, description) if self.understands(text))

    def _encode(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        return encode_text(self.weights, pack([*map(self.words.tokens, texts)], self.words))


@cache
def text_model(name: str) -> TextModel:
    if (name := name.lower()) not in SHIPPED:
        raise InputError(f"there is no search model {name!r}; choose from {', '.join(SHIPPED)}")
    with safe_open(SHIPPED[name], "numpy") as file:
        keys = [key for key in file.keys() if key.startswith(_PREFIX)]  # noqa: SIM118
        weights = {key.removeprefix(_PREFIX): file.get_tensor(key) for key in keys}
    return TextModel(name, read_card(name), identity(name), word_vectors(), weights)
