"""What a person does to labels and proposals. Each function is one transaction and one undo step.

Changing a proposal in any way accepts it.
"""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter, itemgetter

from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.project.records import Item, Label, Moment, Proposal
from locate_core.project.store.edit import Edit, Row
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import class_named

_PLACE = ("clip_id", "class_id", "start_s", "end_s")
_place_of_item, _place_of_row = attrgetter(*_PLACE), itemgetter(*_PLACE)


def add(project: Project, clip_id: int, name: str, start_s: float, end_s: float) -> Edit:
    check_span(start_s, end_s)
    with project.editing("Add label") as editor:
        place = _row((clip_id, class_named(editor, name), start_s, end_s))
        editor.insert("labels", **place, **editor.signature())
    return editor.edit


def label_moments(project: Project, moments: Sequence[Moment], name: str) -> Edit:
    """Label moments in any clips. One that already has just that label is passed over."""
    for moment in moments:
        check_span(moment.start_s, moment.end_s)
    with project.editing("Label moments") as editor:
        class_id = class_named(editor, name)
        there = set(map(_place_of_row, editor.where("labels", "class_id", [class_id])))
        places = dict.fromkeys((m.clip_id, class_id, m.start_s, m.end_s) for m in moments)
        editor.insert_all(
            "labels", [_row(p) | editor.signature() for p in places if p not in there]
        )
    return editor.edit


def accept(project: Project, proposals: Sequence[Proposal]) -> Edit:
    with project.editing("Accept") as editor:
        _change(editor, {proposal: {} for proposal in _still_open(editor, proposals)})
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
    """One label over all of `items`, of the longest one's class."""
    if len(set(items)) < 2:
        raise InputError("Select two or more spans to merge")
    *others, longest = sorted(dict.fromkeys(items), key=lambda item: item.end_s - item.start_s)
    with project.editing("Merge") as editor:
        _drop(editor, others, "accepted")
        start_s, end_s = min(item.start_s for item in items), max(item.end_s for item in items)
        _change(editor, {longest: {"start_s": start_s, "end_s": end_s}})
    return editor.edit


def check_span(start_s: float, end_s: float) -> None:
    if not 0 <= start_s < end_s:
        raise InputError("A span must end after it starts")


def without_id(row: Row) -> Row:
    return {name: value for name, value in row.items() if name != "id"}


def _change(editor: Editor, changes: Mapping[Item, Row]) -> dict[Item, int]:
    """Give each item its new values, and tell which label it now is."""
    labels = [item for item in changes if isinstance(item, Label)]
    proposals = [item for item in changes if isinstance(item, Proposal)]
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
    ids: dict[Item, int] = dict(zip(proposals, editor.insert_all("labels", accepted), strict=True))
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
    sql = f"""SELECT {", ".join(_PLACE)} FROM verdicts INDEXED BY verdicts_by_clip_id
        WHERE clip_id = ? AND start_s BETWEEN ? AND ?"""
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
        _row(_place_of_item(proposal)) | {"author": editor.author, "outcome": outcome}
        for proposal, outcome in zip(proposals, outcomes, strict=True)
    ]
    editor.insert_all("verdicts", rows)


def _row(place: tuple[int, int, float, float]) -> Row:
    return dict(zip(_PLACE, place, strict=True))
