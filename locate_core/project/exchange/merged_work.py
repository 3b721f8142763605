"""Adding what a colleague's project holds besides labels and tracks. Ours stands where both have it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from locate_core.project import collection_edits
from locate_core.project.exchange.colleague import Colleague
from locate_core.project.project import Project
from locate_core.project.records import Moment, State
from locate_core.project.store import reviews, subjects
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import Editor, without_id
from locate_core.project.store.names import class_ids, ids_by_name, tidy

_TRACK_COLUMNS = ("boxes", "author", "version", "imported_from")


def add_rest(
    project: Project,
    editor: Editor,
    theirs: Colleague,
    actor_ids: Mapping[int, int],
    replaced: Set[int],
) -> None:
    """It comes after the labels and tracks. `actor_ids` gives our actor for each of theirs."""
    subject_ids = {
        row["id"]: subjects.add_person(editor.database, clip_id, row["person"])
        for row in theirs.rows["subjects"]
        if (clip_id := theirs.clip_ids.get(row["clip_id"])) and row["person"] is not None
    } | dict(actor_ids)

    def moved(table: str) -> list[Row]:
        """Their rows, under our ids. Those of a clip or an actor that we lack are left out."""
        rows = [
            without_id(row) | {"clip_id": theirs.clip_ids[row["clip_id"]]}
            for row in theirs.rows[table]
            if row["clip_id"] in theirs.clip_ids
            and row.get("subject_id", row["clip_id"]) in subject_ids
        ]
        return [
            r | {"subject_id": subject_ids[r["subject_id"]]} if "subject_id" in r else r
            for r in rows
        ]

    _follow_revisions(editor, theirs, replaced)
    verdicts = _of_our_classes(editor, theirs, moved("verdicts"))
    editor.insert_absent(
        "verdicts", verdicts, "subject_id", "class_id", "start_s", "end_s", "boxes"
    )
    editor.insert_absent("subject_names", moved("subject_names"), "subject_id")
    editor.insert_absent("tags", moved("tags"), "clip_id", "name")
    editor.insert_absent("mappings", map(without_id, theirs.rows["mappings"]), "rig")
    subsets = (
        r | {"id": subject_ids[r["id"]]} for r in theirs.rows["subsets"] if r["id"] in subject_ids
    )
    editor.insert_absent("subsets", subsets, "id")
    _add_files(project, editor, theirs)
    _add_marks(editor, theirs, moved("finishes"), moved("reviews"))
    _add_collections(editor, theirs, moved("moments"))


def _of_our_classes(editor: Editor, theirs: Colleague, rows: Iterable[Row]) -> list[Row]:
    """The rows under our class ids, less those of a class that we lack."""
    ids = _our_classes(editor, theirs)
    known = (row for row in rows if row["class_id"] is None or row["class_id"] in ids)
    return [row | {"class_id": ids.get(row["class_id"])} for row in known]


def _our_classes(editor: Editor, theirs: Colleague) -> dict[int, int]:
    known, names = class_ids(editor.database), theirs.column("classes", "name")
    return {i: ours for i, name in names.items() if (ours := known.get(name.casefold()))}


def _follow_revisions(editor: Editor, theirs: Colleague, replaced: Set[int]) -> None:
    """Take their later boxes, and record what is out of date so that no stale copy revives it."""
    rows = editor.where("tracks", "version", theirs.revised)
    editor.update_all(
        "tracks", [(r, {n: theirs.revised[r["version"]][n] for n in _TRACK_COLUMNS}) for r in rows]
    )
    marks = (
        without_id(row)
        for row in theirs.rows["superseded"]
        if row["version"] in replaced
        or row["version"] in theirs.revised
        or row["author"] == editor.author
    )
    editor.insert_absent("superseded", marks, "version", "author")


def _add_files(project: Project, editor: Editor, theirs: Colleague) -> None:
    def placed(table: str) -> list[Row]:
        return [
            without_id(row) | project.media_paths.stored(theirs.paths[table][row["id"]])
            for row in theirs.rows[table]
        ]

    linked = (
        row | {"clip_id": theirs.clip_ids[row["clip_id"]]}
        for row in placed("linked_media")
        if row["clip_id"] in theirs.clip_ids
    )
    editor.insert_absent("linked_media", linked, "clip_id", "path")
    editor.insert_absent("watched_folders", placed("watched_folders"), "path")


def _add_marks(editor: Editor, theirs: Colleague, finishes: list[Row], reviewed: list[Row]) -> None:
    """Done and flagged marks, notes and reviews. What was reopened here after a merge stays open."""
    new = editor.insert_absent("finishes", finishes, "subject_id", "author")
    newly_finished = {row["clip_id"] for row in new}
    for row in theirs.rows["clips"]:
        if row["id"] in theirs.clip_ids and (row["status"] or row["note"]):
            ours = editor.get("clips", theirs.clip_ids[row["id"]])
            holds = ours["id"] in newly_finished or row["status"] == State.FLAGGED
            status = ours["status"] or (row["status"] if holds else None)
            note = _joined(ours["note"], row["note"])
            editor.update_all("clips", [(ours, {"status": status, "note": note})])
    statuses = dict(map(tuple, editor.database.query("SELECT id, status FROM clips")))
    finished = {i for i, status in statuses.items() if status == State.DONE}
    finished |= {i for i in newly_finished if statuses[i] != State.FLAGGED}
    ours_by_theirs = _our_classes(editor, theirs)
    existing = frozenset(theirs.column("classes", "name"))

    def classes(review: Row) -> set[int]:
        """A class of ours that stands for several of theirs needs them all."""
        listed = reviews.decode(review["classes"], existing)
        lacking = {ours for i, ours in ours_by_theirs.items() if i not in listed}
        return set(ours_by_theirs.values()) - lacking

    whole = {
        r["subject_id"]: classes(r) for r in reviewed if r["done"] and r["clip_id"] in finished
    }
    reviews.extend(editor, whole, done=True)
    reviews.extend(
        editor, {r["subject_id"]: classes(r) for r in reviewed if not r["done"]}, done=False
    )


def _joined(ours: str, theirs: str) -> str:
    lines = ours.splitlines()
    added = [line for line in theirs.splitlines() if line not in lines]
    return "\n".join(lines + added) if added else ours


def _add_collections(editor: Editor, theirs: Colleague, moments: list[Row]) -> None:
    by_collection = defaultdict(list)
    for row in moments:
        by_collection[row["collection_id"]].append(
            Moment(row["clip_id"], row["start_s"], row["end_s"], subject_id=row["subject_id"])
        )
    for their_id, given in theirs.column("collections", "name").items():
        name = tidy(given, "collection")
        found = ids_by_name(editor.database, "collections").get(name.casefold())
        collection_edits.gather(
            editor, found or editor.insert("collections", name=name), by_collection[their_id]
        )
