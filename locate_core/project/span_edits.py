"""What a person does to labels and proposals. Each function is one transaction and one undo step.

Changing a proposal in any way accepts it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from locate_core.errors import InputError
from locate_core.project.class_edits import class_named
from locate_core.project.database import Edit, Editor
from locate_core.project.project import Project
from locate_core.project.records import Item, Proposal


def add(project: Project, clip_id: int, name: str, start_s: float, end_s: float) -> Edit:
    _check(start_s, end_s)
    with project.database.editing("Add label") as editor:
        class_id = class_named(editor, name)
        editor.insert("labels", clip_id=clip_id, class_id=class_id, start_s=start_s, end_s=end_s)
    return editor.edit


def accept(project: Project, proposals: Sequence[Proposal]) -> Edit:
    with project.database.editing("Accept") as editor:
        for proposal in proposals:
            _change(editor, proposal)
    return editor.edit


def remove(project: Project, items: Sequence[Item]) -> Edit:
    """Delete labels and reject proposals."""
    title = "Reject" if all(isinstance(item, Proposal) for item in items) else "Delete"
    with project.database.editing(title) as editor:
        for item in items:
            if isinstance(item, Proposal):
                _rule(editor, item, accepted=False)
            else:
                editor.delete("labels", item.id)
    return editor.edit


def retime(project: Project, times: Mapping[Item, tuple[float, float]]) -> Edit:
    with project.database.editing("Change times") as editor:
        for item, (start_s, end_s) in times.items():
            _check(start_s, end_s)
            if (start_s, end_s) != (item.start_s, item.end_s):
                _change(editor, item, start_s=start_s, end_s=end_s)
    return editor.edit


def relabel(project: Project, items: Sequence[Item], name: str) -> Edit:
    with project.database.editing("Relabel") as editor:
        class_id = class_named(editor, name)
        for item in items:
            _change(editor, item, class_id=class_id)
    return editor.edit


def split(project: Project, items: Sequence[Item], at_s: float) -> Edit:
    crossing = [item for item in items if item.start_s < at_s < item.end_s]
    if not crossing:
        raise InputError("Put the playhead inside a span to split it")
    with project.database.editing("Split") as editor:
        for item in crossing:
            first = editor.get("labels", _change(editor, item, end_s=at_s))
            editor.insert("labels", **first | {"id": None, "start_s": at_s, "end_s": item.end_s})
    return editor.edit


def merge(project: Project, items: Sequence[Item]) -> Edit:
    """One label over all of `items`, of the longest one's class."""
    if len(items) < 2:
        raise InputError("Select two or more spans to merge")
    *others, longest = sorted(items, key=lambda item: item.end_s - item.start_s)
    with project.database.editing("Merge") as editor:
        for item in others:
            if isinstance(item, Proposal):
                _rule(editor, item, accepted=True)
            else:
                editor.delete("labels", item.id)
        start_s, end_s = min(item.start_s for item in items), max(item.end_s for item in items)
        _change(editor, longest, start_s=start_s, end_s=end_s)
    return editor.edit


def _change(editor: Editor, item: Item, **values: Any) -> int:
    if not isinstance(item, Proposal):
        editor.update("labels", item.id, **values)
        return item.id
    _rule(editor, item, accepted=values.get("class_id", item.class_id) == item.class_id)
    origin = {"origin_model": item.model, "origin_score": item.score}
    return editor.insert("labels", **_place(item) | origin | values)


def _rule(editor: Editor, proposal: Proposal, *, accepted: bool) -> None:
    """A verdict outlives the proposal, so that proposing again cannot bring it back."""
    editor.insert("verdicts", **_place(proposal), accepted=accepted)


def _place(item: Item) -> dict[str, Any]:
    return {name: getattr(item, name) for name in ("clip_id", "class_id", "start_s", "end_s")}


def _check(start_s: float, end_s: float) -> None:
    if not 0 <= start_s < end_s:
        raise InputError("A span must end after it starts")
