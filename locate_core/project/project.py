"""Opening a project and reading it. The `*_edits` modules change it."""

import getpass
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from locate_core.errors import InputError, blame
from locate_core.labels.clock import Clock
from locate_core.labels.scheme import Scheme
from locate_core.labels.span import LabelSet
from locate_core.labels.tracks import Track
from locate_core.labels.vocabulary import BT20
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind
from locate_core.motion.rigs.mapping import RigMapping
from locate_core.project import label_sets
from locate_core.project.records import (
    UNNAMED,
    ActionClass,
    Actor,
    Attribute,
    Clip,
    Collection,
    Label,
    Link,
    Moment,
    Person,
    Proposal,
    ProposalSet,
    Scene,
    State,
    Subject,
    Tier,
    Tube,
    Verdict,
)
from locate_core.project.store import (
    proposals,
    reviews,
    scan_results,
    schema,
    scheme_rows,
    subjects,
    tubes,
)
from locate_core.project.store.database import NOT_A_PROJECT
from locate_core.project.store.edit import Edit
from locate_core.project.store.editor import Editor
from locate_core.project.store.media_paths import MediaPaths
from locate_core.project.store.names import adopt_classes, class_ids
from locate_core.project.store.opening import open_database
from locate_core.scan import Fault, Scan

SUFFIX = ".locate"
ALWAYS = (0.0, math.inf)
_LOCKED = "The coding scheme is locked. Unlock it to change its classes, tiers or attributes"
_TOUCHING = "clip_id = ?1 AND end_s >= ?2 AND start_s <= ?3"
_OF_SUBJECT = "clip_id = (SELECT clip_id FROM subjects WHERE id = ?1) AND subject_id = ?1"
_CLIPS = f"""SELECT id, key, path, relative, source_fps, up, animation, kind,
        coalesce(status, iif({scan_results.WORKED_ON}, 'in review', 'new')), note,
        (SELECT count(*) FROM labels WHERE clip_id = clips.id), originals.content != scans.content,
        stamp, error, fault, duration_s, frames, fps, borrows_rate OR fault = 'needs rate',
        width, height, people, rig, doubts, model
    FROM clips LEFT JOIN scans USING (id) LEFT JOIN originals USING (id)"""
_MEMBERS: dict[str, Any] = {member.value: member for member in (*Kind, *State, *Fault)}


