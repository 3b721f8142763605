"""Distilling a sentence encoder into a small vector for each word."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save

from locate_core.arrays import Floats
from locate_core.files import replacing
from locate_core.geometry import unit
from locate_core.language.words import BYTE_UNIT, WORD_SIZE, stem, words_of
from locate_core.training.data.dataset import Dataset
from locate_core.training.pretraining.concepts import read_thesaurus

TEACHER = "sentence-transformers/all-mpnet-base-v2"
_AT_ONCE = 256
_NUMBERS = [*range(21), *range(30, 721, 15)]
_OWN_SHARE = 0.4  # of a word's vector; the rest is the mean of all its forms


@torch.inference_mode()
def teacher_vectors(words: Sequence[str]) -> Floats:
    """What the teacher makes of each word alone."""
    from transformers import AutoModel, AutoTokenizer

    model, tokenizer = AutoModel.from_pretrained(TEACHER), AutoTokenizer.from_pretrained(TEACHER)
    order = np.argsort([len(tokenizer.tokenize(word)) for word in words], kind="stable")
    parts = []
    for first in range(0, len(words), _AT_ONCE):
        some = [words[index] for index in order[first : first + _AT_ONCE]]
        tokens = tokenizer(some, padding=True, return_tensors="pt")
        states = model.eval()(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
        parts.append(unit(states.sum(1).numpy()))
    return np.concatenate(parts)[order.argsort()]


def write_words(path: Path, words: Sequence[str], vectors: Floats, common: Sequence[str]) -> None:
    """Keep the directions in which words differ most, above all the `common` words of captions.

    A word shares its vector with its other forms, which draws "wave" from the sea to "waving".
    """
    forms = defaultdict(list)
    for row, word in enumerate(words):
        forms[stem(word)].append(row)
    blended = _OWN_SHARE * vectors
    for rows in forms.values():
        blended[rows] += (1 - _OWN_SHARE) * vectors[rows].mean(0)
    blended = unit(blended) - unit(blended).mean(0)
    usual = blended[np.isin(words, common)]
    spreads, axes = np.linalg.eigh(np.cov(blended.T) + np.cov(usual.T))
    reduced = unit(blended @ axes[:, -WORD_SIZE:] / spreads[-WORD_SIZE:] ** 0.15) * WORD_SIZE**0.5
    table = np.pad((reduced * BYTE_UNIT).round().clip(-127, 127), ((1, 0), (0, 0))).astype(np.int8)
    metadata = {"words": " ".join(["", *words]), "common": " ".join(common), "teacher": TEACHER}
    with replacing(path) as stream:
        stream.write(save({"table": table}, metadata))


def vocabulary(dictionary: str, data: Dataset) -> tuple[list[str], list[str]]:
    """The words to keep, and those of them that the data uses. A caption's rare word may be a typo."""
    texts = (text for take in data.training for caption in take.captions for text in caption.texts)
    uses = Counter(word for text in set(texts) for word in words_of(text))
    phrases = (
        phrase for concept in read_thesaurus().concepts.values() for phrase in concept.phrases
    )
    common = {word for word, count in uses.items() if count > 2}.union(*map(words_of, phrases))
    listed = {
        word for word in dictionary.split() if word.isascii() and word.isalpha() and word.islower()
    }
    return sorted(common | listed | set(map(str, _NUMBERS))), sorted(common)
