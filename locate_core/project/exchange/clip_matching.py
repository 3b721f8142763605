"""Which of our clips each of a colleague's is: by content, or else by name and length."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from locate_core.errors import InputError
from locate_core.files import extent, fingerprint
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels
from locate_core.project.exchange import import_preview
from locate_core.project.exchange.colleague import Colleague
from locate_core.project.exchange.import_preview import Progress
from locate_core.project.project import Project
from locate_core.project.records import Clip, State
from locate_core.project.store import schema
from locate_core.text import counted

_SAME_LENGTH_S = 0.1


def match_clips(
    project: Project, theirs: Colleague, progress: Progress
) -> tuple[dict[int, Clip], dict[str, str], list[str]]:
    """Our clip for each of their ids, why the others have none, and notes."""
    worked = {row.get("clip_id") for table in schema.WORK for row in theirs.rows[table]}
    wanted = [c for c in theirs.clips if c.id in worked or c.note or c.state != State.NEW]
    contents, ours = theirs.column("originals", "content"), {c.key: c for c in project.clips()}
    by_content = _by_content(project, list(ours.values()), set(contents.values()), progress)
    names = {clip.key: ClipLabels([], source=clip.path.as_posix()) for clip in wanted}
    by_name = candidates(names, {key: clip.path.as_posix() for key, clip in ours.items()})
    claimed = {clip.id for content in contents.values() for clip in by_content[content]}
    offers, renamed = {}, set()
    for clip in wanted:
        named = [ours[key] for key in by_name[clip.key]]
        same = [
            c
            for c in by_content[contents.get(clip.id, "")]
            if (c.kind, c.options.animation) == (clip.kind, clip.options.animation)
        ]
        if not same:
            renamed.add(clip.id)
        unclaimed = [c for c in named if c.kind == clip.kind and c.id not in claimed]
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


def _as_long(ours: Clip, theirs: Clip) -> Clip:
    here_s, there_s = ours.duration_s, theirs.duration_s
    if here_s and there_s and abs(here_s - there_s) > _SAME_LENGTH_S:
        raise InputError(f"{ours.key} lasts {here_s:.2f} s here, but {there_s:.2f} s there")
    if ours.size and theirs.size and (ours.size, ours.frames) != (theirs.size, theirs.frames):
        raise InputError(f"{ours.key} has other frames, or another size, there")
    return ours
