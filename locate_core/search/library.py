"""A project's takes, ready to be searched."""

import os
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from locate_core.arrays import Bools
from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.project.records import Moment
from locate_core.search import grammar, store
from locate_core.search.examples import ExampleFinder
from locate_core.search.labels import LABELS, REJECTED, Spans
from locate_core.search.model import SearchModel, chosen_model, search_model
from locate_core.search.query import Answer, Filters, Hit
from locate_core.search.ranking import Finder, Found, Ranking
from locate_core.search.shelf import Place, Shelf
from locate_core.search.stretches import read_moment
from locate_core.search.vocabulary import Vocabulary
from locate_core.search.words import WordFinder

_UNFILTERED = Filters()


class Library:
    """A snapshot that never changes and keeps no hold on the project, so any thread may search it.

    After indexing or labelling, make another. Given the `previous` one, it reads only the cells
    that are new.
    """

    def __init__(
        self, project: Project, previous: "Library | None" = None, model: SearchModel | None = None
    ) -> None:
        self.model = model or search_model(chosen_model(project))
        self._origin: object = (project.path, self.model.identity)
        known = previous.shelf if previous and previous._origin == self._origin else Shelf.of({})
        with project.database.reading():
            clip_ids = store.serials(project, self.model)
            added = Shelf.of(store.entries(project, clip_ids.keys() - set(known.serials.tolist())))
            self.shelf: Shelf = known.changed(np.isin(known.serials, list(clip_ids)), added)
            self._clip_ids = [clip_ids[serial] for serial in self.shelf.serials.tolist()]
            self._takes = {clip_id: take for take, clip_id in enumerate(self._clip_ids)}
            rows = project.database.query("SELECT id, key, path FROM clips")
            self._labels, self._rejected = (
                Spans.read(project, sql, self._takes, self.shelf) for sql in (LABELS, REJECTED)
            )
            self._vocabulary = Vocabulary(self.model, project, set(self._labels.class_ids.tolist()))
        self._keys = {clip_id: key for clip_id, key, _ in rows}
        self._files = {clip_id: os.fsdecode(path) for clip_id, _, path in rows}

    def __len__(self) -> int:
        """How many takes can be searched."""
        return len(self._clip_ids)

    def copies(self) -> list[list[int]]:
        """The groups of clips, by id, that are one recording."""
        groups = defaultdict(list)
        for clip_id, first in zip(self._clip_ids, self.shelf.recordings.tolist(), strict=True):
            groups[first].append(clip_id)
        return sorted(sorted(group) for group in groups.values() if len(group) > 1)

    def moment(self, text: str) -> Moment:
        """From CLIP@START-END."""
        return read_moment(text, {key: clip_id for clip_id, key in self._keys.items()})

    def search(
        self,
        query: str | Moment,
        top: int = 20,
        filters: Filters = _UNFILTERED,
        good: Sequence[Moment] = (),
        bad: Sequence[Moment] = (),
    ) -> Answer:
        """`query` is words, CLIP@START-END or a stretch. One that is malformed raises InputError."""
        if isinstance(query, str) and "@" in query:
            query = self.moment(query)
        finder: Finder
        example, note = None, ""
        if isinstance(query, Moment):
            example = self._place(query)
            finder = ExampleFinder(example, self.model, self.shelf)
            shown = (
                f"like {self._keys[query.clip_id]} from {query.start_s:g} s to {query.end_s:g} s"
            )
        else:
            reading = grammar.read(query, self._vocabulary.match)
            shown, note = str(reading), self._about(reading)
            if not reading.makes_sense:
                return Answer([], "", note)
            people = (self._labels, self._rejected, filters.confirmed_only)
            finder = WordFinder(reading, self.model, self.shelf, *people)
        if not len(self):
            return Answer([], shown, "No take has been indexed yet.")
        liked, disliked = ([self._place(stretch) for stretch in marked] for marked in (good, bad))
        allowed = self._allowed(filters)
        ranking = Ranking(
            self.shelf, finder, filters, allowed, self._labels, liked, disliked, example
        )
        hits = [self._hit(found) for found in ranking.best(top)]
        nothing = "Nothing fits" + (" within these filters." if filters != _UNFILTERED else ".")
        return Answer(hits, shown, note if hits else f"{nothing} {note}".strip())

    def _about(self, reading: grammar.Reading) -> str:
        words = ", ".join(map(repr, reading.unknown))
        if reading.makes_sense:
            return f"Passed over {words}." if words else ""
        guesses = [repr(near) for w in reading.unknown[:3] if (near := self._vocabulary.nearest(w))]
        cause = f"no action is known as {words}" if words else "it names no action"
        return f"Nothing fits: {cause}." + f" Did you mean {', '.join(guesses)}?" * bool(guesses)

    def _place(self, stretch: Moment) -> Place:
        if stretch.clip_id not in self._keys:
            raise InputError("that clip is no longer in this project")
        key, take = self._keys[stretch.clip_id], self._takes.get(stretch.clip_id)
        if take is None:
            raise InputError(
                f"{key!r} is not indexed: it is still to be read, unreadable or a video"
            )
        duration_s, frame_s = self.shelf.durations_s[take], 1 / self.shelf.rates[take]
        if not 0 <= stretch.start_s < min(stretch.end_s, duration_s) or (
            stretch.end_s >= duration_s + frame_s
        ):
            raise InputError(
                f"{stretch.start_s:g} s to {stretch.end_s:g} s is not a stretch of {key!r}, "
                f"which lasts {duration_s:g} s"
            )
        return Place(take, stretch.start_s, stretch.end_s)

    def _allowed(self, filters: Filters) -> Bools:
        allowed = np.ones(len(self), bool)
        if filters.clip_ids is not None:
            allowed &= np.isin(self._clip_ids, list(filters.clip_ids))
        if filters.confirmed_only:
            allowed &= np.isin(np.arange(len(self)), self._labels.takes)
        if filters.folder or filters.name:
            files = map(self._files.__getitem__, self._clip_ids)
            allowed &= np.fromiter(map(filters.admits, files), bool)
        return allowed

    def _hit(self, found: Found) -> Hit:
        """Its ends are on the take's frames."""
        take, *times_s = found.place
        fps, frames = float(self.shelf.rates[take]), int(self.shelf.frames[take])
        first, stop = (round(time_s * fps) for time_s in times_s)
        first = min(first, frames - 1)
        stop = min(max(stop, first + 1), frames)
        clip_id = self._clip_ids[take]
        key, score, labelled = self._keys[clip_id], found.score, found.labelled
        return Hit(clip_id, first / fps, stop / fps, clip=key, score=score, labelled=labelled)
