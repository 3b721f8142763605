"""Changes to the vocabulary. A model's proposals follow a class through all of them."""

from collections.abc import Sequence

from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.project.store import reviews, scheme_rows
from locate_core.project.store.edit import Edit
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import class_named, tidy, unused

MAX_DESCRIPTION_LENGTH = 10_000


def add(project: Project, name: str, description: str = "", *, tier_id: int = 0) -> Edit:
    with project.editing("Add class") as editor:
        class_id = class_named(editor, unused(editor, "classes", "class", name))
        _describe(editor, class_id, description)
        editor.update("classes", class_id, tier_id=tier_id or None)
    return editor.edit


def describe(project: Project, class_id: int, description: str) -> Edit:
    """Say what the class means, for annotators and for the model."""
    with project.editing("Describe class") as editor:
        _describe(editor, class_id, description)
    return editor.edit


def _describe(editor: Editor, class_id: int, description: str) -> None:
    if len(description) > MAX_DESCRIPTION_LENGTH:
        raise InputError(f"A description holds at most {MAX_DESCRIPTION_LENGTH:,} characters")
    editor.update("classes", class_id, description=description.strip())


def rename(project: Project, class_id: int, name: str) -> Edit:
    with project.editing("Rename class") as editor:
        name = unused(editor, "classes", "class", name, but=class_id)
        if name != editor.get("classes", class_id)["name"]:
            _alias(editor, class_id, class_id)
            editor.update("classes", class_id, name=name)
    return editor.edit


def recolour(project: Project, class_id: int, colour: str) -> Edit:
    if not scheme_rows.COLOUR.fullmatch(colour):
        raise InputError(f"{colour!r} is not a colour such as #56b4e9")
    with project.editing("Colour class") as editor:
        editor.update("classes", class_id, colour=colour)
    return editor.edit


def reorder(project: Project, class_ids: Sequence[int]) -> Edit:
    with project.editing("Reorder classes") as editor:
        put_in_order(editor, class_ids)
    return editor.edit


def put_in_order(editor: Editor, class_ids: Sequence[int]) -> None:
    rows = enumerate(editor.get_all("classes", class_ids))
    editor.update_all("classes", [(row, {"position": position}) for position, row in rows])


def set_tier(project: Project, class_id: int, tier_id: int) -> Edit:
    """Its labels and proposals follow it, but for labels that were put on a tier of their own."""
    with project.editing("Change tier") as editor:
        if tier_id and editor.get("tiers", tier_id)["kind"] == "text":
            raise InputError("A tier of text has no classes")
        editor.update("classes", class_id, tier_id=tier_id or None)
    return editor.edit


def set_group(project: Project, class_id: int, group: str) -> Edit:
    with project.editing("Group class") as editor:
        editor.update(
            "classes", class_id, group_name=tidy(group, "group") if group.strip() else None
        )
    return editor.edit


def set_key(project: Project, class_id: int, key: str) -> Edit:
    """A class that had the key gives it up."""
    with project.editing("Change key") as editor:
        key = scheme_rows.check_key(key)
        holders = editor.where("classes", "shortcut", [key])
        editor.update_all("classes", [(row, {"shortcut": None}) for row in holders])
        editor.update("classes", class_id, shortcut=key or None)
    return editor.edit


def set_point(project: Project, class_id: int, is_point: bool) -> Edit:
    """Whether its new labels are point events. Those that it has keep their times."""
    with project.editing("Change class") as editor:
        editor.update("classes", class_id, is_point=int(is_point))
    return editor.edit


def merge(project: Project, class_id: int, into_id: int) -> Edit:
    if class_id == into_id:
        raise InputError("Choose another class to merge into")
    with project.editing("Merge classes") as editor:
        editor.get("classes", into_id)
        reviews.merge_classes(editor, class_id, into_id)
        names = {row["name"] for row in editor.where("attributes", "class_id", [into_id])}
        own = editor.where("attributes", "class_id", [class_id])
        editor.delete("attributes", [row for row in own if row["name"] in names])
        for table in ("labels", "verdicts", "attributes"):
            _move(editor, table, class_id, into_id)
        _retire(editor, class_id, into_id)
    return editor.edit


def remove(project: Project, class_id: int) -> Edit:
    """Drop a class that no label uses. Its proposals are no longer shown."""
    with project.editing("Remove class") as editor:
        if count := len(editor.where("labels", "class_id", [class_id])):
            name = editor.get("classes", class_id)["name"]
            raise InputError(f"“{name}” is in use ({count}×); merge it into another class instead")
        drop(editor, class_id)
    return editor.edit


def drop(editor: Editor, class_id: int) -> None:
    for table in ("verdicts", "attributes"):
        editor.delete(table, editor.where(table, "class_id", [class_id]))
    _retire(editor, class_id, None)


def _move(editor: Editor, table: str, class_id: int, target_id: int | None) -> None:
    rows = editor.where(table, "class_id", [class_id])
    editor.update_all(table, [(row, {"class_id": target_id}) for row in rows])


def _alias(editor: Editor, class_id: int, target_id: int | None) -> None:
    """From now on, the class's present name stands for `target_id`."""
    name = editor.get("classes", class_id)["name"].casefold()
    editor.delete("aliases", editor.where("aliases", "name", [name]))
    editor.insert("aliases", name=name, class_id=target_id)


def _retire(editor: Editor, class_id: int, heir_id: int | None) -> None:
    _alias(editor, class_id, heir_id)
    _move(editor, "aliases", class_id, heir_id)
    editor.delete("classes", [editor.get("classes", class_id)])
