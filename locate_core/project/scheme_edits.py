"""Changes to the coding scheme: tiers, attributes, actors' names, whole schemes, and the lock."""

from collections.abc import Sequence

from locate_core.errors import InputError
from locate_core.labels.scheme import AttributeSpec, Scheme, TierKind, TierSpec
from locate_core.project import class_edits
from locate_core.project.project import Project
from locate_core.project.store import exclusive_tiers, scheme_rows
from locate_core.project.store.edit import Edit
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import classes_for, ids_by_name, tidy, unused


def add_tier(
    project: Project, name: str, kind: TierKind = "classes", *, exclusive: bool = False
) -> Edit:
    with project.editing("Add tier") as editor:
        spec = TierSpec(unused(editor, "tiers", "tier", name), kind, exclusive)
        scheme_rows.add(editor, Scheme((spec,)))
    return editor.edit


def rename_tier(project: Project, tier_id: int, name: str) -> Edit:
    with project.editing("Rename tier") as editor:
        editor.update("tiers", tier_id, name=unused(editor, "tiers", "tier", name, but=tier_id))
    return editor.edit


def set_exclusive(project: Project, tier_id: int, exclusive: bool) -> Edit:
    """On an exclusive tier, a new or changed label cuts back those that it overlaps."""
    with project.editing("Change tier") as editor:
        if exclusive:
            exclusive_tiers.refuse_overlaps(project.database, tier_id)
        editor.update("tiers", tier_id, is_exclusive=int(exclusive))
    return editor.edit


def reorder_tiers(project: Project, tier_ids: Sequence[int]) -> Edit:
    with project.editing("Reorder tiers") as editor:
        rows = enumerate(editor.get_all("tiers", tier_ids))
        editor.update_all("tiers", [(row, {"position": position}) for position, row in rows])
    return editor.edit


def remove_tier(project: Project, tier_id: int) -> Edit:
    """Its classes and their labels go to the main tier. One that holds text is refused."""
    with project.editing("Remove tier") as editor:
        if count := sum(
            r["text"] is not None for r in editor.where("labels", "tier_id", [tier_id])
        ):
            name = editor.get("tiers", tier_id)["name"]
            raise InputError(f"“{name}” holds text ({count}×); delete that first")
        _remove_tier(editor, tier_id)
    return editor.edit


def _remove_tier(editor: Editor, tier_id: int) -> None:
    for table, column in (("labels", "tier_id"), ("classes", "tier_id"), ("tiers", "parent_id")):
        rows = editor.where(table, column, [tier_id])
        editor.update_all(table, [(row, {column: None}) for row in rows])
    editor.delete("tiers", [editor.get("tiers", tier_id)])


def set_attribute(project: Project, spec: AttributeSpec, attribute_id: int | None = None) -> Edit:
    """Add an attribute, or change one. Labels keep their values, under its new name."""
    with project.editing("Change attribute" if attribute_id else "Add attribute") as editor:
        class_id = classes_for(editor, filter(None, [spec.class_name])).get(spec.class_name)
        row = scheme_rows.attribute_row(spec)
        row["class_id"] = class_id
        for other in project.attributes():
            shared = class_id is None or other.applies_to(class_id)
            if shared and other.id != attribute_id and other.name.lower() == row["name"].lower():
                raise InputError(f"There is already an attribute called “{other.name}”")
        if attribute_id:
            _rename_values(editor, attribute_id, row["name"])
            editor.update("attributes", attribute_id, **row)
        else:
            editor.insert("attributes", **row)
    return editor.edit


def remove_attribute(project: Project, attribute_id: int) -> Edit:
    """Labels keep the values that they have."""
    with project.editing("Remove attribute") as editor:
        editor.delete("attributes", [editor.get("attributes", attribute_id)])
    return editor.edit


def _rename_values(editor: Editor, attribute_id: int, name: str) -> None:
    old = editor.get("attributes", attribute_id)
    where = "attributes NOT NULL AND class_id = coalesce(?, class_id)"
    updates = []
    for row in editor.database.rows("labels", where, old["class_id"]):
        values = dict(scheme_rows.decode(row["attributes"]))
        if old["name"] in values:
            values[name] = values.pop(old["name"])
            updates.append((row, {"attributes": scheme_rows.encode(values)}))
    editor.update_all("labels", updates)


def add_actor(project: Project, name: str) -> Edit:
    """A name to code by in every clip, whether or not that actor has boxes or motion there."""
    with project.editing("Add actor") as editor:
        scheme_rows.add_actors(editor, [name])
    return editor.edit


def rename_actor(project: Project, old: str, name: str) -> Edit:
    """In every clip. A name that is in use makes the two actors one."""
    with project.editing("Rename actor") as editor:
        name = tidy(name, "actor")
        editor.delete("actor_names", editor.where("actor_names", "name", [old]))
        scheme_rows.add_actors(editor, [name])
        for table, column in (("subject_names", "name"), ("labels", "actor")):
            rows = editor.where(table, column, [old])
            editor.update_all(table, [(row, {column: name}) for row in rows])
    return editor.edit


def remove_actor(project: Project, name: str) -> Edit:
    with project.editing("Remove actor") as editor:
        if editor.where("labels", "actor", [name]) or editor.where("subject_names", "name", [name]):
            raise InputError(f"“{name}” is in use; rename that actor instead")
        editor.delete("actor_names", editor.where("actor_names", "name", [name]))
    return editor.edit


def adopt(project: Project, scheme: Scheme, *, instead: bool = False) -> Edit:
    """Add a scheme. With `instead`, whatever else no label uses goes."""
    with project.editing("Change scheme") as editor:
        if instead:
            _remove_unused(editor, scheme)
        scheme_rows.add(editor, scheme, overriding=True)
        if instead:
            ids = classes_for(editor, (spec.name for spec in scheme.classes)).values()
            order = dict.fromkeys([*ids, *(action.id for action in project.classes())])
            class_edits.put_in_order(editor, list(order))
        if scheme.locked:
            editor.insert_absent("locks", [{"name": "scheme"}], "name")
    return editor.edit


def _remove_unused(editor: Editor, kept: Scheme) -> None:
    database = editor.database
    wanted = {tidy(spec.name).casefold() for spec in kept.classes}
    for row in database.rows(
        "classes", "NOT EXISTS (SELECT 1 FROM labels WHERE class_id = classes.id)"
    ):
        if row["name"].casefold() not in wanted:
            class_edits.drop(editor, row["id"])
    sql = """SELECT coalesce(labels.tier_id, classes.tier_id) FROM labels
        LEFT JOIN classes ON classes.id = class_id GROUP BY 1"""
    used = {tier_id for (tier_id,) in database.query(sql)}
    for tier_id in set(ids_by_name(database, "tiers").values()) - used:
        _remove_tier(editor, tier_id)
    sql = "name NOT IN (SELECT key FROM labels, json_each(labels.attributes))"
    editor.delete("attributes", database.rows("attributes", sql))


def set_locked(project: Project, locked: bool) -> Edit:
    """While it is locked, no edit, import or model changes the classes, tiers or attributes."""
    with project.editing("Lock scheme" if locked else "Unlock scheme") as editor:
        if locked:
            editor.insert_absent("locks", [{"name": "scheme"}], "name")
        else:
            editor.delete("locks", project.database.rows("locks"))
    return editor.edit
