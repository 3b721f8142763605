"""What a person does to labels and proposals. Each function is one transaction and one undo step.

Changing a proposal in any way accepts it, and giving a tube a label accepts the tube.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from locate_core.errors import InputError
from locate_core.project import track_edits
from locate_core.project.project import Project
from locate_core.project.records import NO_ATTRIBUTES, UNNAMED, Item, Label, Moment, Proposal
from locate_core.project.store import exclusive_tiers, scheme_rows, subjects
from locate_core.project.store.edit import Edit, Row
from locate_core.project.store.editor import Editor, without_id
from locate_core.project.store.names import class_named, tidy

_PLACE = ("clip_id", "subject_id", "class_id", "start_s", "end_s")
_place_of_item = attrgetter(*_PLACE)


def add(
    project: Project,
    subject_id: int,
    name: str,
    start_s: float,
    end_s: float,
    *,
    actor: str = "",
    attributes: Mapping[str, str] = NO_ATTRIBUTES,
    tier_id: int | None = None,
) -> Edit:
    """Label a subject. A clip's id is that of its first person, or of its scene.

    A class of point events takes `start_s` alone. With no `tier_id`, it is on its class's tier.
    """
    with project.editing("Add label") as editor:
        class_id = class_named(editor, name)
        action = editor.get("classes", class_id)
        if action["is_point"]:
            end_s = start_s
        else:
            check_span(start_s, end_s)
        row = new_row(editor, subject_id, start_s, end_s, actor)
        row["tier_id"] = None if tier_id == action["tier_id"] else tier_id or None
        insert(editor, [row | {"class_id": class_id, "attributes": scheme_rows.encode(attributes)}])
    return editor.edit


def new_row(editor: Editor, subject_id: int, start_s: float, end_s: float, actor: str) -> Row:
    """A label that has yet to be given a class or a text."""
    if start_s != end_s or start_s < 0:
        check_span(start_s, end_s)
    clip_id = subjects.clip_of(editor.database, subject_id)
    place = _row((clip_id, subject_id, None, start_s, end_s))
    return place | editor.signature() | {"actor": tidy(actor, "actor") if actor else None}


def label_moments(project: Project, moments: Sequence[Moment], name: str) -> Edit:
    """Label moments in any clips. One that already has just that label is passed over."""
    for moment in moments:
        check_span(moment.start_s, moment.end_s)
    with project.editing("Label moments") as editor:
        class_id = class_named(editor, name)
        there = set(map(_place_of_row, editor.where("labels", "class_id", [class_id])))
        places = dict.fromkeys(
            (m.clip_id, m.subject_id, class_id, m.start_s, m.end_s) for m in moments
        )
        insert(editor, [_row(p) | editor.signature() for p in places if p not in there])
    return editor.edit


def accept(project: Project, proposals: Sequence[Proposal]) -> Edit:
    """Unnamed proposals among others are passed over: `relabel` names and accepts those."""
    named = [proposal for proposal in proposals if proposal.class_id != UNNAMED.id] or proposals
    with project.editing("Accept") as editor:
        change(editor, {proposal: {} for proposal in _still_open(editor, named)})
    return editor.edit


def remove(project: Project, items: Sequence[Item]) -> Edit:
    """Delete labels and reject proposals."""
    title = "Reject" if all(isinstance(item, Proposal) for item in items) else "Delete"
    with project.editing(title) as editor:
        _drop(editor, items, "rejected")
    return editor.edit


def retime(project: Project, times: Mapping[Item, tuple[float, float]]) -> Edit:
    changes = {}
    for item, (start_s, end_s) in times.items():
        if not (item.start_s == item.end_s and 0 <= start_s == end_s):
            check_span(start_s, end_s)
        if (start_s, end_s) != (item.start_s, item.end_s):
            changes[item] = {"start_s": start_s, "end_s": end_s}
    with project.editing("Change times") as editor:
        change(editor, changes)
    return editor.edit


def relabel(project: Project, items: Sequence[Item], name: str) -> Edit:
    with project.editing("Relabel") as editor:
        class_id = class_named(editor, name)
        values: Row = {"class_id": class_id}
        if editor.get("classes", class_id)["tier_id"]:
            values["tier_id"] = None
        change(editor, {item: values for item in items if not _is_text(item)})
    return editor.edit


def split(project: Project, items: Sequence[Item], at_s: float) -> Edit:
    crossing = [item for item in dict.fromkeys(items) if item.start_s < at_s < item.end_s]
    if not crossing:
        raise InputError("Put the playhead inside a span to split it")
    with project.editing("Split") as editor:
        ids = change(editor, {item: {"end_s": at_s} for item in crossing})
        seconds = [
            without_id(first) | editor.signature() | {"start_s": at_s, "end_s": item.end_s}
            for item, first in zip(ids, editor.get_all("labels", list(ids.values())), strict=True)
        ]
        editor.insert_all("labels", seconds)
    return editor.edit


def merge(project: Project, items: Sequence[Item]) -> Edit:
    """For each actor and tier, one label over all its `items`, of the longest one's class.

    It keeps their texts and notes, and the attributes that the longest lacks.
    """
    homes = {action.id: action.tier_id for action in project.classes()}
    by_subject: dict[tuple[int, str, int, bool], list[Item]] = defaultdict(list)
    for item in dict.fromkeys(items):
        if isinstance(item, Label):
            by_subject[item.subject_id, item.actor, item.tier_id, _is_text(item)].append(item)
        else:
            by_subject[item.subject_id, "", homes.get(item.class_id, 0), False].append(item)
    groups = [group for group in by_subject.values() if len(group) > 1]
    if not groups:
        raise InputError("Select two or more spans of one person or actor, on one tier, to merge")
    with project.editing("Merge") as editor:
        for group in groups:
            *others, longest = sorted(
                group, key=lambda item: (item.class_id != UNNAMED.id, item.end_s - item.start_s)
            )
            _drop(editor, others, "accepted")
            start_s, end_s = min(item.start_s for item in group), max(item.end_s for item in group)
            change(editor, {longest: {"start_s": start_s, "end_s": end_s, **_joined(group)}})
    return editor.edit


def _joined(items: Sequence[Item]) -> Row:
    labels = sorted((a for a in items if isinstance(a, Label)), key=attrgetter("start_s"))
    by_length = sorted(labels, key=lambda label: label.end_s - label.start_s)
    texts = [label.text for label in labels if label.text is not None]
    return {
        "text": " ".join(filter(None, texts)) if texts else None,
        "note": "\n".join(dict.fromkeys(label.note for label in labels if label.note)) or None,
        "attributes": scheme_rows.encode(dict(p for a in by_length for p in a.attributes.items())),
    }


def _is_text(item: Item) -> bool:
    return isinstance(item, Label) and item.text is not None


def check_span(start_s: float, end_s: float) -> None:
    if not 0 <= start_s < end_s:
        raise InputError("A span must end after it starts")


def insert(editor: Editor, labels: Sequence[Row]) -> list[int]:
    track_edits.accept_tubes(editor, {row["subject_id"] for row in labels})
    # Rows that name the same columns go in together.
    ids = [i for _, alike in groupby(labels, tuple) for i in editor.insert_all("labels", [*alike])]
    exclusive_tiers.make_room(editor, ids)
    return ids


def change(editor: Editor, changes: Mapping[Item, Row]) -> dict[Item, int]:
    """Give each item its new values, and tell which label it now is."""
    labels = [item for item in changes if isinstance(item, Label)]
    proposals = [item for item in changes if isinstance(item, Proposal)]
    if any(changes[p].get("class_id", p.class_id) == UNNAMED.id for p in proposals):
        raise InputError("This movement has no class yet; give it one first")
    if len(_still_open(editor, proposals)) < len(proposals):
        raise editor.conflict()
    rows = _current(editor, labels)
    editor.revise("labels", zip(rows, (changes[label] for label in labels), strict=True))
    same_class = (changes[p].get("class_id", p.class_id) == p.class_id for p in proposals)
    _rule(editor, proposals, ("accepted" if same else "relabelled" for same in same_class))
    accepted = [
        _row(_place_of_item(p))
        | {"origin_model": p.model, "origin_score": p.score, **editor.signature(), **changes[p]}
        for p in proposals
    ]
    ids: dict[Item, int] = dict(zip(proposals, insert(editor, accepted), strict=True))
    exclusive_tiers.make_room(editor, [label.id for label in labels])
    return ids | {label: label.id for label in labels}


def _drop(editor: Editor, items: Sequence[Item], outcome: str) -> None:
    labels = [item for item in dict.fromkeys(items) if isinstance(item, Label)]
    editor.delete("labels", _current(editor, labels))
    proposals = _still_open(editor, [item for item in items if isinstance(item, Proposal)])
    _rule(editor, proposals, [outcome] * len(proposals))


def _current(editor: Editor, labels: Sequence[Label]) -> list[Row]:
    """A window may be showing a label as it was before another window changed it."""
    rows = editor.get_all("labels", [label.id for label in labels])
    if list(map(_place_of_row, rows)) != list(map(_place_of_item, labels)):
        raise editor.conflict()
    return rows


def _still_open(editor: Editor, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Those that no other window has ruled on meanwhile."""
    sql = f"""SELECT clip_id, subject_id, coalesce(class_id, {UNNAMED.id}), start_s, end_s
        FROM verdicts WHERE clip_id = ? AND start_s BETWEEN ? AND ?"""
    starts = [proposal.start_s for proposal in proposals]
    ruled = {
        tuple(row)
        for clip_id in {proposal.clip_id for proposal in proposals}
        for row in editor.database.query(sql, clip_id, min(starts), max(starts))
    }
    return [proposal for proposal in proposals if _place_of_item(proposal) not in ruled]


def _rule(editor: Editor, proposals: Sequence[Proposal], outcomes: Iterable[str]) -> None:
    """A verdict outlives the proposal, so that proposing again cannot bring it back."""
    rows = [
        _row(_place_of_item(proposal))
        | {"class_id": proposal.class_id or None, "author": editor.author, "outcome": outcome}
        for proposal, outcome in zip(proposals, outcomes, strict=True)
    ]
    editor.insert_all("verdicts", rows)


def _row(place: tuple[int, int, int | None, float, float]) -> Row:
    return dict(zip(_PLACE, place, strict=True))


def _place_of_row(row: Row) -> tuple[int, int, int, float, float]:
    class_id = row["class_id"] or UNNAMED.id
    return row["clip_id"], row["subject_id"], class_id, row["start_s"], row["end_s"]
