"""Finding the takes among files and folders, and naming them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from locate_core.motion.formats import may_be_motion


@dataclass(frozen=True)
class TakeFile:
    key: str  # the path below the folder given, less its ending; a lone file's stem
    path: Path


def find_takes(paths: Iterable[Path]) -> list[TakeFile]:
    """Each take once, under a key of its own. A file that is named is taken at its word."""
    found: dict[Path, TakeFile] = {}
    for given in paths:
        for path in _walk(given) if given.is_dir() else [given]:
            below = path.relative_to(given) if path != given else Path(path.name)
            key = below.as_posix().removesuffix(below.suffix)
            found.setdefault(path.resolve(), TakeFile(key, path))
    uses = Counter(take.key for take in found.values())
    taken = {key for key, count in uses.items() if count == 1}
    takes = []
    for take in found.values():
        takes.append(
            take if uses[take.key] == 1 else TakeFile(free_key(take, taken, shared=True), take.path)
        )
        taken.add(takes[-1].key)
    return takes


def free_key(take: TakeFile, taken: set[str], *, shared: bool = False) -> str:
    """The take's key or, if another has it, the shortest end of its path that none has."""
    if not shared and take.key not in taken:
        return take.key
    parts = take.path.absolute().parts
    endings = ("/".join(parts[-count:]) for count in range(take.key.count("/") + 1, len(parts) + 1))
    return next((key for key in endings if key not in taken), take.path.resolve().as_uri())


def _walk(folder: Path) -> Iterator[Path]:
    visited = set()  # links may lead in a circle
    for directory, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(directory)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(directory, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(may_be_motion, paths)
