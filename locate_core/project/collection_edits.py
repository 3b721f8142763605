"""Changes to the named collections of moments."""

from collections.abc import Sequence
from operator import attrgetter, itemgetter

from locate_core.project.project import Project
from locate_core.project.records import Moment
from locate_core.project.span_edits import check_span
from locate_core.project.store.edit import Edit
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import unused


def create(project: Project, name: str, moments: Sequence[Moment] = ()) -> Edit:
    with project.editing("New collection") as editor:
        name = unused(editor, "collections", "collection", name)
        gather(editor, editor.insert("collections", name=name), moments)
    return editor.edit


def rename(project: Project, collection_id: int, name: str) -> Edit:
    with project.editing("Rename collection") as editor:
        name = unused(editor, "collections", "collection", name, but=collection_id)
        editor.update("collections", collection_id, name=name)
    return editor.edit


def remove(project: Project, collection_id: int) -> Edit:
    with project.editing("Remove collection") as editor:
        editor.delete("moments", editor.where("moments", "collection_id", [collection_id]))
        editor.delete("collections", [editor.get("collections", collection_id)])
    return editor.edit


def add_moments(project: Project, collection_id: int, moments: Sequence[Moment]) -> Edit:
    with project.editing("Add to collection") as editor:
        gather(editor, collection_id, moments)
    return editor.edit


def remove_moments(project: Project, moment_ids: Sequence[int]) -> Edit:
    with project.editing("Remove from collection") as editor:
        editor.delete("moments", editor.where("moments", "id", moment_ids))
    return editor.edit


def retime(project: Project, moment_id: int, start_s: float, end_s: float) -> Edit:
    check_span(start_s, end_s)
    with project.editing("Trim moment") as editor:
        editor.update("moments", moment_id, start_s=start_s, end_s=end_s)
    return editor.edit


def gather(editor: Editor, collection_id: int, moments: Sequence[Moment]) -> None:
    """Add those that the collection lacks."""
    rows = editor.where("moments", "collection_id", [collection_id])
    identity = ("clip_id", "subject_id", "start_s", "end_s")
    there = set(map(itemgetter(*identity), rows))
    for moment in moments:
        check_span(moment.start_s, moment.end_s)
    wanted = dict.fromkeys(map(attrgetter(*identity), moments))
    new = (dict(zip(identity, values, strict=True)) for values in wanted if values not in there)
    editor.insert_all("moments", [row | {"collection_id": collection_id} for row in new])
