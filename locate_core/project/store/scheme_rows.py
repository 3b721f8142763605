"""Reading a project's tiers and attributes, and adding a `Scheme` to its tables."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType

from locate_core.errors import InputError
from locate_core.labels.scheme import AttributeSpec, ClassSpec, Scheme, TierSpec
from locate_core.project.records import MAIN, NO_ATTRIBUTES, Attribute, Tier
from locate_core.project.store.database import DamagedError, Database
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import classes_for, ids_by_name, tidy

COLOUR = re.compile("#[0-9a-fA-F]{6}")


def encode(values: Mapping[str, str]) -> str | None:
    """Texts by name, as a column holds them. Blank ones are dropped."""
    given = {name: value for name, value in sorted(values.items()) if value}
    return json.dumps(given, ensure_ascii=False) if given else None


@lru_cache(4096)
def decode(text: str | None) -> Mapping[str, str]:
    if not text:
        return NO_ATTRIBUTES
    try:
        return MappingProxyType({name: str(value) for name, value in json.loads(text).items()})
    except (ValueError, AttributeError) as error:
        raise DamagedError("a label's attributes are impossible") from error


def tiers(database: Database) -> list[Tier]:
    sql = "SELECT id, name, kind, is_exclusive FROM tiers ORDER BY position, id"
    return [MAIN, *(Tier(i, name, kind, bool(only)) for i, name, kind, only in database.query(sql))]


def attributes(database: Database) -> list[Attribute]:
    return [
        Attribute(r["id"], r["class_id"], r["name"], _texts(r["choices"]), _texts(r["keys"]))
        for r in database.rows("attributes")
    ]


def _texts(array: str) -> tuple[str, ...]:
    try:
        return tuple(map(str, json.loads(array)))
    except (ValueError, TypeError) as error:
        raise DamagedError("an attribute's choices are impossible") from error


def read(database: Database) -> Scheme:
    with database.reading():
        tier_rows = sorted(database.rows("tiers"), key=lambda row: row["position"])
        classes = sorted(database.rows("classes"), key=lambda row: row["position"])
        tier_names, names = ({r["id"]: r["name"] for r in rows} for rows in (tier_rows, classes))
        return Scheme(
            tuple(
                TierSpec(
                    row["name"], row["kind"], bool(row["is_exclusive"]),
                    tier_names.get(row["parent_id"], ""), dict(decode(row["elan"])),
                )
                for row in tier_rows
            ),
            tuple(
                ClassSpec(
                    row["name"], row["description"], tier_names.get(row["tier_id"], ""),
                    row["group_name"] or "", row["shortcut"] or "", bool(row["is_point"]),
                    row["colour"],
                )
                for row in classes
            ),
            tuple(
                AttributeSpec(a.name, a.choices, a.keys, names.get(a.class_id, ""))
                for a in attributes(database)
            ),
            tuple(row["name"] for row in database.rows("actor_names")),
            database.is_locked(),
        )  # fmt: skip


def add(editor: Editor, scheme: Scheme, *, overriding: bool = False) -> None:
    """What the project has already stands, unless `overriding`. Its blanks are filled either way."""
    used = (TierSpec(spec.tier) for spec in scheme.classes if spec.tier)
    tier_ids = _add_tiers(editor, [*scheme.tiers, *used], overriding)
    _add_classes(editor, scheme.classes, tier_ids, overriding)
    _add_attributes(editor, scheme.attributes)
    add_actors(editor, scheme.actors)


def add_actors(editor: Editor, names: Sequence[str]) -> None:
    known = ids_by_name(editor.database, "actor_names")
    tidied = {name.casefold(): name for name in (tidy(given, "actor") for given in reversed(names))}
    editor.insert_all("actor_names", [{"name": n} for key, n in tidied.items() if key not in known])


def _add_tiers(editor: Editor, specs: Sequence[TierSpec], overriding: bool) -> dict[str, int]:
    ids, new = ids_by_name(editor.database, "tiers"), []
    position = editor.database.value("SELECT coalesce(max(position), 0) FROM tiers")
    for spec in specs:
        name = tidy(spec.name, "tier")
        if name.casefold() not in ids:
            position += 1
            ids[name.casefold()] = editor.insert(
                "tiers", name=name, kind=spec.kind, is_exclusive=spec.exclusive,
                position=position, elan=encode(spec.elan),
            )  # fmt: skip
            new.append(spec)
        elif overriding and spec.exclusive:
            editor.update("tiers", ids[name.casefold()], is_exclusive=1)
    by_name = {spec.name: ids[tidy(spec.name, "tier").casefold()] for spec in specs}
    for spec in new:
        editor.update("tiers", by_name[spec.name], parent_id=by_name.get(spec.parent))
    return by_name


def _add_classes(
    editor: Editor, specs: Sequence[ClassSpec], tier_ids: Mapping[str, int], overriding: bool
) -> None:
    ids = classes_for(editor, (spec.name for spec in specs))
    rows = {row["id"]: row for row in editor.database.rows("classes")}
    keys = {row["shortcut"]: row["id"] for row in rows.values() if row["shortcut"]}
    new = set(editor.edit.ids("classes"))
    changed: dict[int, Row] = {}
    for spec in specs:
        class_id, key = ids[spec.name], spec.key.lower() if len(spec.key) == 1 else None
        if overriding and key in keys:
            changed.setdefault(keys[key], {})["shortcut"] = None
        elif key in keys:
            key = None
        offered = {
            "description": spec.definition.strip(),
            "group_name": spec.group and tidy(spec.group, "group"),
            "shortcut": key,
            "tier_id": tier_ids.get(spec.tier),
            "is_point": int(spec.is_point),
        }
        values = changed.setdefault(class_id, {})
        own = rows[class_id] | values
        values |= {n: value for n, value in offered.items() if value and (overriding or not own[n])}
        if COLOUR.fullmatch(spec.colour) and (overriding or class_id in new):
            values["colour"] = spec.colour
        keys = {taken: owner for taken, owner in keys.items() if owner != class_id}
        if kept := (own | values)["shortcut"]:
            keys[kept] = class_id
    editor.update_all("classes", [(rows[i], values) for i, values in changed.items()])


def _add_attributes(editor: Editor, specs: Sequence[AttributeSpec]) -> None:
    """An attribute that is there already gains the choices that it lacks."""
    class_ids = classes_for(editor, (spec.class_name for spec in specs if spec.class_name))
    known = {(a.class_id, a.name.casefold()): a for a in attributes(editor.database)}
    for spec in specs:
        class_id, name = class_ids.get(spec.class_name), tidy(spec.name, "attribute")
        own = known.get((class_id, name.casefold())) or known.get((None, name.casefold()))
        if own is None:
            row_id = editor.insert("attributes", class_id=class_id, **attribute_row(spec))
            own = Attribute(row_id, class_id, name, spec.choices, spec.keys)
        elif own.choices:
            choices = tuple(dict.fromkeys(own.choices + spec.choices))
            editor.update("attributes", own.id, choices=json.dumps(choices))
            own = Attribute(own.id, own.class_id, own.name, choices, own.keys)
        known[own.class_id, name.casefold()] = own


def attribute_row(spec: AttributeSpec) -> Row:
    keys = [check_key(key) for key in spec.keys[: len(spec.choices)]]
    name = tidy(spec.name, "attribute")
    return {"name": name, "choices": json.dumps(spec.choices), "keys": json.dumps(keys)}


def check_key(key: str) -> str:
    if len(key) > 1 or key.isspace() or not key.isprintable():
        raise InputError(f"A key is one letter, digit or sign, and not {key!r}")
    return key.lower()
