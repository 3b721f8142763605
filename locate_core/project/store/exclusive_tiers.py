"""On an exclusive tier, one author gives one actor one label at a time. Point events are apart."""

from collections.abc import Iterable

from locate_core.errors import InputError
from locate_core.project.store.database import Database
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import Editor, without_id
from locate_core.project.store.schema import TIER_OF_LABEL

_OVERLAPPED = f"""clip_id = ? AND start_s < ? AND end_s > ? AND start_s < end_s AND id != ?
    AND subject_id = ? AND actor IS ? AND author = ? AND {TIER_OF_LABEL} = ?"""


def make_room(editor: Editor, label_ids: Iterable[int]) -> None:
    """Cut back, split or delete what these labels overlap. Among them, the later start wins."""
    database = editor.database
    exclusive = {row["id"] for row in database.rows("tiers", "is_exclusive")}
    if not exclusive:
        return
    rows = editor.where("labels", "id", label_ids)
    for label_id in [row["id"] for row in sorted(rows, key=lambda row: -row["start_s"])]:
        tier_id = database.value(f"SELECT {TIER_OF_LABEL} FROM labels WHERE id = ?", label_id)
        row = database.row("labels", label_id)
        if row and tier_id in exclusive and row["start_s"] < row["end_s"]:
            columns = ("clip_id", "end_s", "start_s", "id", "subject_id", "actor", "author")
            for other in database.rows("labels", _OVERLAPPED, *map(row.get, columns), tier_id):
                _cut(editor, other, row["start_s"], row["end_s"])


def _cut(editor: Editor, row: Row, start_s: float, end_s: float) -> None:
    parts = [{"end_s": start_s}] if row["start_s"] < start_s else []
    if row["end_s"] > end_s:
        parts.append({"start_s": end_s})
    if not parts:
        editor.delete("labels", [row])
    editor.revise("labels", [(row, part) for part in parts[:1]])
    rest = editor.insert_all(
        "labels", [without_id(row) | editor.signature() | p for p in parts[1:]]
    )
    editor.edit.cut_back |= {row["id"], *rest}


def refuse_overlaps(database: Database, tier_id: int) -> None:
    sql = f"""SELECT key, start_s FROM (
            SELECT clip_id, start_s, lag(end_s) OVER (
                PARTITION BY subject_id, actor, author ORDER BY start_s) AS reached_s
            FROM labels WHERE {TIER_OF_LABEL} = ? AND start_s < end_s
        ) JOIN clips ON clips.id = clip_id WHERE reached_s > start_s LIMIT 1"""
    for key, start_s in database.query(sql, tier_id):
        raise InputError(f"Labels on this tier overlap, as in {key} at {start_s:.2f} s")
