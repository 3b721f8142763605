"""Random training batches. Batch n depends only on the seed and on n."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from locate_core.arrays import Bools, Floats
from locate_core.features.body import FPS, FRAMES_PER_STEP, SNIPPETS, snippets, steps
from locate_core.labels.span import Span, bounds
from locate_core.locate.matcher import Targets
from locate_core.training.augment import perform, random_bend, random_speed
from locate_core.training.dataset import Take
from locate_core.training.recipe import Recipe

ROW_STEPS = 256
_SHORTEST_STEPS = 8
_GAP_STEPS = (2, 20)
_JOINED_SHARE = 0.25  # of crops follow the one before with no gap, as in a take that was spliced
_LONG_FRAMES = 720  # a longer take is drawn more often
_CLOSE_UP_S = 6
_LEAST_MARGIN_FRAMES = 5
_SURVEYED_TAKES = 256


class Batch(NamedTuple):
    features: Tensor  # [B, T, F]
    targets: Targets
    takes: Tensor  # [B, T]: the take that each step came from, or -1
    crops: Tensor  # [B, T]: the first step of its crop


@dataclass(frozen=True, eq=False)
class _Crop:
    take: int
    features: Floats  # [T, F]
    spans: Sequence[Span]
    ends: Floats  # [G, 2], in steps from the crop's start
    known: Bools  # [T, classes]: where the lack of a span means that the class is absent


class Batches(Dataset[Batch]):
    """At a fixed rate, a row holds crops of several takes end to end, so little of it is padding."""

    def __init__(
        self, takes: Sequence[Take], classes: Sequence[str], recipe: Recipe, seed: Sequence[int]
    ) -> None:
        self.takes, self.recipe, self.seed = takes, recipe, seed
        self.class_ids = {name: index for index, name in enumerate(classes)}
        self.whole = recipe.model.input == "snippets"
        counts = Counter(span.label for take in takes for span in take.spans)
        self.class_counts = torch.tensor([float(counts[name]) for name in classes])
        self._take_odds = np.cumsum(
            [1 if self.whole else max(1, t.motion.frames / _LONG_FRAMES) for t in takes]
        )
        self._list_close_ups()
        self._survey()

    def _list_close_ups(self) -> None:
        """Short spans, with odds that favour a rare class, and a take that shows it just once."""
        spans = [(i, s) for i, take in enumerate(self.takes) for s in take.spans]
        overall = Counter(s.label for _, s in spans)
        in_take = Counter((i, s.label) for i, s in spans)
        self._close_ups = [(i, s) for i, s in spans if s.end_s - s.start_s < _CLOSE_UP_S]
        self._close_up_odds = np.cumsum(
            [(overall[s.label] * in_take[i, s.label]) ** -0.5 for i, s in self._close_ups]
        )

    def _survey(self) -> None:
        """The features' mean and spread, and each surveyed take's own mean."""
        describe = snippets if self.whole else steps
        surveyed = self.takes[:: -(-len(self.takes) // _SURVEYED_TAKES)]
        rows = [describe(take.motion.joints[: 2 * _LONG_FRAMES]) for take in surveyed]
        self._styles = np.array([features.mean(0) for features in rows])
        self.mean, self.spread = np.concatenate(rows).mean(0), np.concatenate(rows).std(0) + 0.02
        if not self.whole:  # The last feature tells motion from padding.
            self.mean[-1], self.spread[-1] = 0, 1

    def __getitem__(self, index: int) -> Batch:
        random = np.random.default_rng([*self.seed, index])
        fill = self._whole_take if self.whole else self._packed_row
        return self._assemble([fill(random) for _ in range(self.recipe.schedule.rows)])

    def _whole_take(self, random: np.random.Generator) -> dict[int, _Crop]:
        index = _draw(self._take_odds, random)
        motion = self.takes[index].motion
        joints = perform(
            motion.joints, np.arange(motion.frames, dtype=float), self.recipe.augment, random
        )
        return {0: self._labelled(index, snippets(joints), 0, motion.duration_s / SNIPPETS, random)}

    def _packed_row(self, random: np.random.Generator) -> dict[int, _Crop]:
        """Crops by the step that they start on."""
        row, at = {}, int(random.integers(*_GAP_STEPS))
        while (room := ROW_STEPS - _GAP_STEPS[0] - at) >= _SHORTEST_STEPS:
            row[at] = self._crop(room, random)
            at += len(row[at].features)
            at += 0 if random.random() < _JOINED_SHARE else int(random.integers(*_GAP_STEPS))
        return row

    def _crop(self, room: int, random: np.random.Generator) -> _Crop:
        augment = self.recipe.augment
        if self._close_ups and random.random() < augment.close_up:
            index, span = self._close_ups[_draw(self._close_up_odds, random)]
            before, after = random.uniform(_LEAST_MARGIN_FRAMES, augment.margin_s * FPS, 2)
            first, stop = max(0, span.start_s * FPS - before), span.end_s * FPS + after
        else:
            index, first, stop = _draw(self._take_odds, random), 0, math.inf
        joints, speed = self.takes[index].motion.joints, random_speed(augment, random)
        stop = min(stop, len(joints))
        frames = int(np.clip((stop - first) / speed, 1, room * FRAMES_PER_STEP))
        first += random.random() * max(0, stop - first - frames * speed)

        joints = perform(joints, first + speed * np.arange(frames), augment, random)
        features = steps(joints, random_bend(augment, random))
        one, other = self._styles[random.integers(len(self._styles), size=2)]
        features += np.float32(random.normal(0, augment.style)) * (one - other)
        return self._labelled(index, features, first / FPS, speed * FRAMES_PER_STEP / FPS, random)

    def _labelled(
        self,
        index: int,
        features: Floats,
        start_s: float,
        step_s: float,
        random: np.random.Generator,
    ) -> _Crop:
        take = self.takes[index]
        spans, labelled_s = take.spans, take.labelled_s
        if take.lessons and (not take.labelled or random.random() < self.recipe.schedule.taught):
            spans, labelled_s = take.lessons[int(random.integers(len(take.lessons)))], math.inf
        ends = (bounds(spans) - start_s) / step_s
        inside = np.flatnonzero((ends[:, 1] > 0) & (ends[:, 0] < len(features)))
        times_s = start_s + step_s * np.arange(len(features))
        known = np.tile(times_s[:, None] < labelled_s, len(self.class_ids))
        if not known.all():
            for span in (*spans, *take.rejected):
                if span.label in self.class_ids:
                    during = (span.start_s <= times_s) & (times_s < span.end_s)
                    known[during, self.class_ids[span.label]] = True
        return _Crop(index, features, [spans[i] for i in inside.tolist()], ends[inside], known)

    def _assemble(self, rows: list[dict[int, _Crop]]) -> Batch:
        shape = (len(rows), SNIPPETS if self.whole else ROW_STEPS)
        features = np.zeros((*shape, self.recipe.model.input_size), np.float32)
        covered = np.zeros((*shape, len(self.class_ids)), np.float32)
        known, takes, crops = np.ones_like(covered), np.full(shape, -1), np.zeros(shape, int)
        most = max(1, *(sum(len(crop.spans) for crop in row.values()) for row in rows))
        blank = np.array([0, 1, 0, 0], np.float32)  # start, end, class, weight
        table = np.tile(blank, (len(rows), most, 1))
        for number, row in enumerate(rows):
            filled = 0
            for at, crop in row.items():
                place = (number, slice(at, at + len(crop.features)))
                features[place], takes[place], crops[place] = crop.features, crop.take, at
                kept = self._paint(crop, covered[place], known[place])
                table[number, filled : filled + len(kept)] = kept + np.array([at, at, 0, 0])
                filled += len(kept)
        spans = torch.from_numpy(table)
        maps = (torch.from_numpy(values) for values in (covered.clip(0, 1), known))
        targets = Targets(spans[..., :2], spans[..., 2].long(), spans[..., 3], *maps)
        return Batch(
            torch.from_numpy(features), targets, torch.from_numpy(takes), torch.from_numpy(crops)
        )

    def _paint(self, crop: _Crop, covered: Floats, known: Floats) -> Floats:
        """Fill in the crop's steps, and give a row of the table for each span that it keeps."""
        edges = np.arange(len(covered))[:, None]
        ends = crop.ends.clip(0, len(covered))
        classes = np.array([self.class_ids[span.label] for span in crop.spans], int)
        weights = np.array([span.score for span in crop.spans])
        of_class = np.eye(covered.shape[1])[classes]
        shares = (np.minimum(ends[:, 1], edges + 1) - np.maximum(ends[:, 0], edges)).clip(0)
        covered += shares * weights @ of_class
        # A sliver left by the crop is neither an example of its class nor of its absence.
        lengths = ends[:, 1] - ends[:, 0]
        kept = (lengths > 0.3 * (crop.ends[:, 1] - crop.ends[:, 0])) | (lengths > _SHORTEST_STEPS)
        known *= crop.known & (shares * (~kept & (weights == 1)) @ of_class == 0)
        return np.c_[ends, classes, weights][kept]


def _draw(running_odds: Floats, random: np.random.Generator) -> int:
    return int(np.searchsorted(running_odds, random.random() * running_odds[-1]))
