"""Random, augmented stretches of the training takes, with their labels."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.features.body import FPS, FRAMES_PER_STEP
from locate_core.features.extractors import people_of
from locate_core.labels.span import UNNAMED, Span
from locate_core.training.data.augment import mirrored_text, perform, random_bend, random_speed
from locate_core.training.data.dataset import Caption, Dataset, TrainingTake
from locate_core.training.recipe import Recipe

_LONG_FRAMES = 720  # a longer take is drawn more often
_CLOSE_UP_S = 6
_LEAST_MARGIN_FRAMES = 5
_CAPTION_MARGIN_S = 1.0
_CAPTION_SHOWN = 0.6  # a crop keeps a caption if it holds this much of its stretch
_SURVEYED_TAKES = 256


@dataclass(frozen=True, eq=False)
class Crop:
    """Times are in steps from the crop's start, its captions' too."""

    take: int
    features: Floats  # [T, F]
    spans: Floats  # [G, 4]: start, end, column, weight
    known: Bools  # [T, columns]: where the lack of a span means that the class is absent
    captions: Sequence[Caption]


class Cropper:
    """The columns of its labels are the data's classes, and then any further concepts."""

    def __init__(self, takes: Sequence[TrainingTake], data: Dataset, recipe: Recipe) -> None:
        self.takes, self._recipe, self._extractor = takes, recipe, recipe.model.extractor
        names = data.thesaurus.concepts if data.thesaurus else data.classes
        self.columns = {name: column for column, name in enumerate(names)}
        self._taught = self._mask(frozenset(data.classes) - {UNNAMED})  # what teachers propose
        self._measured = self._mask(data.thesaurus.measured if data.thesaurus else frozenset())
        self._mask, self._table = cache(self._mask), cache(self._table)  # type: ignore[method-assign]
        self._find_opposites()
        frames = np.array([take.motion.frames for take in takes])
        repeats = 1 if self._extractor.fixed_rows else (frames / _LONG_FRAMES).clip(1)
        self._take_odds = np.cumsum(repeats * np.array([take.odds for take in takes]))
        self.captioned = [(i, c) for i, take in enumerate(takes) for c in take.captions]
        self.caption_odds = np.cumsum([takes[i].odds * c.weight for i, c in self.captioned])
        self._list_close_ups(set(data.classes))
        self._survey()

    def _find_opposites(self) -> None:
        """In a mirror "turn left" is "turn right". Where there is no such class, it is unknown."""
        folded = {name.casefold(): column for name, column in self.columns.items()}
        self._opposites: Ints = np.array(
            [folded.get(mirrored_text(name).casefold(), -1) for name in self.columns]
        )

    def _list_close_ups(self, classes: set[str]) -> None:
        """Short spans, with odds that favour a rare class, and a take that shows it just once."""
        spans = [(i, s) for i, t in enumerate(self.takes) for s in t.spans if s.label in classes]
        overall: Counter[str] = Counter()
        for index, span in spans:
            overall[span.label] += self.takes[index].odds  # type: ignore[assignment]
        in_take = Counter((i, s.label) for i, s in spans)
        self._close_ups = [(i, s) for i, s in spans if s.end_s - s.start_s < _CLOSE_UP_S]
        self._close_up_odds = np.cumsum(
            [
                self.takes[i].odds * (overall[s.label] * in_take[i, s.label]) ** -0.5
                for i, s in self._close_ups
            ]
        )

    def _survey(self) -> None:
        """The features' mean and spread, and each surveyed take's own mean."""
        places = np.linspace(0, self._take_odds[-1], min(len(self.takes), _SURVEYED_TAKES) + 2)
        rows = [
            self._extractor.extract(people_of(self.takes[index].motion)[: 2 * _LONG_FRAMES], None)
            for index in np.unique(self._take_odds.searchsorted(places[1:-1]))
        ]
        self._styles = np.array([features.mean(0) for features in rows])
        self.mean, self.spread = np.concatenate(rows).mean(0), np.concatenate(rows).std(0) + 0.02
        if not self._extractor.fixed_rows:  # The last feature tells motion from padding.
            self.mean[-1], self.spread[-1] = 0, 1

    def whole_take(self, random: np.random.Generator) -> Crop:
        index = draw(self._take_odds, random)
        positions = np.arange(self.takes[index].motion.frames, dtype=float)
        return self._cut(
            index, positions, len(positions) / (self._extractor.fixed_rows or 1), random
        )

    def crop(self, room: int, random: np.random.Generator) -> Crop:
        """Of at most `room` steps."""
        augment = self._recipe.augment
        index, first, stop = self._choose(random)
        speed = random_speed(augment, random)
        stop = min(stop, self.takes[index].motion.frames)
        frames = int(np.clip((stop - first) / speed, 1, room * FRAMES_PER_STEP))
        first += random.random() * max(0, stop - first - frames * speed)
        crop = self._cut(index, first + speed * np.arange(frames), speed * FRAMES_PER_STEP, random)
        one, other = self._styles[random.integers(len(self._styles), size=2)]
        crop.features[:] += np.float32(random.normal(0, augment.style)) * (one - other)
        return crop

    def _choose(self, random: np.random.Generator) -> tuple[int, float, float]:
        """A take, and the frames of it to show."""
        augment = self._recipe.augment
        stretch: Caption | Span
        if self.captioned and random.random() < augment.captioned:
            index, stretch = self.captioned[draw(self.caption_odds, random)]
            length_s = stretch.end_s - stretch.start_s
            before, after = random.uniform(-length_s / 8, _CAPTION_MARGIN_S, 2) * FPS
        elif self._close_ups and random.random() < augment.close_up:
            index, stretch = self._close_ups[draw(self._close_up_odds, random)]
            before, after = random.uniform(_LEAST_MARGIN_FRAMES, augment.margin_s * FPS, 2)
        else:
            return draw(self._take_odds, random), 0, math.inf
        return index, max(0, stretch.start_s * FPS - before), stretch.end_s * FPS + after

    def _cut(
        self, index: int, positions: Floats, step_frames: float, random: np.random.Generator
    ) -> Crop:
        take, augment = self.takes[index], self._recipe.augment
        teachers = len(take.pseudo_labels)
        taught = teachers and (not take.labelled or random.random() < self._recipe.schedule.taught)
        spans = self._table(index, int(random.integers(teachers)) if taught else None)
        start_s, step_s = positions[0] / FPS, step_frames / FPS
        spans = (spans - [start_s, start_s, 0, 0]) / [step_s, step_s, 1, 1]
        count = self._extractor.fixed_rows or math.ceil(len(positions) / FRAMES_PER_STEP)
        spans = spans[(spans[:, 1] > 0) & (spans[:, 0] < count)]

        times_s = start_s + step_s * np.arange(count)
        known = (times_s[:, None] < take.labelled_s) & self._mask(take.reviewed) | self._measured
        if taught:
            known |= self._taught
        for span in take.rejected:
            if span.label in self.columns:
                during = (span.start_s <= times_s) & (times_s < span.end_s)
                known[during, self.columns[span.label]] = True
        for start, end, column, weight in spans.tolist():
            if weight == 1:
                known[max(0, math.ceil(start)) : math.ceil(end), int(column)] = True

        opposites = self._opposites[spans[:, 2].astype(int)]
        mirrored = bool(random.random() < augment.mirror and (opposites >= 0).all())
        if mirrored:
            spans[:, 2], known = opposites, known[:, self._opposites] & (self._opposites >= 0)
        people = people_of(take.motion)
        if take.of_both and random.random() < augment.mirror:
            people = people[:, ::-1]
        people = perform(people, positions, mirrored, augment, random)
        features = self._extractor.extract(people, random_bend(augment, random))
        captions = [
            replace(shown, texts=tuple(map(mirrored_text, shown.texts))) if mirrored else shown
            for caption in take.captions
            if (shown := _within(caption, start_s, step_s, count))
        ]
        return Crop(index, features, spans, known, captions)

    def _table(self, index: int, teacher: int | None) -> Floats:
        """[G, 4]: a take's spans, with a teacher's in place of people's for its classes."""
        take = self.takes[index]
        spans = take.spans
        if teacher is not None:
            others = [s for s in spans if not self._taught[self.columns[s.label]]]
            spans = [*take.pseudo_labels[teacher], *others]
        rows = [
            (s.start_s, s.end_s, self.columns[s.label], s.score) for s in (*spans, *take.measured)
        ]
        return np.array(rows).reshape(-1, 4)

    def _mask(self, names: frozenset[str] | None) -> Bools:
        return np.array([names is None or name in names for name in self.columns])


def _within(caption: Caption, start_s: float, step_s: float, steps: int) -> Caption | None:
    first, stop = ((time_s - start_s) / step_s for time_s in (caption.start_s, caption.end_s))
    shown = min(stop, steps) - max(first, 0)
    if shown < 1 or (caption.weight == 1 and shown < _CAPTION_SHOWN * (stop - first)):
        return None
    weight = caption.weight * (1 if caption.weight == 1 else (shown / (stop - first)) ** 0.5)
    return Caption(max(first, 0), min(stop, steps), caption.texts, weight)


def draw(running_odds: Floats, random: np.random.Generator) -> int:
    return int(np.searchsorted(running_odds, random.random() * running_odds[-1]))
