"""The names of classes and collections. Letter case and spacing do not tell two apart."""

import unicodedata
from collections.abc import Iterable

from locate_core.errors import InputError
from locate_core.labels.vocabulary import colour_for
from locate_core.project.store.database import Database
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import Editor

MAX_NAME_LENGTH = 200
MAX_CLASSES = 20_000


def tidy(name: str, what: str = "class") -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    what = f"An {what}" if what[0] in "aeiou" else f"A {what}"
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"{what} needs a name of 1 to {MAX_NAME_LENGTH} characters")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in name):
        raise InputError(f"{what} cannot have control characters in its name: {name!r}")
    return name


def ids_by_name(database: Database, table: str) -> dict[str, int]:
    rows = database.query(f"SELECT name, id FROM {table}")
    return {name.casefold(): row_id for name, row_id in rows}


def unused(editor: Editor, table: str, what: str, name: str, but: int | None = None) -> str:
    name = tidy(name, what)
    if ids_by_name(editor.database, table).get(name.casefold(), but) != but:
        raise InputError(f"There is already a {what} called “{name}”")
    return name


def class_ids(database: Database) -> dict[str, int | None]:
    aliases = database.query("SELECT name, class_id FROM aliases")
    return {name.casefold(): heir for name, heir in aliases} | ids_by_name(database, "classes")


def class_named(editor: Editor, name: str) -> int:
    """The class that a person means by typing that name, added if there is none."""
    name = tidy(name)
    known = ids_by_name(editor.database, "classes").get(name.casefold())
    return known or editor.insert_all("classes", new_classes(editor.database, [name]))[0]


def classes_for(editor: Editor, names: Iterable[str]) -> dict[str, int]:
    """The classes for the names in a file, which may be from before a rename or a merge."""
    tidied = {name: tidy(name) for name in dict.fromkeys(names)}
    known = class_ids(editor.database)
    absent = (name for name in tidied.values() if not known.get(name.casefold()))
    editor.insert_all("classes", new_classes(editor.database, absent))
    known = class_ids(editor.database)
    return {name: found for name, tidy in tidied.items() if (found := known[tidy.casefold()])}


def adopt_classes(database: Database, names: Iterable[str]) -> None:
    """Add a model's classes, but not one that the project has or once had. It is not an edit."""
    if database.is_locked():
        return
    known = class_ids(database).keys() | ids_by_name(database, "withdrawn_classes").keys()
    rows = new_classes(database, (name for name in names if name.casefold() not in known))
    database.insert_many(
        "INSERT INTO classes (name, colour, position) VALUES (?, ?, ?)",
        [tuple(row.values()) for row in rows],
    )


def new_classes(database: Database, names: Iterable[str]) -> list[Row]:
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name.casefold(), name)
    count, first = database.query("SELECT count(*), coalesce(max(position) + 1, 0) FROM classes")[0]
    if spellings and count + len(spellings) > MAX_CLASSES:
        raise InputError(f"A project holds at most {MAX_CLASSES:,} classes")
    return [
        {"name": name, "colour": colour_for(position), "position": position}
        for position, name in enumerate(spellings.values(), first)
    ]
