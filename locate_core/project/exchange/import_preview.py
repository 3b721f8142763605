"""What an import or a merge would add: finding the part of it that is new, and adding that."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation, Reading
from locate_core.labels.boxes import iou
from locate_core.labels.scheme import Scheme
from locate_core.labels.tracks import FOREVER, Track
from locate_core.motion.library import Kind
from locate_core.project.exchange.colleague import Colleague
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.project.store import scheme_rows, subjects
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import Editor, new_version
from locate_core.project.store.names import (
    MAX_CLASSES,
    MAX_NAME_LENGTH,
    classes_for,
    ids_by_name,
    tidy,
)
from locate_core.project.store.tubes import next_number, unpack
from locate_core.scan import scan
from locate_core.text import counted

Progress: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]  # wraps a list as it is gone through
# The columns of a label that are carried as they are.
DETAILS = ("imported_from", "origin_model", "origin_score", "text")
_STORED_AT_ONCE = 200
_HOMES = "SELECT id, tier_id FROM classes WHERE tier_id NOT NULL"
_SAME_IOU = 0.98  # Files round boxes.


@dataclass(frozen=True, slots=True)
class NewLabel:
    name: str | None  # of its class; free text has none
    start_s: float
    end_s: float
    author: str = ""  # With none, it is the same as anyone's label of those frames.
    person: int = 0
    track: int | None = None  # a key of `ClipImport.tracks`
    tier: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)  # some of `DETAILS`
    version: int | None = None  # from a colleague's project
    line: int | None = None  # of a file that has rows
    actor: str = ""
    note: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(
        a: Annotation, *, person: int = 0, track: int | None = None, **details: Any
    ) -> "NewLabel":
        return NewLabel(
            None if a.is_text else a.value,
            a.start_s,
            a.end_s,
            a.author,
            person,
            track,
            tidy(a.tier, "tier") if a.tier else None,
            details | {"text": a.value} if a.is_text else details,
            line=a.line,
            actor=a.actor and tidy(a.actor, "actor"),
            note=a.note,
            attributes=a.attributes,
        )

    def extras(self) -> "Extras":
        encoded = scheme_rows.encode(self.attributes)
        return Extras((self.tier or "").casefold(), self.actor.casefold(), self.note, encoded or "")


class Extras(NamedTuple):
    """What tells apart two labels of one class at one time."""

    tier: str
    actor: str
    note: str
    attributes: str

    def within(self, other: "Extras") -> bool:
        """Whether they say nothing that the other does not. A format may hold none of them."""
        return all(own in ("", theirs) for own, theirs in zip(self, other, strict=True))


@dataclass(frozen=True)
class ClipImport:
    """What a file holds for one clip."""

    name: str  # as the file knows the clip
    clip: Clip
    labels: Sequence[NewLabel]
    tracks: Mapping[int, Row] = field(default_factory=dict)  # rows for `tracks`, less their ids
    same_tracks: Mapping[int, int] = field(default_factory=dict)  # keys that are actors already
    known: int = 0  # how many labels and tracks were left out, as the project has them
    person: int = 0  # whom a label file's entry is about
    subset: str | None = None
    complete: bool = False  # the file says that the person does nothing else
    track_names: Mapping[int, str] = field(default_factory=dict)  # by key
    links: Sequence[tuple[str, Path, float]] = ()  # other recordings' kinds, paths and offsets


@dataclass(frozen=True)
class Preview:
    """What an import would do. `importing.apply` does it, on any connection to the project."""

    path: Path
    matched: Sequence[ClipImport]  # with only what is new
    unmatched: Mapping[str, str]  # why each of the file's other clips is left out
    new_classes: Sequence[str]
    notes: Sequence[str]
    author: str  # of whatever names none
    terms: Sequence[str] = ()
    replaced: Set[int] = frozenset()  # the versions of the labels and tracks that give way
    colleague: Colleague | None = None  # for a merge, which brings more than labels and tracks
    scheme: Scheme = field(default_factory=Scheme)  # what the labels need, and the file defines
    readings: Sequence[Reading] = ()  # how the file's tiers or columns were taken

    def summary(self) -> str:
        new = counted(sum(len(entry.labels) for entry in self.matched), "new label")
        if tracks := sum(len(entry.tracks) for entry in self.matched):
            new += f" and {counted(tracks, 'new track')}"
        fitting = len({entry.clip.id for entry in self.matched})
        text = f"{new} in {fitting:,} of {counted(fitting + len(self.unmatched), 'clip')}"
        if known := sum(entry.known for entry in self.matched):
            text += f"; {known:,} already here"
        return text


def read_clips(project: Project, clips: Iterable[Clip], progress: Progress) -> dict[int, Clip]:
    """The clips, having read any whose length is not known or whose file has changed."""
    found = {clip.id: clip for clip in clips}
    due, scans = [clip for clip in found.values() if clip.needs_reading()], {}
    for clip in progress(due):
        scans[clip.id] = scan(clip.path, clip.options)[0]
        if len(scans) == _STORED_AT_ONCE or clip is due[-1]:
            project.store_scans(scans)
            scans = {}
    return found | {clip.id: clip for clip in project.clips() if clip.id in found} if due else found


def only(clips: Sequence[Clip]) -> Clip:
    """The one clip that a name means."""
    if not clips:
        raise InputError("no clip in the project has this name")
    if len({(clip.path, clip.options.animation) for clip in clips}) > 1:
        raise InputError(f"several clips fit: {', '.join(clip.key for clip in clips[:3])}")
    return clips[0]


def new_class_names(project: Project, entries: Sequence[ClipImport]) -> list[str]:
    """The classes that the entries would add. It refuses what adding them would, and says where."""
    known, room = project.class_ids(), MAX_CLASSES - len(project.classes())
    seen: set[str] = set()
    new: dict[str, str] = {}
    for entry in entries:
        for label in entry.labels:
            if label.name is None or label.name in seen:
                continue
            seen.add(label.name)
            try:
                name = tidy(label.name)
                if not known.get(name.casefold()):
                    new.setdefault(name.casefold(), name)
                if len(new) > max(room, 0):
                    raise InputError(f"A project holds at most {MAX_CLASSES:,} classes")
            except InputError as error:
                row = f"line {label.line}" if label.line else f"{entry.name} at {label.start_s:g} s"
                raise InputError(f"{row}: {error.cause}") from error
    return list(new.values())


class LabelKeys:
    """Keys that are equal for two labels of a clip that say the same thing, to the frame."""

    def __init__(self, project: Project, clip_id: int, class_ids: Mapping[str, int | None]) -> None:
        self._database, self._clip_id, self._class_ids = project.database, clip_id, class_ids
        self._clock = project.clock(clip_id)
        self._tiers = {tier.id: tier.name.casefold() for tier in project.tiers()[1:]}
        self._homes = dict(map(tuple, self._database.query(_HOMES))) if self._tiers else {}

    def extras(self, row: Row) -> Extras:
        tier = self._tiers.get(row["tier_id"] or self._homes.get(row["class_id"], 0), "")
        actor = (row["actor"] or "").casefold()
        return Extras(tier, actor, row["note"] or "", row["attributes"] or "")

    def of_row(self, row: Row, subject_id: int) -> Hashable:
        return subject_id, row["class_id"], row["text"], *self._edges(row["start_s"], row["end_s"])

    def of_new(self, label: NewLabel, actor_ids: Mapping[int, int]) -> Hashable:
        """A class or a subject that the project lacks goes by its name or its number."""
        if label.track is None:
            subject_id = subjects.person_id(self._database, self._clip_id, label.person)
        else:
            subject_id = actor_ids.get(label.track)
        return (
            subject_id or (label.person, label.track),
            label.name and (self._class_ids[label.name] or tidy(label.name).casefold()),
            label.details.get("text"),
            *self._edges(label.start_s, label.end_s),
        )

    def _edges(self, start_s: float, end_s: float) -> tuple[int, int]:
        if self._clock:
            return self._clock.edge(start_s), self._clock.edge(end_s)
        return round(start_s * 1000), round(end_s * 1000)


def classes_named(project: Project, entries: Sequence[ClipImport]) -> dict[str, int | None]:
    """The class of each name in the entries, or None if it is new."""
    known = project.class_ids()
    names = {label.name for entry in entries for label in entry.labels}
    return {name: known.get(tidy(name).casefold()) for name in names if name is not None}


def new_part(
    project: Project, entries: Sequence[ClipImport], replaced: Set[int] = frozenset()
) -> list[ClipImport]:
    """The entries, less what the project has, and what it once had and has since changed.

    The labels and tracks whose versions are `replaced` count as absent.
    """
    database, class_ids = project.database, classes_named(project, entries)
    seen: set[int | None] = set()
    if any(entry.tracks or (entry.labels and entry.labels[0].version) for entry in entries):
        sql = "SELECT version FROM labels UNION ALL SELECT version FROM superseded"
        seen = {version for (version,) in database.query(sql)} - replaced
    authors_by_clip: dict[int, dict[Hashable, set[tuple[str, Extras]]]] = {}
    added: set[Hashable] = set()
    found = []
    for entry in entries:
        clip_id = entry.clip.id
        keys = LabelKeys(project, clip_id, class_ids)
        if clip_id not in authors_by_clip:
            authors_by_clip[clip_id] = _authors_by_key(project, entry, keys, replaced)
        same = {**same_tracks(project, entry, replaced), **entry.same_tracks}
        labels = []
        for label in entry.labels:
            key, extras = keys.of_new(label, same), label.extras()
            exact = clip_id, key, extras, label.author, label.start_s, label.end_s
            repeated = exact in added or any(
                label.author in ("", author) and extras.within(theirs)
                for author, theirs in authors_by_clip[clip_id].get(key, ())
            )
            if label.version not in seen and not repeated:
                added.add(exact)
                labels.append(label)
        needed = {label.track for label in labels}
        tracks = {
            key: row
            for key, row in entry.tracks.items()
            if key not in same and (key in needed or row["version"] not in seen)
        }
        known = len(entry.labels) + len(entry.tracks) - len(labels) - len(tracks)
        found.append(replace(entry, labels=labels, tracks=tracks, same_tracks=same, known=known))
    return found


def _authors_by_key(
    project: Project, entry: ClipImport, keys: LabelKeys, replaced: Set[int]
) -> dict[Hashable, set[tuple[str, Extras]]]:
    """A file of spans does not say which actor does what, so an actor's label stands for the scene's."""
    any_actor = entry.clip.kind == Kind.VIDEO and not any(label.version for label in entry.labels)
    authors = defaultdict(set)
    for row in project.database.rows("labels", "clip_id = ?", entry.clip.id):
        if row["version"] not in replaced:
            said = row["author"], keys.extras(row)
            authors[keys.of_row(row, row["subject_id"])].add(said)
            if any_actor:
                authors[keys.of_row(row, entry.clip.id)].add(said)
    return authors


def add(editor: Editor, entries: Sequence[ClipImport], author: str) -> dict[int, int]:
    """Add the labels and tracks, and give the actor that each track's key now is."""
    database = editor.database
    class_ids = classes_for(
        editor, (a.name for e in entries for a in e.labels if a.name is not None)
    )
    tier_ids = ids_by_name(database, "tiers")
    homes = dict(map(tuple, database.query(_HOMES)))

    spellings = {row["name"].casefold(): row["name"] for row in database.rows("actor_names")}

    def own_tier(label: NewLabel) -> int | None:
        """None if it is its class's, so that it follows the class to another."""
        tier_id = tier_ids.get((label.tier or "").casefold())
        return None if label.name and homes.get(class_ids[label.name]) == tier_id else tier_id

    rows, actors = [], dict[int, int]()
    for entry in entries:
        actors |= {**entry.same_tracks, **_add_tracks(editor, entry, author)}
        names = (
            {"clip_id": entry.clip.id, "subject_id": actors[key], "name": name[:MAX_NAME_LENGTH]}
            for key, name in entry.track_names.items()
            if key in entry.tracks or key in entry.same_tracks
        )
        if entry.track_names:
            editor.insert_absent("subject_names", names, "subject_id")
        people = {label.person for label in entry.labels}
        person_ids = {i: subjects.add_person(database, entry.clip.id, i) for i in sorted(people)}
        rows += [
            {
                "clip_id": entry.clip.id,
                "subject_id": person_ids[label.person]
                if label.track is None
                else actors[label.track],
                "class_id": None if label.name is None else class_ids[label.name],
                "start_s": label.start_s,
                "end_s": label.end_s,
                "tier_id": own_tier(label),
                "actor": spellings.get(label.actor.casefold(), label.actor) or None,
                "note": label.note or None,
                "attributes": scheme_rows.encode(label.attributes),
                "author": label.author or author,
                "version": label.version or new_version(),
                **dict.fromkeys(DETAILS),
                **label.details,
            }
            for label in entry.labels
        ]
    editor.insert_all("labels", rows)
    return actors


