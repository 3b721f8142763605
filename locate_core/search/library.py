"""A project's takes, ready to be searched."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locate_core.arrays import Bools
from locate_core.errors import InputError
from locate_core.locate.choice import search_model
from locate_core.locate.text_model import TextModel
from locate_core.motion.formats.options import ReadOptions
from locate_core.project.label_sets import person_key
from locate_core.project.project import Project
from locate_core.project.records import Moment
from locate_core.search import grammar, outside, store
from locate_core.search.example_finder import ExampleFinder, PoseFinder
from locate_core.search.index import Place, SearchIndex
from locate_core.search.keyword_finder import KeywordFinder
from locate_core.search.labels import LABELS, REJECTED, Spans
from locate_core.search.metadata import Metadata, Written
from locate_core.search.query import Answer, Example, Filters, Hit
from locate_core.search.ranking import Finder, Found, Ranking
from locate_core.search.sentence_finder import SentenceFinder
from locate_core.search.stretches import check_stretch, find_key, read_stretch
from locate_core.search.vocabulary import Vocabulary

_UNFILTERED = Filters()
_WRITTEN = """SELECT id, key, path, note,
    coalesce((SELECT group_concat(name, ' ') FROM tags WHERE clip_id = clips.id), '') FROM clips"""


class _Question(NamedTuple):
    finder: Finder | None  # None if the query names nothing to look for
    reading: str
    notes: Sequence[str] = ()
    words: str = ""  # to look for in names, notes and tags
    understood: bool = True
    example: Place | None = None


class Library:
    """A snapshot that never changes and keeps no hold on the project, so any thread may search it.

    After indexing or labelling, make another. Given the `previous` one, it reads only the cells
    that are new.
    """

    def __init__(
        self, project: Project, previous: "Library | None" = None, model: TextModel | None = None
    ) -> None:
        self.model = model or search_model(project)
        self.device: str | None = None  # where a file that is given as an example is encoded
        self._origin: object = (project.path, self.model.identity)
        previous = previous if previous and previous._origin == self._origin else None
        known = previous.index if previous else SearchIndex.of({}, self.model.cell_size)
        with project.database.reading():
            owners = store.serials(project, self.model)
            entries = store.entries(project, owners.keys() - set(known.serials.tolist()))
            added = SearchIndex.of(entries, self.model.cell_size)
            self.index: SearchIndex = known.changed(np.isin(known.serials, list(owners)), added)
            self._owners = [owners[serial] for serial in self.index.serials.tolist()]
            self._takes = {subject_id: take for take, (_, subject_id) in enumerate(self._owners)}
            self._labels, self._rejected = (
                Spans.read(project, sql, self._takes, self.index) for sql in (LABELS, REJECTED)
            )
            self._clips = {
                clip_id: Written(key, os.fsdecode(path), *said)
                for clip_id, key, path, *said in project.database.query(_WRITTEN)
            }
            metadata = Metadata([self._clips[clip_id] for clip_id, _ in self._owners])
            same = previous and previous._metadata == metadata
            self._metadata: Metadata = previous._metadata if previous and same else metadata
            labelled = set(self._labels.class_ids.tolist())
            self._vocabulary = Vocabulary(self.model, project, labelled, self._metadata)
            self._options = ReadOptions(mappings=project.mappings())
            partners = [person for person in project.people() if person.index]
        self._subjects = {clip_id: (clip_id, clip.key) for clip_id, clip in self._clips.items()}
        for person in partners:
            key = person_key(self._clips[person.clip_id].key, person.index)
            self._subjects[person.id] = (person.clip_id, key)

    def __len__(self) -> int:
        """How many takes can be searched."""
        return len({clip_id for clip_id, _ in self._owners})

    def copies(self) -> list[list[int]]:
        """The groups of clips, by id, that are one recording."""
        groups = defaultdict(set)
        for (clip_id, _), first in zip(self._owners, self.index.recordings.tolist(), strict=True):
            groups[first].add(clip_id)
        return [*map(list, sorted({tuple(sorted(g)) for g in groups.values() if len(g) > 1}))]

    def moment(self, text: str) -> Moment:
        """From CLIP@START-END, or CLIP@TIME."""
        name, start_s, end_s = read_stretch(text)
        ids = {key: (clip_id, subject_id) for subject_id, (clip_id, key) in self._subjects.items()}
        clip_id, subject_id = ids[find_key(name, ids)]
        return Moment(clip_id, start_s, end_s, subject_id=subject_id)

    def search(
        self,
        query: str | Moment | Example,
        top: int = 20,
        filters: Filters = _UNFILTERED,
        good: Sequence[Moment] = (),
        bad: Sequence[Moment] = (),
    ) -> Answer:
        """`query` is words, CLIP@START-END, a motion file or a stretch.

        One that is malformed raises InputError.
        """
        if isinstance(query, str) and (path := outside.file_named(query)):
            query = outside.read_example(query, path, self.model.name, self._options, self.device)
        elif isinstance(query, str) and "@" in query:
            query = self.moment(query)
        asked = self._about(query, filters) if isinstance(query, str) else self._like(query)
        if not len(self.index.serials):
            return Answer([], asked.reading, "No take has been indexed yet.")
        if not asked.finder:
            return Answer([], "", "Nothing fits: it names no action.")
        liked, disliked = ([self._place(stretch) for stretch in marked] for marked in (good, bad))
        written = self._metadata.shares("" if filters.confirmed_only else asked.words)
        people = (self._labels, liked, disliked, asked.example)
        ranking = Ranking(
            self.index, asked.finder, filters, self._allowed(filters), written, *people
        )
        hits = [self._hit(found, asked, written[found.place.take]) for found in ranking.best(top)]
        verdict = ""
        if not hits:
            verdict = "Nothing fits" + (" within these filters." if filters != _UNFILTERED else ".")
        elif all(hit.weak for hit in hits):
            verdict = "Nothing fits well; these are the nearest."
        return Answer(hits, asked.reading, " ".join(filter(None, [verdict, *asked.notes])))

    def _about(self, text: str, filters: Filters) -> _Question:
        reading = grammar.read(text, self._vocabulary)
        finder: Finder | None = None
        if reading.wanted and len(self.index.serials):
            people = (self._labels, self._rejected, filters.confirmed_only)
            if reading.sentence:
                finder = SentenceFinder(reading, self.model, self.index)
            else:
                finder = KeywordFinder(reading, self.model, self.index, *people)
        understood = (any if reading.sentence else all)(
            term.turn or len(self._labels.of(term.class_ids)) or self.model.understands(term.text)
            for term in reading.wanted
        )
        negates = len(reading.terms) > len(set(reading.wanted))  # which a name cannot vouch for
        words = "" if negates else " ".join(term.words for term in reading.wanted)
        return _Question(finder, str(reading), reading.notes, words, understood)

    def _like(self, example: Moment | Example) -> _Question:
        place = None
        if isinstance(example, Moment):
            place = self._place(example)
            name = self._subjects[example.subject_id][1]
            example = Example(name, self.index.encoding(place.take), *place[1:])
        start_s, end_s, index = example.start_s, example.end_s, self.index
        if start_s == end_s:
            place = place and Place(place.take, start_s - 0.2, end_s + 0.2)
            reading = f"the pose of {example.name} at {start_s:g} s"
            return _Question(PoseFinder(example.encoding, start_s, index), reading, example=place)
        reading = f"like {example.name} from {start_s:g} s to {end_s:g} s"
        if not len(index.serials):
            return _Question(None, reading)
        finder = ExampleFinder(example.encoding, start_s, end_s, self.model, index)
        return _Question(finder, reading, example=place)

    def _place(self, stretch: Moment) -> Place:
        if stretch.subject_id not in self._subjects:
            raise InputError("that clip is no longer in this project")
        key, take = self._subjects[stretch.subject_id][1], self._takes.get(stretch.subject_id)
        if take is None:
            raise InputError(
                f"{key!r} is not indexed: it is still to be read, unreadable or a video"
            )
        times_s = stretch.start_s, stretch.end_s
        check_stretch(key, *times_s, self.index.frames[take], self.index.rates[take])
        return Place(take, *times_s)

    def _allowed(self, filters: Filters) -> Bools:
        allowed = np.ones(len(self._owners), bool)
        if filters.clip_ids is not None:
            allowed &= np.isin([clip_id for clip_id, _ in self._owners], list(filters.clip_ids))
        if filters.confirmed_only:
            allowed &= np.isin(np.arange(len(allowed)), self._labels.takes)
        if filters.folder or filters.name:
            allowed &= np.fromiter((filters.admits(t.path) for t in self._metadata.takes), bool)
        return allowed

    def _hit(self, found: Found, asked: _Question, written: float) -> Hit:
        """Its ends are on the take's frames."""
        take, *times_s = found.place
        fps, frames = float(self.index.rates[take]), int(self.index.frames[take])
        first, stop = (round(time_s * fps) for time_s in times_s)
        first = min(first, frames - 1)
        stop = min(max(stop, first + 1), frames)
        clip_id, subject_id = self._owners[take]
        seen = found.seen and asked.understood
        matched = ["label"] if found.labelled else ["motion"] if seen else []
        return Hit(
            clip_id,
            first / fps,
            stop / fps,
            subject_id=subject_id,
            clip=self._subjects[subject_id][1],
            score=found.score,
            labelled=found.labelled,
            weak=not (matched or written == 1),
            matched=(*matched, *(self._metadata.matching(take, asked.words) if written else ())),
        )
