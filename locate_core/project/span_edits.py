"""What a person does to labels and proposals. Each function is one transaction and one undo step.

Changing a proposal in any way accepts it, and giving a tube a label accepts the tube.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter, itemgetter

from locate_core.errors import InputError
from locate_core.project import track_edits
from locate_core.project.project import Project
from locate_core.project.records import UNNAMED, Item, Label, Moment, Proposal
from locate_core.project.store import subjects
from locate_core.project.store.edit import Edit, Row
from locate_core.project.store.editor import Editor, without_id
from locate_core.project.store.names import class_named

_PLACE = ("clip_id", "subject_id", "class_id", "start_s", "end_s")
_place_of_item, _place_of_row = attrgetter(*_PLACE), itemgetter(*_PLACE)


def add(project: Project, subject_id: int, name: str, start_s: float, end_s: float) -> Edit:
    """Label a subject. A clip's id is that of its first person, or of its scene."""
    check_span(start_s, end_s)
    with project.editing("Add label") as editor:
        clip_id = subjects.clip_of(project.database, subject_id)
        place = _row((clip_id, subject_id, class_named(editor, name), start_s, end_s))
        _insert(editor, [place | editor.signature()])
    return editor.edit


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
        _insert(editor, [_row(p) | editor.signature() for p in places if p not in there])
    return editor.edit


def accept(project: Project, proposals: Sequence[Proposal]) -> Edit:
    """Unnamed proposals among others are passed over: `relabel` names and accepts those."""
    named = [proposal for proposal in proposals if proposal.class_id != UNNAMED.id] or proposals
    with project.editing("Accept") as editor:
        _change(editor, {proposal: {} for proposal in _still_open(editor, named)})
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
        check_span(start_s, end_s)
        if (start_s, end_s) != (item.start_s, item.end_s):
            changes[item] = {"start_s": start_s, "end_s": end_s}
    with project.editing("Change times") as editor:
        _change(editor, changes)
    return editor.edit


def relabel(project: Project, items: Sequence[Item], name: str) -> Edit:
    with project.editing("Relabel") as editor:
        class_id = class_named(editor, name)
        _change(editor, {item: {"class_id": class_id} for item in items})
    return editor.edit


def split(project: Project, items: Sequence[Item], at_s: float) -> Edit:
    crossing = [item for item in dict.fromkeys(items) if item.start_s < at_s < item.end_s]
    if not crossing:
        raise InputError("Put the playhead inside a span to split it")
    with project.editing("Split") as editor:
        ids = _change(editor, {item: {"end_s": at_s} for item in crossing})
        seconds = [
            without_id(first) | editor.signature() | {"start_s": at_s, "end_s": item.end_s}
            for item, first in zip(ids, editor.get_all("labels", list(ids.values())), strict=True)
        ]
        editor.insert_all("labels", seconds)
    return editor.edit


def merge(project: Project, items: Sequence[Item]) -> Edit:
    """For each subject, one label over all its `items`, of the longest one's class."""
    by_subject = defaultdict(list)
    for item in dict.fromkeys(items):
        by_subject[item.subject_id].append(item)
    groups = [group for group in by_subject.values() if len(group) > 1]
    if not groups:
        raise InputError("Select two or more spans of one person or actor to merge")
    with project.editing("Merge") as editor:
        for group in groups:
            *others, longest = sorted(
                group, key=lambda item: (item.class_id != UNNAMED.id, item.end_s - item.start_s)
            )
            _drop(editor, others, "accepted")
            start_s, end_s = min(item.start_s for item in group), max(item.end_s for item in group)
            _change(editor, {longest: {"start_s": start_s, "end_s": end_s}})
    return editor.edit


def check_span(start_s: float, end_s: float) -> None:
    if not 0 <= start_s < end_s:
        raise InputError("A span must end after it starts")


def _insert(editor: Editor, labels: Sequence[Row]) -> list[int]:
    track_edits.accept_tubes(editor, {row["subject_id"] for row in labels})
    return editor.insert_all("labels", labels)


def _change(editor: Editor, changes: Mapping[Item, Row]) -> dict[Item, int]:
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
    ids: dict[Item, int] = dict(zip(proposals, _insert(editor, accepted), strict=True))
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


def _row(place: tuple[int, int, int, float, float]) -> Row:
    return dict(zip(_PLACE, place, strict=True))