def _add_tracks(editor: Editor, entry: ClipImport, author: str) -> dict[int, int]:
    """A colleague's actor keeps its number, unless that is taken here."""
    if not entry.tracks:
        return {}
    database, clip_id = editor.database, entry.clip.id
    ids = subjects.add_tracked(database, clip_id, len(entry.tracks))
    taken = {row["number"] for row in editor.where("tracks", "clip_id", [clip_id])}
    wanted = [row.get("number", 0) for row in entry.tracks.values()]
    spare = count(max(next_number(database, clip_id), max(wanted) + 1))
    rows = []
    for actor_id, number, row in zip(ids, wanted, entry.tracks.values(), strict=True):
        free = number if number and number not in taken else next(spare)
        taken.add(free)
        rows.append({"author": author, **row, "id": actor_id, "clip_id": clip_id, "number": free})
    return dict(zip(entry.tracks, editor.insert_all("tracks", rows), strict=True))


def same_tracks(project: Project, entry: ClipImport, replaced: Set[int]) -> dict[int, int]:
    """The actor that has the same boxes, by the key of each of the entry's tracks that has one."""
    if not entry.tracks:
        return {}
    frames, by_runs = entry.clip.frames or FOREVER, defaultdict(list)
    for actor in project.actors(entry.clip.id):
        if actor.version not in replaced:
            by_runs[tuple(actor.track.runs(frames))].append(actor)
    same = {}
    for key, row in entry.tracks.items():
        track = unpack(row["boxes"])
        for actor in by_runs[tuple(track.runs(frames))]:
            if _coincide(track, actor.track, frames):
                same[key] = actor.id
                break
    return same


def _coincide(first: Track, second: Track, frames: int) -> bool:
    """For tracks that are present on the same frames. Between keyframes, both go straight."""
    keys = (
        key.frame for key in first.keyframes + second.keyframes if key.box and key.frame < frames
    )
    boxes = np.array([(first.box_at(frame), second.box_at(frame)) for frame in keys]).reshape(
        -1, 2, 4
    )
    return bool((iou(boxes[:, 0], boxes[:, 1]) >= _SAME_IOU).all())
