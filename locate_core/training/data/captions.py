"""The text that goes with a batch: its captions, and the concepts that they and its spans name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from locate_core.arrays import Floats
from locate_core.geometry import unit
from locate_core.language.encoder import Sentences, pack
from locate_core.language.words import content_words, word_vectors
from locate_core.locate.config import CELL_STEPS
from locate_core.training.data.crops import Crop, Cropper, draw
from locate_core.training.data.thesaurus import Thesaurus
from locate_core.training.recipe import Recipe

_WORDINGS = 3  # the most that one stretch brings to a batch
_OTHER_TEXTS = 40  # captions of stretches outside the batch, as further negatives
_OTHER_CONCEPTS = 48
_SAME_MEANING = 0.8  # a caption this like a stretch's own is no negative for it (as in TMR)
_CLASS_WEIGHT = 5  # the classes have the best labels, and are what users search for most
_USUAL_NAME = 0.5  # how often a concept goes by it, and not by a synonym


class LanguageBatch(NamedTuple):
    """S stretches to a row, padded with empty ones; N captions; K concepts; M cells to a row."""

    stretches: Tensor  # [B, S, M]: 1 for the cells of each
    fits: Tensor  # [B, S, N]: above 0 where a caption is the stretch's own, -1 where it is not true
    mentions: Tensor  # [B, S, K]: above 0 where its captions name a concept, below where none does
    covered: Tensor  # [B, M, K]: how much of each cell spans and rules give to each concept
    known: Tensor  # [B, M, K]: the weight of that
    words: Tensor  # the captions and then the concepts' names, as `Sentences`
    members: Tensor

    def rows(self, rows: slice) -> "LanguageBatch":
        per_row = zip(self._fields[:5], self, strict=False)
        return self._replace(**{name: values[rows] for name, values in per_row})


class LanguageSampler:
    def __init__(
        self, cropper: Cropper, thesaurus: Thesaurus, class_count: int, recipe: Recipe
    ) -> None:
        self._class_count = class_count
        self._cropper, self._thesaurus, self._augment = cropper, thesaurus, recipe.augment
        self._vectors = word_vectors()
        self._tokens = cache(self._vectors.tokens)
        self._gist, self._mentions = cache(self._gist), cache(self._mentions)  # type: ignore[method-assign]
        self._phrases = [concept.phrases for concept in thesaurus.concepts.values()]
        uses: Counter[int] = Counter()
        for index, caption in cropper.captioned:
            for column in self._mentions(caption.texts):
                uses[column] += cropper.takes[index].odds * caption.weight  # type: ignore[assignment]
        shares = np.array([uses[column] for column in range(len(self._phrases))])
        self._rarity = (0.1 / (shares / cropper.caption_odds[-1] + 0.002)).clip(1) ** 0.4

    def sample(
        self,
        rows: Sequence[Mapping[int, Crop]],
        covered: Floats,
        known: Floats,
        random: np.random.Generator,
    ) -> LanguageBatch:
        """`covered` and `known` are [B, T, concepts]."""
        placed = [
            [(at, crop, c) for at, crop in row.items() for c in crop.captions] for row in rows
        ]
        shape = (len(rows), max(1, *map(len, placed)))
        middles = (np.arange(covered.shape[1] // CELL_STEPS) + 0.5) * CELL_STEPS
        stretches = np.zeros((*shape, len(middles)), np.float32)
        mentions = np.zeros((*shape, covered.shape[2]), np.float32)
        texts, owners, takes, weights = [], [], np.full(shape, -1), []
        for row, captions in enumerate(placed):
            for slot, (at, crop, caption) in enumerate(captions):
                distances = abs(middles - at - (caption.start_s + caption.end_s) / 2)
                stretches[row, slot] = distances <= max(1, (caption.end_s - caption.start_s) / 2)
                named = self._mentions(caption.texts)
                # Silence says little, and nothing where spans or rules have the answer.
                mentions[row, slot] = -caption.weight * (1 - known[row, at + int(caption.start_s)])
                mentions[row, slot, named] = caption.weight * self._rarity[named]
                for choice in random.permutation(len(caption.texts))[:_WORDINGS]:
                    texts.append(caption.texts[choice])
                    owners.append(row * shape[1] + slot)
                    weights.append(caption.weight)
                takes[row, slot] = crop.take
        sources = takes.ravel()[owners].tolist()
        for _ in range(_OTHER_TEXTS):
            take, caption = self._cropper.captioned[draw(self._cropper.caption_odds, random)]
            texts.append(caption.texts[random.integers(len(caption.texts))])
            sources.append(take)

        gists = np.array([self._gist(text) for text in texts])
        likeness = np.zeros((takes.size, len(texts)), np.float32)
        np.maximum.at(likeness, owners, gists[: len(owners)] @ gists.T)
        unlike = (likeness < _SAME_MEANING) & (takes.reshape(-1, 1) != sources)
        fits = -(unlike & (takes.reshape(-1, 1) >= 0)).astype(np.float32)
        fits[owners, np.arange(len(owners))] = weights

        chosen = np.maximum(mentions.max((0, 1)), covered.max((0, 1))) > 0
        chosen[random.integers(len(chosen), size=_OTHER_CONCEPTS)] = True
        columns = np.flatnonzero(chosen)
        in_cells = (len(rows), -1, CELL_STEPS, len(columns))
        covered, known = (v[..., columns].reshape(in_cells).mean(2) for v in (covered, known))
        known = np.maximum(known, covered * self._rarity[columns].astype(np.float32))
        known *= np.where(columns < self._class_count, _CLASS_WEIGHT, 1).astype(np.float32)
        sentences = self._sentences(texts, columns.tolist(), random)
        arrays = (stretches, fits.reshape(*shape, -1), mentions[..., columns], covered, known)
        return LanguageBatch(*map(torch.from_numpy, (*arrays, *sentences)))

    def _sentences(
        self, texts: Sequence[str], columns: Sequence[int], random: np.random.Generator
    ) -> Sentences:
        """Words are dropped and their vectors blurred, so that near words come to mean the same."""
        lists = []
        for tokens in map(self._tokens, texts):
            kept = random.random(len(tokens)) >= self._augment.word_dropout * (len(tokens) > 4)
            lists.append(np.compress(kept, tokens).tolist() or tokens)
        for phrases in (self._phrases[column] for column in columns):
            choice = 0 if random.random() < _USUAL_NAME else random.integers(len(phrases))
            lists.append(self._tokens(phrases[choice]))
        words, members = pack(lists, self._vectors)
        noise = random.standard_normal(words.shape, np.float32) * words.any(1, keepdims=True)
        return Sentences(words + np.float32(self._augment.word_noise) * noise, members)

    def _gist(self, text: str) -> Floats:
        """A unit vector of what a text is about, which does not change as the model learns."""
        tokens = self._tokens(" ".join(content_words(text)))
        return unit(self._vectors.vectors(np.array([0, *tokens])).sum(0))

    def _mentions(self, texts: tuple[str, ...]) -> list[int]:
        names = set[str]().union(*map(self._thesaurus.mentioned, texts))
        return sorted(self._cropper.columns[name] for name in names)
