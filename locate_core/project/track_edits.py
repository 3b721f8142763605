"""What a person does to a video's actors and tubes. Changing a tube in any way accepts it."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.motion.library import Kind
from locate_core.project.project import Project
from locate_core.project.records import Actor, Tracked, Tube
from locate_core.project.store import subjects
from locate_core.project.store.edit import Edit, Row
from locate_core.project.store.editor import Editor, new_version
from locate_core.project.store.names import class_named, classes_for
from locate_core.project.store.tubes import next_number, pack, unpack


def replace(
    project: Project,
    clip_id: int,
    old: Sequence[Tracked],
    new: Sequence[Track],
    title: str = "Change track",
) -> Edit:
    """Put `new` in the place of `old`, pair by pair, with each track's actions as its labels.

    Further new tracks are added, further old ones go, and so does a track with no keyframes.
    `edit.ids("tracks")` gives those that were added or changed.
    """
    with project.editing(title) as editor:
        if editor.get("clips", clip_id)["kind"] != Kind.VIDEO:
            raise InputError("Only a video has tracks")
        if any(item.clip_id != clip_id for item in old):
            raise InputError("That track is in another clip")
        labels = _current_labels(editor, [item for item in old if isinstance(item, Actor)])
        actions: list[tuple[int, Span]] = []
        kept_ids, gone_ids = [], []
        for item, track in zip_longest(old, new):
            if track and track.keyframes:
                kept_ids.append(_put(editor, clip_id, item, track, next(iter(old), None)))
                actions += [(kept_ids[-1], span) for span in track.actions]
            elif isinstance(item, Actor):
                gone_ids.append(item.id)
            elif item:
                _rule(editor, item, "rejected" if track else "accepted")  # emptied, or merged away
        _set_labels(editor, clip_id, labels, actions)
        # A merged actor's point events and text are not among its track's actions.
        merged_ids = [item.id for item in old[len(new) :]] if kept_ids else []
        left = _labels_of(editor, clip_id, merged_ids)
        editor.revise("labels", [(row, {"subject_id": kept_ids[0]}) for row in left])
        _delete(editor, editor.get_all("tracks", gone_ids))
    return editor.edit


def accept(project: Project, tubes: Sequence[Tube]) -> Edit:
    with project.editing("Accept") as editor:
        for tube in tubes:
            _put(editor, tube.clip_id, tube, tube.track)
    return editor.edit


def accept_tubes(editor: Editor, subject_ids: Iterable[int]) -> None:
    """Make actors of those subjects that are still tubes."""
    for row in editor.where("tubes", "id", subject_ids):
        if not editor.database.row("tracks", row["id"]):
            track = dataclasses.replace(unpack(row["boxes"]), score=row["score"])
            tube = Tube(row["id"], row["clip_id"], "", track, row["model"])
            _put(editor, tube.clip_id, tube, track)


def remove(project: Project, items: Sequence[Tracked]) -> Edit:
    """Delete actors, with their labels, and reject tubes."""
    actors = [item for item in dict.fromkeys(items) if isinstance(item, Actor)]
    with project.editing("Delete track" if actors else "Reject") as editor:
        _current_labels(editor, actors)
        _delete(editor, editor.get_all("tracks", [actor.id for actor in actors]))
        for tube in dict.fromkeys(items):
            if isinstance(tube, Tube):
                _rule(editor, tube, "rejected")
    return editor.edit


def label(project: Project, items: Sequence[Tracked], name: str) -> Edit:
    """Name what tracks of any clips do, all the while they are seen, in place of an earlier name."""
    with project.editing("Label tracks") as editor:
        class_id = class_named(editor, name)
        for item in dict.fromkeys(items):
            clock = project.clock(item.clip_id)
            if not clock:
                raise InputError("Open the video first, so that its frames' times are known")
            actor_id = (
                item.id if isinstance(item, Actor) else _put(editor, item.clip_id, item, item.track)
            )
            rows = _labels_of(editor, item.clip_id, [actor_id])
            own = {
                (r["start_s"], r["end_s"]): r
                for r in rows
                if r["author"] == editor.author and _is_span(r)
            }
            for first, last in item.track.runs(clock.frames):
                times = clock.time_s(first), clock.time_s(last)
                if times in own:
                    editor.revise("labels", [(own[times], {"class_id": class_id})])
                else:
                    span = Span(name, *times)
                    editor.insert(
                        "labels", **_label(editor, item.clip_id, actor_id, class_id, span)
                    )
    return editor.edit


def detach(editor: Editor, tracks: Sequence[Row]) -> None:
    """Before actors go: drop their names and reviews, and leave their moments to the scene."""
    ids = [row["id"] for row in tracks]
    for table in ("subject_names", "reviews"):
        editor.discard(table, editor.where(table, "subject_id", ids))
    moments = editor.where("moments", "subject_id", ids)
    editor.update_all("moments", [(row, {"subject_id": row["clip_id"]}) for row in moments])


def _delete(editor: Editor, tracks: Sequence[Row]) -> None:
    for row in tracks:
        editor.delete("labels", _labels_of(editor, row["clip_id"], [row["id"]]))
    detach(editor, tracks)
    editor.delete("tracks", tracks)


def _put(
    editor: Editor, clip_id: int, item: Tracked | None, track: Track, kin: Tracked | None = None
) -> int:
    """A track that is split off its `kin` shares that one's origin."""
    if isinstance(item, Actor):
        editor.revise("tracks", [(editor.get("tracks", item.id), {"boxes": pack(track)})])
        return item.id
    if item:
        _rule(editor, item, "accepted")
    source = item or kin
    return editor.insert(
        "tracks",
        id=item.id if item else subjects.add_tracked(editor.database, clip_id, 1)[0],
        clip_id=clip_id,
        number=next_number(editor.database, clip_id),
        lineage=new_version(),
        boxes=pack(track),
        origin_model=source.model if isinstance(source, Tube) else source and source.origin_model,
        origin_score=track.score,
        **editor.signature(),
    )


