"""Which classes each subject is reviewed for. Only there does the lack of a label mean anything."""

from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from itertools import groupby

from locate_core.project.store import subjects
from locate_core.project.store.database import DamagedError, Database
from locate_core.project.store.editor import Editor


def encode(class_ids: Iterable[int]) -> str:
    """As ranges, such as "1-20,23-23": most subjects are reviewed for nearly every class."""
    numbered = enumerate(sorted(class_ids))
    runs = ([i for _, i in run] for _, run in groupby(numbered, lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" for run in runs)


@lru_cache(256)
def decode(text: str, existing: frozenset[int]) -> frozenset[int]:
    """Those of the `existing` classes that `text` lists."""
    try:
        runs = [tuple(map(int, run.split("-"))) for run in text.split(",") if run]
        return frozenset(i for first, last in runs for i in existing if first <= i <= last)
    except ValueError as error:
        raise DamagedError("a review's classes are impossible") from error


def all_classes(database: Database) -> frozenset[int]:
    return frozenset(class_id for (class_id,) in database.query("SELECT id FROM classes"))


def read(database: Database, where: str = "TRUE", *values: object) -> dict[int, frozenset[int]]:
    """Class ids, by subject id."""
    existing = all_classes(database)
    rows = database.query(f"SELECT subject_id, classes FROM reviews WHERE {where}", *values)
    return {subject_id: decode(text, existing) for subject_id, text in rows}


def extend(editor: Editor, class_ids: Mapping[int, Set[int]], *, done: bool) -> None:
    """Add to the classes that each subject is reviewed for. `done` if it is finished as a whole."""
    database, existing = editor.database, all_classes(editor.database)
    rows = {row["subject_id"]: row for row in editor.where("reviews", "subject_id", class_ids)}
    updates, added = [], []
    for subject_id, more in class_ids.items():
        if row := rows.get(subject_id):
            classes = encode(decode(row["classes"], existing) | more)
            updates.append((row, {"classes": classes, "done": int(done or row["done"])}))
        elif more:
            owner = {"clip_id": subjects.clip_of(database, subject_id), "subject_id": subject_id}
            added.append(owner | {"classes": encode(more), "done": int(done)})
    editor.update_all("reviews", updates)
    editor.insert_all("reviews", added)


def merge_classes(editor: Editor, class_id: int, into_id: int) -> None:
    """A subject is reviewed for the merged class only if it was for both."""
    existing = all_classes(editor.database)
    rows = ((row, decode(row["classes"], existing)) for row in editor.database.rows("reviews"))
    editor.update_all(
        "reviews",
        [(row, {"classes": encode(ids - {into_id})}) for row, ids in rows if class_id not in ids],
    )
