"""Taking in a colleague's project. Their file is only read, and no one else's work is replaced."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from locate_core.errors import InputError
from locate_core.files import extent, fingerprint
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels, Span
from locate_core.project import collection_edits
from locate_core.project.exchange import import_preview
from locate_core.project.exchange.import_preview import (
    ClipImport,
    NewLabel,
    Preview,
    Progress,
    add_absent,
)
from locate_core.project.project import Project
from locate_core.project.records import Clip, Moment
from locate_core.project.span_edits import without_id
from locate_core.project.store import schema
from locate_core.project.store.edit import Row
from locate_core.project.store.editor import Editor
from locate_core.project.store.names import ids_by_name, tidy
from locate_core.project.store.tubes import unpack
from locate_core.text import counted

_SAME_LENGTH_S = 0.1
_OF_A_CLIP = ("labels", "tracks", "verdicts", "tube_verdicts", "finishes", "moments")


@dataclass(frozen=True)
class _Theirs:
    clips: list[Clip]
    rows: dict[str, list[Row]]  # by table

    def column(self, table: str, name: str) -> dict[int, str]:
        return {row["id"]: row[name] for row in self.rows[table]}


def preview(project: Project, path: Path, author: str | None, progress: Progress) -> Preview:
    """`author` renames a colleague whose name is the same as this user's."""
    if path.exists() and path.samefile(project.path):
        raise InputError("is this very project")
    with Project(path, read_only=True) as other, other.database.reading():
        theirs = _Theirs(other.clips(), {name: other.database.rows(name) for name in schema.WORK})
    for row in (row for rows in theirs.rows.values() for row in rows):
        if author and row.get("author") == project.author:
            row["author"] = author
        if "boxes" in row:
            unpack(row["boxes"])  # refuses a damaged track before it gets into this project
    pairs, unmatched, notes = _pair(project, theirs, progress)
    withdrawn = _withdrawn(project, theirs)
    gone = {row["version"] for rows in withdrawn.values() for row in rows}
    matched = import_preview.new_part(project, _arrivals(theirs, pairs), gone)
    if gone:
        notes.append(
            f"Replaces or drops {counted(len(gone), 'label')} that the same colleague has since changed"
        )
    if any(label.span.author == project.author for a in matched for label in a.labels):
        notes.append(
            f"Some new labels are signed “{project.author}”, as yours are; give another author to compare them"
        )
    besides = partial(_add_the_rest, theirs, {key: clip.id for key, clip in pairs.items()})
    classes, terms = (
        import_preview.new_class_names(project, matched),
        theirs.column("terms", "text"),
    )
    return Preview(
        path, matched, unmatched, classes, notes, author or path.name, list(terms.values()), besides
    )


def _pair(
    project: Project, theirs: _Theirs, progress: Progress
) -> tuple[dict[int, Clip], dict[str, str], list[str]]:
    """Our clip for each of their ids, why the others have none, and notes."""
    worked = {row["clip_id"] for table in _OF_A_CLIP for row in theirs.rows[table]}
    wanted = [c for c in theirs.clips if c.id in worked or c.note or c.state != "new"]
    contents, ours = theirs.column("originals", "content"), {c.key: c for c in project.clips()}
    by_content = _by_content(project, list(ours.values()), set(contents.values()), progress)
    names = {clip.key: ClipLabels([], source=clip.path.as_posix()) for clip in wanted}
    by_name = candidates(names, {key: clip.path.as_posix() for key, clip in ours.items()})
    claimed = {clip.id for content in contents.values() for clip in by_content[content]}
    offers, renamed = {}, set()
    for clip in wanted:
        named = [ours[key] for key in by_name[clip.key]]
        same = [c for c in by_content[contents.get(clip.id, "")] if _alike(c, clip)]
        if not same:
            renamed.add(clip.id)
        unclaimed = [c for c in named if _alike(c, clip) and c.id not in claimed]
        offers[clip.id] = [c for c in same if c in named] or same or unclaimed
    read = import_preview.read_clips(
        project, (c for clips in offers.values() for c in clips), progress
    )
    pairs, unmatched = {}, {}
    for clip in wanted:
        try:
            pairs[clip.id] = _as_long(read[import_preview.only(offers[clip.id]).id], clip)
        except InputError as error:
            unmatched[clip.key] = error.cause
    guessed = [clip.key for clip_id, clip in pairs.items() if clip_id in renamed]
    notes = [
        f"Matched {counted(len(guessed), 'clip')} by name and length only, such as {key}"
        for key in guessed[:1]
    ]
    return pairs, unmatched, notes


def _by_content(
    project: Project, clips: Sequence[Clip], wanted: set[str], progress: Progress
) -> dict[str, list[Clip]]:
    known = {row["id"]: row["content"] for row in project.database.rows("originals")}
    extents = {content.partition(":")[0] for content in wanted}
    for clip in progress([clip for clip in clips if clip.id not in known]):
        with suppress(OSError, InputError):
            if extent(clip.path) in extents:
                known[clip.id] = fingerprint(clip.path)
    found = defaultdict(list)
    for clip in clips:
        if clip.id in known:
            found[known[clip.id]].append(clip)
    return found


def _alike(ours: Clip, theirs: Clip) -> bool:
    return (ours.kind, ours.options.person) == (theirs.kind, theirs.options.person)