class Project:
    """Use it on the thread that opened it. Another thread or process opens the same path."""

    def __init__(self, path: str | Path, *, create: bool = False, read_only: bool = False) -> None:
        path = Path(path)
        with blame(path):
            if not path.exists():
                if not create:
                    raise InputError("no such project")
                if path.suffix.lower() != SUFFIX:
                    raise InputError(f"a project's name must end in {SUFFIX}")
                path.parent.mkdir(parents=True, exist_ok=True)
            elif not path.is_file():
                raise InputError(NOT_A_PROJECT)
        self.path = path.resolve()
        self.author = login_name()  # who signs the edits made through this object
        self.media_paths = MediaPaths(self.path.parent)
        self.database = open_database(path, read_only=read_only)
        try:
            if self.database.is_empty():
                if self.database.read_only or path.suffix.lower() != SUFFIX:
                    raise InputError(NOT_A_PROJECT, path)
                self._create()
            self._seen = self.database.value("PRAGMA data_version")
        except InputError:
            self.close()
            raise

    def _create(self) -> None:
        self.database.use_write_ahead_log()
        with self.database.transaction():
            if self.database.is_empty():  # unless another process got there first
                self.database.lay_out()
                adopt_classes(self.database, BT20)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def editing(self, title: str, *, despite_lock: bool = False) -> Iterator[Editor]:
        """One transaction and one undo step."""
        edit = Edit(title)
        with self.database.editing(edit):
            locked = self.database.is_locked() and not despite_lock
            yield Editor(self.database, self.author, edit)
            if locked and edit.tables() & schema.SCHEME:
                raise InputError(_LOCKED)

    def changed_elsewhere(self) -> bool:
        """Whether another `Project` has written since this was last asked. It costs microseconds."""
        before, self._seen = self._seen, self.database.value("PRAGMA data_version")
        return bool(before != self._seen)

    def revision(self) -> int:
        """Goes up with each edit, undo and redo, whoever makes it."""
        return self.database.revision()

    def setting(self, name: str) -> Any:
        return self.database.value("SELECT value FROM settings WHERE name = ?", name)

    def set_setting(self, name: str, value: float | str | bytes | None) -> None:
        sql = "INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)"
        self.database.query(sql, name, value)

    @property
    def commercial(self) -> bool:
        """Whether only what is free for commercial use may run in this project."""
        return bool(self.setting("commercial"))

    def make_commercial(self) -> None:
        """It holds from now on: neither undo, a restore nor a merge takes it back."""
        self._set_commercial(True)

    def allow_non_commercial(self) -> None:
        """Take `make_commercial` back. Call it only when the user has asked for exactly that."""
        self._set_commercial(False)

    def _set_commercial(self, commercial: bool) -> None:
        if commercial != self.commercial:
            with self.editing("Change licence"):
                self.set_setting("commercial", commercial)
                self.database.count_revision()  # so that the next backup has it

    def thresholds(self, model: str) -> dict[int | None, float]:
        """The user's own for a model, by class id. The one under None is for every other class."""
        return proposals.thresholds(self.database, model)

    def set_threshold(self, model: str, class_id: int | None, value: float | None) -> None:
        """Override the model's default for a class, or with None for all. No value resets it."""
        with self.database.transaction():
            sql = "DELETE FROM thresholds WHERE model = ? AND class_id IS ?"
            self.database.query(sql, model, class_id)
            if value is not None:
                sql = "INSERT INTO thresholds VALUES (NULL, ?, ?, ?)"
                self.database.query(sql, model, class_id, value)

    def clips(self) -> list[Clip]:
        return self._clips("ORDER BY id")

    def clip(self, clip_id: int) -> Clip | None:
        return next(iter(self._clips("WHERE id = ?", clip_id)), None)

    def _clips(self, which: str, *values: Any) -> list[Clip]:
        options = cache(partial(ReadOptions, mappings=self.mappings()))
        return [
            Clip(
                clip_id, key, self.media_paths.find(path, relative),
                options(source_fps, up, animation=animation),
                _MEMBERS[kind], _MEMBERS[state], note, label_count, bool(changed),
                stamp, error, _MEMBERS.get(fault), duration_s, frames, fps, bool(lacks_rate),
                (width, height) if width else None, people or 1, rig or "",
                tuple(doubts.splitlines()) if doubts else (), model,
            )
            for (
                clip_id, key, path, relative, source_fps, up, animation, kind, state, note,
                label_count, changed, stamp, error, fault, duration_s, frames, fps, lacks_rate,
                width, height, people, rig, doubts, model,
            ) in self.database.query(f"{_CLIPS} {which}", *values)
        ]  # fmt: skip

    def mappings(self) -> tuple[RigMapping, ...]:
        with blame(self.path):
            rows = self.database.query("SELECT json FROM mappings ORDER BY rig")
            return tuple(RigMapping.from_json(text) for (text,) in rows)

    def clock(self, clip_id: int) -> Clock | None:
        """When each of the clip's frames is shown. None until it has been read."""
        return scan_results.clock(self.database, clip_id)

    def classes(self) -> list[ActionClass]:
        sql = """SELECT id, name, colour, description, coalesce(tier_id, 0),
            coalesce(group_name, ''), coalesce(shortcut, ''), is_point
            FROM classes ORDER BY position, id"""
        return [ActionClass(*row) for row in _last_as(bool, self.database.query(sql))]

    def tiers(self) -> list[Tier]:
        """The main tier first."""
        return scheme_rows.tiers(self.database)

    def attributes(self) -> list[Attribute]:
        return scheme_rows.attributes(self.database)

    def actor_names(self) -> list[str]:
        """The names that actors go by, in any clip."""
        sql = "SELECT name FROM actor_names UNION SELECT name FROM subject_names"
        return [name for (name,) in self.database.query(sql)]

    def scheme(self) -> Scheme:
        return scheme_rows.read(self.database)

    def links(self, clip_id: int) -> list[Link]:
        rows = self.database.rows("linked_media", "clip_id = ? AND kind != 'elan'", clip_id)
        find = self.media_paths.find
        return [
            Link(r["id"], clip_id, r["kind"], find(r["path"], r["relative"]), r["offset_s"])
            for r in rows
        ]

    def class_ids(self) -> dict[str, int | None]:
        """The class that each name stands for, after renames and merges. None if it was removed."""
        return class_ids(self.database)

    def subjects(self, clip_id: int) -> list[Subject]:
        """A take's people; or a video's scene, actors and open tubes. The first has the clip's id."""
        with self.database.reading():
            found: list[Subject] = [*subjects.people_and_scenes(self.database, clip_id)]
            if found and not isinstance(found[0], Person):
                found += [*self.actors(clip_id), *self.tubes(clip_id)]
        return found

    def subjects_by_name(self, clip_id: int) -> dict[str, int]:
        """The ids of a clip's people, scene and actors, by casefolded name."""
        named = [*subjects.people_and_scenes(self.database, clip_id), *self.actors(clip_id)]
        return {subject.name.casefold(): subject.id for subject in reversed(named)}

    def subject(self, subject_id: int) -> Subject | None:
        clip_id = subjects.find_clip(self.database, subject_id)
        found = self.subjects(clip_id) if clip_id else []
        return next((subject for subject in found if subject.id == subject_id), None)

    def people(self, clip_id: int | None = None) -> list[Person]:
        """Of one take, or of all. Any but a take's first are known once it has been read."""
        found = subjects.people_and_scenes(self.database, clip_id)
        return [subject for subject in found if isinstance(subject, Person)]

    def actors(self, clip_id: int) -> list[Actor]:
        return tubes.actors(self.database, clip_id)

    def tubes(self, clip_id: int) -> list[Tube]:
        """Unreviewed tubes, best first, less those that repeat an actor or a rejected tube."""
        return tubes.open_tubes(self.database, clip_id)

    def labels(self, clip_id: int, during_s: tuple[float, float] = ALWAYS) -> list[Label]:
        """The spans, point events and text of all the clip's subjects, which share its timeline."""
        return self._labels(_TOUCHING, clip_id, *during_s)

    def labels_of(self, subject_id: int) -> list[Label]:
        """Its spans alone, which are what models learn from."""
        return self._labels(f"{_OF_SUBJECT} AND +{schema.SPAN_LABELS}", subject_id)

    def labels_with_ids(self, label_ids: Sequence[int]) -> list[Label]:
        return self._labels("id IN (SELECT value FROM json_each(?))", json.dumps(label_ids))

    def _labels(self, where: str, *values: float | str) -> list[Label]:
        sql = f"""SELECT id, clip_id, subject_id, coalesce(class_id, {UNNAMED.id}),
            start_s, end_s, origin_model, origin_score, author, {schema.TIER_OF_LABEL}, text,
            coalesce(note, ''), coalesce(actor, ''), attributes
            FROM labels WHERE {where} ORDER BY start_s, end_s, id"""
        rows = _last_as(scheme_rows.decode, self.database.query(sql, *values))
        return [Label(*row) for row in rows]

    def proposals(self, clip_id: int, during_s: tuple[float, float] = ALWAYS) -> list[Proposal]:
        """Unreviewed proposals for all the clip's subjects, less those that repeat a label."""
        with self.database.reading():
            found = proposals.unreviewed(self.database, clip_id, during_s)
            if all(proposal.subject_id == clip_id for proposal in found):
                return found
            present = {subject.id for subject in self.subjects(clip_id)}
        return [proposal for proposal in found if proposal.subject_id in present]

    def proposals_of(self, subject_id: int) -> list[Proposal]:
        clip_id = subjects.find_clip(self.database, subject_id)
        found = self.proposals(clip_id) if clip_id else []
        return [proposal for proposal in found if proposal.subject_id == subject_id]

    def verdicts_of(self, subject_id: int) -> list[Verdict]:
        sql = f"""SELECT clip_id, subject_id, coalesce(class_id, {UNNAMED.id}), start_s, end_s,
            outcome, author FROM verdicts WHERE {_OF_SUBJECT} AND boxes IS NULL ORDER BY start_s, id"""
        return [Verdict(*row) for row in self.database.query(sql, subject_id)]

    def reviewed_classes(self, subject_id: int) -> frozenset[int]:
        """The ids of the classes that the subject is labelled for in full."""
        found = reviews.read(self.database, "subject_id = ?", subject_id)
        return found.get(subject_id, frozenset())

    def reviews(self) -> dict[int, frozenset[int]]:
        """`reviewed_classes` of every subject that has any, by subject id."""
        return reviews.read(self.database)

    def store_scans(self, scans: Mapping[int, Scan]) -> None:
        """Record what reading each clip gave. A file that has changed loses its proposals."""
        scan_results.store_scans(self.database, scans)

    def store_proposals(self, *proposed: ProposalSet) -> None:
        """In order, and in one transaction. Store the clips' scans first. Labels are not touched."""
        with self.database.transaction():
            for each in proposed:
                proposals.store(self.database, each)

    def store_tubes(self, clip_id: int, scan: Scan, model: str, tracks: Sequence[Track]) -> None:
        """Replace a video's tubes. Actors are not touched."""
        tubes.store(self.database, clip_id, scan, model, tracks)

    def collections(self) -> list[Collection]:
        sql = """SELECT id, name, (SELECT count(*) FROM moments WHERE collection_id = collections.id)
            FROM collections ORDER BY id"""
        return [Collection(*row) for row in self.database.query(sql)]

    def moments(self, collection_id: int) -> list[Moment]:
        sql = """SELECT clip_id, start_s, end_s, id, subject_id FROM moments
            WHERE collection_id = ? ORDER BY id"""
        return [Moment(*row) for row in self.database.query(sql, collection_id)]

    def authors(self) -> list[str]:
        sql = " UNION ".join(f"SELECT author FROM {t}" for t in ("labels", "tracks", "finishes"))
        return [author for (author,) in self.database.query(sql)]

    def check_author(self, author: str | None) -> None:
        if author is not None and author not in self.authors():
            known = ", ".join(self.authors()) or "none"
            raise InputError(f"has no work by {author!r}; its authors are {known}", self.path)

    def label_set(self, author: str | None = None) -> LabelSet:
        """One author's labels, or everyone's with each action of a subject once.

        Each person of a take is an entry: see `keyed_subjects`. One that has no labels is left out
        unless it was marked done.
        """
        with self.database.reading():
            return label_sets.label_set(self.database, self.clips(), author)

    def keyed_subjects(self) -> dict[str, tuple[Clip, Person | Scene]]:
        """Each person and scene by its key in label files: the clip's, then "KEY (person 2)"."""
        with self.database.reading():
            return label_sets.keyed_subjects(self.database, self.clips())

    def files(self) -> list[Path]:
        """What an export must never replace."""
        return [self.path, *(clip.path for clip in self.clips())]


def _last_as(convert: Callable[[Any], Any], rows: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    return ((*row[:-1], convert(row[-1])) for row in rows)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return "unknown"
