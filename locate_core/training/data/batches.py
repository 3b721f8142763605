"""Random training batches. Batch n depends only on the seed and on n."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from locate_core.arrays import Floats
from locate_core.locate.matcher import Targets
from locate_core.training.data.captions import LanguageBatch, LanguageSampler
from locate_core.training.data.crops import Crop, Cropper
from locate_core.training.data.dataset import Dataset, TrainingTake
from locate_core.training.recipe import Recipe

ROW_STEPS = 256
_SHORTEST_STEPS = 8
_GAP_STEPS = (2, 20)
_JOINED_SHARE = 0.25  # of crops follow the one before with no gap, as in a take that was spliced


class Batch(NamedTuple):
    features: Tensor  # [B, T, F]
    targets: Targets
    language: LanguageBatch | None


class Batches(torch.utils.data.Dataset[Batch]):
    """At a fixed rate, a row holds crops of several takes end to end, so little of it is padding."""

    def __init__(
        self, takes: Sequence[TrainingTake], data: Dataset, recipe: Recipe, seed: Sequence[int]
    ) -> None:
        self.recipe, self._seed = recipe, seed
        self.cropper = Cropper(takes, data, recipe)
        counts = Counter(span.label for take in takes for span in take.spans)
        self.class_counts = torch.tensor([float(counts[name]) for name in data.classes])
        self._language = (
            LanguageSampler(self.cropper, data.thesaurus, len(data.classes), recipe)
            if data.thesaurus
            else None
        )

    def __getitem__(self, index: int) -> Batch:
        random = np.random.default_rng([*self._seed, index])
        rows = [self._row(random) for _ in range(self.recipe.schedule.rows)]
        extractor, classes = self.recipe.model.extractor, len(self.class_counts)
        shape = (len(rows), extractor.fixed_rows or ROW_STEPS)
        features = np.zeros((*shape, extractor.size), np.float32)
        covered = np.zeros((*shape, len(self.cropper.columns)), np.float32)
        known = np.ones_like(covered)
        tables = []
        for number, row in enumerate(rows):
            kept = []
            for at, crop in row.items():
                place = (number, slice(at, at + len(crop.features)))
                features[place] = crop.features
                kept.append(_paint(crop, covered[place], known[place]) + np.array([at, at, 0, 0]))
            table = np.concatenate(kept)
            tables.append(table[table[:, 2] < classes])
        spans = torch.tensor([0.0, 1, 0, 0]).repeat(len(rows), max(1, *map(len, tables)), 1)
        for padded, table in zip(spans, tables, strict=True):
            padded[: len(table)] = torch.from_numpy(table)
        covered = covered.clip(0, 1)
        maps = (torch.from_numpy(values[..., :classes]) for values in (covered, known))
        targets = Targets(spans[..., :2], spans[..., 2].long(), spans[..., 3], *maps)
        language = None
        if self._language:
            known = known * (features[..., -1:] != 0)
            language = self._language.sample(rows, covered, known, random)
        return Batch(torch.from_numpy(features), targets, language)

    def _row(self, random: np.random.Generator) -> dict[int, Crop]:
        """Crops by the step that they start on."""
        if self.recipe.model.extractor.fixed_rows:
            return {0: self.cropper.whole_take(random)}
        row, at = {}, int(random.integers(*_GAP_STEPS))
        while (room := ROW_STEPS - _GAP_STEPS[0] - at) >= _SHORTEST_STEPS:
            row[at] = self.cropper.crop(room, random)
            at += len(row[at].features)
            at += 0 if random.random() < _JOINED_SHARE else int(random.integers(*_GAP_STEPS))
        return row


def _paint(crop: Crop, covered: Floats, known: Floats) -> Floats:
    """Fill in the crop's steps, and give the rows of `crop.spans` that it keeps, cut to fit."""
    edges = np.arange(len(covered))[:, None]
    ends, weights = crop.spans[:, :2].clip(0, len(covered)), crop.spans[:, 3]
    of_column = (crop.spans[:, 2:3] == np.arange(covered.shape[1])).astype(float)
    shares = (np.minimum(ends[:, 1], edges + 1) - np.maximum(ends[:, 0], edges)).clip(0)
    covered += shares * weights @ of_column
    # A sliver left by the crop is neither an example of its class nor of its absence.
    lengths = ends[:, 1] - ends[:, 0]
    kept = (lengths > 0.3 * (crop.spans[:, 1] - crop.spans[:, 0])) | (lengths > _SHORTEST_STEPS)
    known *= crop.known & (shares * (~kept & (weights == 1)) @ of_column == 0)
    return np.c_[ends, crop.spans[:, 2:]][kept]
