"""Looking for clips' files after they were moved or renamed. `clip_edits.relink` records the finds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from locate_core.errors import InputError
from locate_core.files import extent, fingerprint, walk
from locate_core.project.project import Project
from locate_core.project.records import Clip


def missing(project: Project) -> list[Clip]:
    return [clip for clip in project.clips() if not _exists(clip.path)]


def search(
    project: Project, folder: Path, report: Callable[[Path], object] = lambda _: None
) -> dict[int, Path]:
    """Where below `folder` each missing clip's file now is. It only reads, and may take a while.

    A clip that was never read has no known content, so it goes by its name, if that is unique.
    `report` is told each folder in turn, and may raise to give up.
    """
    if not folder.is_dir():
        raise InputError("not a folder", folder)
    lost = missing(project)
    sql = (
        """SELECT id, originals.content, scans.content FROM originals LEFT JOIN scans USING (id)"""
    )
    # As it was last read, or else as it was labelled.
    contents = {
        clip_id: [last or first, first] for clip_id, first, last in project.database.query(sql)
    }
    extents = {content.partition(":")[0] for clip in lost for content in contents.get(clip.id, ())}
    unread = {clip.path.name for clip in lost if clip.id not in contents}
    by_content, by_name = defaultdict(list), defaultdict(list)
    for here, files in walk(folder):
        report(here)
        for path in [here, *files]:
            if path.name in unread:
                by_name[path.name].append(path.resolve())
            with suppress(OSError, InputError):
                if extent(path) in extents:
                    by_content[fingerprint(path)].append(path.resolve())
    offers = {
        clip.path: [path for content in contents[clip.id] for path in by_content[content]]
        for clip in lost
        if clip.id in contents
    }
    lost_ids = {clip.id for clip in lost}
    in_use = {
        c.path for c in project.clips() if c.id not in lost_ids and (c.state != "new" or c.note)
    }
    moves = _assign(offers, in_use, ties=True)
    guesses = {clip.path: by_name[clip.path.name] for clip in lost if clip.path not in offers}
    moves |= _assign(guesses, in_use | set(moves.values()), ties=False)
    return {clip.id: moves[clip.path] for clip in lost if clip.path in moves}


def _assign(offers: dict[Path, list[Path]], taken: set[Path], *, ties: bool) -> dict[Path, Path]:
    """A new path for each old one, never the same for two. Those that end most alike pair first."""
    by_likeness = defaultdict(list)
    for old, paths in offers.items():
        for new in dict.fromkeys(paths):
            by_likeness[_shared_ending(old.parts, new.parts)].append((old, new))
    moves, taken = dict[Path, Path](), set(taken)
    for _, level in sorted(by_likeness.items(), reverse=True):
        free = [(old, new) for old, new in level if old not in moves and new not in taken]
        uses = Counter(path for pair in free for path in pair)
        for old, new in free:
            if old not in moves and new not in taken and (ties or uses[old] == uses[new] == 1):
                moves[old] = new
                taken.add(new)
    return moves


def _shared_ending(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, reversed(first), reversed(second))))


def _exists(path: Path) -> bool:
    with suppress(OSError):
        return path.exists()
    return False