def _rule(editor: Editor, tube: Tube, outcome: str) -> None:
    """A verdict outlives the tube, so that proposing again cannot bring it back."""
    place = {"clip_id": tube.clip_id, "boxes": pack(tube.track)}
    if editor.database.rows("verdicts", "clip_id = ? AND boxes = ?", *place.values()):
        raise editor.conflict()
    editor.insert(
        "verdicts", **place, subject_id=tube.clip_id, author=editor.author, outcome=outcome
    )


def _labels_of(editor: Editor, clip_id: int, actor_ids: Sequence[int]) -> list[Row]:
    where = "clip_id = ? AND subject_id = ?"
    return [row for i in actor_ids for row in editor.database.rows("labels", where, clip_id, i)]


def _is_span(label: Row) -> bool:
    return label["class_id"] is not None and bool(label["start_s"] < label["end_s"])


def _current_labels(editor: Editor, actors: Sequence[Actor]) -> list[Row]:
    """The actors' spans. It refuses an actor that another window has changed since it was read."""
    ids = [actor.id for actor in actors]
    rows = [r for a in actors for r in _labels_of(editor, a.clip_id, [a.id]) if _is_span(r)]
    class_ids = classes_for(editor, (s.label for actor in actors for s in actor.track.actions))
    shown = Counter(
        (class_ids[s.label], s.start_s, s.end_s) for actor in actors for s in actor.track.actions
    )
    versions = [row["version"] for row in editor.get_all("tracks", ids)]
    if versions != [actor.version for actor in actors] or shown != Counter(map(_action, rows)):
        raise editor.conflict()
    return rows


def _set_labels(
    editor: Editor, clip_id: int, rows: list[Row], actions: list[tuple[int, Span]]
) -> None:
    """An action that was already a label stays that label, on whichever track it now is."""
    spare = defaultdict(list)
    for row in rows:
        spare[_action(row)].append(row)
    class_ids = classes_for(editor, (span.label for _, span in actions))
    moved, added = [], []
    for actor_id, span in actions:
        class_id = class_ids[span.label]
        if alike := spare[class_id, span.start_s, span.end_s]:
            alike.sort(key=lambda row: row["subject_id"] == actor_id)
            moved.append((alike.pop(), {"subject_id": actor_id}))
        else:
            added.append(_label(editor, clip_id, actor_id, class_id, span))
            added[-1] |= _inherited(added[-1], rows)
    editor.revise("labels", moved)
    editor.delete("labels", [row for alike in spare.values() for row in alike])
    editor.insert_all("labels", added)


def _inherited(label: Row, rows: Sequence[Row]) -> Row:
    """A label that was cut or joined with its track keeps its tier, attributes and note."""
    kin = [
        row
        for row in rows
        if row["class_id"] == label["class_id"]
        and row["start_s"] < label["end_s"]
        and row["end_s"] > label["start_s"]
    ]
    details = ("tier_id", "attributes", "note", "actor")
    return {name: next((row[name] for row in kin if row[name]), None) for name in details}


def _label(editor: Editor, clip_id: int, actor_id: int, class_id: int, span: Span) -> Row:
    place = {"clip_id": clip_id, "subject_id": actor_id, "class_id": class_id}
    times = {"start_s": span.start_s, "end_s": span.end_s}
    return place | times | editor.signature() | {"author": span.author or editor.author}


def _action(row: Row) -> tuple[int, float, float]:
    return row["class_id"], row["start_s"], row["end_s"]
