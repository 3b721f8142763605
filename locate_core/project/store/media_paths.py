"""How a project refers to its media, so that the two can move together or apart."""

import os
from pathlib import Path
from typing import TypeAlias

Stored: TypeAlias = str | bytes  # bytes only for a name that is not Unicode


class MediaPaths:
    """A file is known by its full path, and by the way to it from the project's folder."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._prefix = str(home).rstrip(os.sep) + os.sep  # Text joins quicker than paths do.
        self._found: dict[tuple[Stored, Stored], Path] = {}

    def stored(self, path: Path) -> dict[str, Stored]:
        path = path.resolve()
        try:
            relative = os.path.relpath(path, self._home).replace(os.sep, "/")
        except ValueError:  # It is on another of Windows's drives.
            relative = path.as_posix()
        return {"path": _storable(path.as_posix()), "relative": _storable(relative)}

    def find(self, full: Stored, relative: Stored) -> Path:
        """The way from the project comes first, so that a copied folder uses its own media."""
        if known := self._found.get((full, relative)):
            return known
        old = os.path.normpath(os.fsdecode(full))
        near = os.path.normpath(self._prefix + os.fsdecode(relative))
        there = near == old or os.path.lexists(near)
        path = Path(near if there else old)
        if there or os.path.lexists(old):
            self._found[full, relative] = path
        return path


def _storable(name: str) -> Stored:
    return name if name == name.encode(errors="replace").decode() else os.fsencode(name)
