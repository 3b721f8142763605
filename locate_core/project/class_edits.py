"""Changes to the vocabulary. A model's proposals follow a class through all of them."""

import re
import unicodedata
from collections.abc import Sequence

from locate_core.errors import InputError
from locate_core.labels.vocabulary import colour_for
from locate_core.project.database import Edit, Editor
from locate_core.project.project import Project

MAX_NAME_LENGTH = 200


def add(project: Project, name: str) -> Edit:
    with project.database.editing("Add class") as editor:
        class_named(editor, _unused(editor, name))
    return editor.edit


def rename(project: Project, class_id: int, name: str) -> Edit:
    with project.database.editing("Rename class") as editor:
        name = _unused(editor, name, but=class_id)
        if name != editor.get("classes", class_id)["name"]:
            _alias(editor, class_id, class_id)
            editor.update("classes", class_id, name=name)
    return editor.edit


def recolour(project: Project, class_id: int, colour: str) -> Edit:
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise InputError(f"{colour!r} is not a colour such as #56b4e9")
    with project.database.editing("Colour class") as editor:
        editor.update("classes", class_id, colour=colour)
    return editor.edit


def reorder(project: Project, class_ids: Sequence[int]) -> Edit:
    with project.database.editing("Reorder classes") as editor:
        for position, class_id in enumerate(class_ids):
            editor.update("classes", class_id, position=position)
    return editor.edit


def merge(project: Project, class_id: int, into_id: int) -> Edit:
    if class_id == into_id:
        raise InputError("Choose another class to merge into")
    with project.database.editing("Merge classes") as editor:
        for table in ("labels", "verdicts"):
            for row_id in editor.ids(table, "class_id", class_id):
                editor.update(table, row_id, class_id=into_id)
        _retire(editor, class_id, into_id)
    return editor.edit


def remove(project: Project, class_id: int) -> Edit:
    """Drop a class that no label uses. Its proposals are no longer shown."""
    with project.database.editing("Remove class") as editor:
        if count := len(editor.ids("labels", "class_id", class_id)):
            name = editor.get("classes", class_id)["name"]
            raise InputError(f"“{name}” is in use ({count}×); merge it into another class instead")
        for row_id in editor.ids("verdicts", "class_id", class_id):
            editor.delete("verdicts", row_id)
        _retire(editor, class_id, None)
    return editor.edit


def class_named(editor: Editor, name: str) -> int:
    """The class of that name in any letter case, added if there is none."""
    name = _tidy(name)
    if existing := _find(editor, name):
        return existing
    position = editor.database.value("SELECT coalesce(max(position) + 1, 0) FROM classes")
    return editor.insert("classes", name=name, colour=colour_for(position), position=position)


def _tidy(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"A class needs a name of 1 to {MAX_NAME_LENGTH} characters")
    return name


def _find(editor: Editor, name: str) -> int | None:
    rows = editor.database.query("SELECT id, name FROM classes")
    return next((row_id for row_id, other in rows if other.casefold() == name.casefold()), None)


def _unused(editor: Editor, name: str, but: int | None = None) -> str:
    name = _tidy(name)
    if _find(editor, name) not in (None, but):
        raise InputError(f"There is already a class called “{name}”")
    return name


def _alias(editor: Editor, class_id: int, target_id: int | None) -> None:
    """From now on, the class's present name stands for `target_id`."""
    name = editor.get("classes", class_id)["name"].casefold()
    for row_id in editor.ids("aliases", "name", name):
        editor.delete("aliases", row_id)
    editor.insert("aliases", name=name, class_id=target_id)


def _retire(editor: Editor, class_id: int, heir_id: int | None) -> None:
    _alias(editor, class_id, heir_id)
    for row_id in editor.ids("aliases", "class_id", class_id):
        editor.update("aliases", row_id, class_id=heir_id)
    editor.delete("classes", class_id)