def _as_long(ours: Clip, theirs: Clip) -> Clip:
    here_s, there_s = ours.duration_s, theirs.duration_s
    if here_s and there_s and abs(here_s - there_s) > _SAME_LENGTH_S:
        raise InputError(f"{ours.key} lasts {here_s:.2f} s here, but {there_s:.2f} s there")
    if ours.size and theirs.size and (ours.size, ours.frames) != (theirs.size, theirs.frames):
        raise InputError(f"{ours.key} has other frames, or another size, there")
    return ours


def _arrivals(theirs: _Theirs, pairs: Mapping[int, Clip]) -> list[ClipImport]:
    names, subsets = theirs.column("classes", "name"), theirs.column("subsets", "subset")
    labels, tracks = defaultdict(list), defaultdict[int, dict[int, Row]](dict)
    for row in theirs.rows["tracks"]:
        tracks[row["clip_id"]][row["id"]] = without_id(row)
    for row in theirs.rows["labels"]:
        span = Span(names[row["class_id"]], row["start_s"], row["end_s"], author=row["author"])
        track = row["track_id"] if row["track_id"] in tracks[row["clip_id"]] else None
        labels[row["clip_id"]].append(
            NewLabel(span, track, row["origin_model"], row["origin_score"], row["version"])
        )
    return [
        ClipImport(
            clip.key, pairs[clip.id], labels[clip.id], tracks[clip.id], subset=subsets.get(clip.id)
        )
        for clip in theirs.clips
        if clip.id in pairs
    ]


def _withdrawn(project: Project, theirs: _Theirs) -> dict[str, list[Row]]:
    """What an earlier merge brought, and its own author has since changed or deleted."""
    outdated = {(row["version"], row["author"]) for row in theirs.rows["superseded"]}
    labels, tracks = (
        project.database.rows(t, "author != ?", project.author) for t in ("labels", "tracks")
    )
    others = project.database.query("SELECT DISTINCT track_id, author FROM labels WHERE track_id")
    authors = defaultdict(set)
    for track_id, author in others:
        authors[track_id].add(author)
    # A track that someone else has labelled is kept for them.
    tracks = [
        r
        for r in tracks
        if (r["version"], r["author"]) in outdated and authors[r["id"]] <= {r["author"]}
    ]
    ids = {row["id"] for row in tracks}
    labels = [r for r in labels if (r["version"], r["author"]) in outdated or r["track_id"] in ids]
    return {"labels": labels, "tracks": tracks}


def _withdraw(editor: Editor, theirs: _Theirs, withdrawn: Mapping[str, list[Row]]) -> None:
    versions = {row["version"] for rows in withdrawn.values() for row in rows}
    for table, rows in withdrawn.items():
        editor.discard(table, rows)
    marks = [without_id(row) for row in theirs.rows["superseded"] if row["version"] in versions]
    editor.insert_all("superseded", marks)


def _add_the_rest(
    theirs: _Theirs, ids: Mapping[int, int], project: Project, editor: Editor
) -> None:
    def moved(table: str) -> list[Row]:
        rows = (row for row in theirs.rows[table] if row["clip_id"] in ids)
        return [without_id(row) | {"clip_id": ids[row["clip_id"]]} for row in rows]

    _withdraw(editor, theirs, _withdrawn(project, theirs))
    known, names = project.class_ids(), theirs.column("classes", "name")
    classes = {class_id: known.get(name.casefold()) for class_id, name in names.items()}
    verdicts = [
        r | {"class_id": classes[r["class_id"]]}
        for r in moved("verdicts")
        if classes[r["class_id"]]
    ]
    add_absent(editor, "verdicts", verdicts, "clip_id", "class_id", "start_s", "end_s")
    add_absent(editor, "tube_verdicts", moved("tube_verdicts"), "clip_id", "boxes")
    add_absent(editor, "mappings", map(without_id, theirs.rows["mappings"]), "rig")
    finished = {
        row["clip_id"]
        for row in add_absent(editor, "finishes", moved("finishes"), "clip_id", "author")
    }
    for row in theirs.rows["clips"]:
        if row["id"] in ids and (row["status"] or row["note"]):
            _add_marks(editor, editor.get("clips", ids[row["id"]]), row, ids[row["id"]] in finished)
    moments = defaultdict(list)
    for row in moved("moments"):
        moments[row["collection_id"]].append(Moment(row["clip_id"], row["start_s"], row["end_s"]))
    for their_id, name in theirs.column("collections", "name").items():
        name = tidy(name, "collection")
        found = ids_by_name(editor.database, "collections").get(name.casefold())
        collection_edits.gather(
            editor, found or editor.insert("collections", name=name), moments[their_id]
        )


def _add_marks(editor: Editor, ours: Row, theirs: Row, newly_finished: bool) -> None:
    """A clip that was reopened here after an earlier merge stays open."""
    offered = theirs["status"] if newly_finished or theirs["status"] == "flagged" else None
    lines = ours["note"].splitlines()
    added = [line for line in theirs["note"].splitlines() if line not in lines]
    note = "\n".join(lines + added) if added else ours["note"]
    editor.update_all("clips", [(ours, {"status": ours["status"] or offered, "note": note})])
