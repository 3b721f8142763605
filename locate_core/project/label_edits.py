"""What a label says besides its class and times, and labels of text. Each is one undo step."""

import re
from collections.abc import Mapping, Sequence

from locate_core.errors import InputError
from locate_core.project import span_edits
from locate_core.project.project import Project
from locate_core.project.records import Item, Label
from locate_core.project.store import scheme_rows, subjects
from locate_core.project.store.edit import Edit, Row
from locate_core.project.store.names import class_named, tidy

MAX_TEXT_LENGTH = 100_000


def add_text(
    project: Project,
    subject_id: int,
    tier_id: int,
    text: str,
    times_s: tuple[float, float],
    actor: str = "",
) -> Edit:
    with project.editing("Add text") as editor:
        editor.get("tiers", tier_id)
        row = span_edits.new_row(editor, subject_id, *times_s, actor)
        span_edits.insert(editor, [row | {"tier_id": tier_id, "text": _checked(text)}])
    return editor.edit


def set_text(project: Project, labels: Sequence[Label], text: str) -> Edit:
    values = {"text": _checked(text)}
    return _change(project, "Change text", {a: values for a in labels if a.text is not None})


def set_note(project: Project, items: Sequence[Item], note: str) -> Edit:
    values = {"note": _checked(note) or None}
    return _change(project, "Change note", dict.fromkeys(items, values))


def set_attribute(project: Project, items: Sequence[Item], name: str, value: str) -> Edit:
    """On those items whose class has the attribute. A blank value clears it."""
    value, changes = _checked(value), {}
    offered = [attribute for attribute in project.attributes() if attribute.name == name]
    for item in items:
        own = item.attributes if isinstance(item, Label) else {}
        fitting = [attribute for attribute in offered if attribute.applies_to(item.class_id)]
        if value and any(a.choices and value not in a.choices for a in fitting):
            raise InputError(f"“{name}” is one of: {', '.join(fitting[0].choices)}")
        if fitting or name in own:
            changes[item] = {"attributes": scheme_rows.encode({**own, name: value})}
    if not changes:
        raise InputError(f"Select a label whose class has the attribute “{name}”")
    return _change(project, f"Change {name}", changes)


def set_tier(project: Project, items: Sequence[Item], tier_id: int) -> Edit:
    """The main tier's id puts each label back on its class's tier. Text needs a tier of its own."""
    movable = (item for item in items if tier_id or item.class_id)
    values = {"tier_id": tier_id or None}
    return _change(project, "Change tier", dict.fromkeys(movable, values))


def set_actor(project: Project, labels: Sequence[Label], name: str) -> Edit:
    """Give labels to the subject of that name in their clip, or else just name who does them."""
    name = name.strip() and tidy(name, "actor")
    named = {i: project.subjects_by_name(i) for i in {label.clip_id for label in labels}}
    changes: dict[Item, Row] = {}
    for label in labels:
        subject_id = named[label.clip_id].get(name.casefold())
        actor = None if subject_id else name or None
        changes[label] = {"subject_id": subject_id or label.subject_id, "actor": actor}
    return _change(project, "Change actor", changes)


def replace_text(project: Project, labels: Sequence[Label], old: str, new: str) -> Edit:
    """In text and notes, in any letter case. A class or a value goes by its whole name."""
    if not old:
        raise InputError("Give the text to find")
    pattern = re.compile(re.escape(old), re.IGNORECASE)
    found_id = next((a.id for a in project.classes() if pattern.fullmatch(a.name)), None)
    changes: dict[Item, Row] = {}
    with project.editing("Replace") as editor:
        relabelling = new.strip() and any(label.class_id == found_id for label in labels)
        class_id = class_named(editor, new) if relabelling else None
        for label in labels:
            values: Row = {
                column: _checked(pattern.sub(lambda _: new, text))
                for column, text in (("text", label.text), ("note", label.note))
                if text and pattern.search(text)
            }
            if given := {
                n: new for n, value in label.attributes.items() if pattern.fullmatch(value)
            }:
                values["attributes"] = scheme_rows.encode({**label.attributes, **given})
            if class_id and label.class_id == found_id:
                values["class_id"] = class_id
            if values:
                changes[label] = values
        span_edits.change(editor, changes)
    return editor.edit


def paste(
    project: Project, labels: Sequence[Label], at_s: float, subject_id: int, actor: str = ""
) -> Edit:
    """Copies that start at `at_s`, cut at the clip's end.

    One actor's labels go to the given subject. Those of several stay with their own, in their clip.
    """
    clip_id = subjects.clip_of(project.database, subject_id)
    clock, shift_s = project.clock(clip_id), at_s - min(label.start_s for label in labels)
    several = len({(label.subject_id, label.actor) for label in labels}) > 1
    homes = {action.id: action.tier_id for action in project.classes()}

    def moved_s(time_s: float) -> float:
        return clock.time_s(clock.edge(time_s + shift_s)) if clock else time_s + shift_s

    with project.editing("Paste") as editor:
        rows = []
        for label in labels:
            start_s, end_s = moved_s(label.start_s), moved_s(label.end_s)
            if (start_s == end_s and not label.is_point) or (clock and start_s >= clock.duration_s):
                continue
            owner = label.subject_id if several and label.clip_id == clip_id else subject_id
            at_home = label.tier_id == homes.get(label.class_id)
            rows.append(
                span_edits.new_row(editor, owner, start_s, end_s, label.actor if several else actor)
                | {
                    "class_id": label.class_id or None,
                    "tier_id": None if at_home else label.tier_id or None,
                    "text": label.text,
                    "note": label.note or None,
                    "attributes": scheme_rows.encode(label.attributes),
                }
            )
        span_edits.insert(editor, rows)
    return editor.edit


def _change(project: Project, title: str, changes: Mapping[Item, Row]) -> Edit:
    with project.editing(title) as editor:
        span_edits.change(editor, changes)
    return editor.edit


def _checked(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"A label's text holds at most {MAX_TEXT_LENGTH:,} characters")
    return text.strip()
