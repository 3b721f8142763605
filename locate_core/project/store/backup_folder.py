"""The folder of backups beside a project: naming, listing and thinning out its files."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from locate_core.files import replacing

KEEP_LATEST = 10
KEEP_DAYS = 14  # and the last of each of this many days that have one
TIME_FORMAT = "%Y-%m-%d %H.%M.%S.%f"
_NAME = re.compile(r"(.+) UTC r([0-9]+)(?: format ([0-9]+))?\.locate")


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    revision: int  # the project's, at the time
    old_format: int | None = None  # set on the copy made before a migration, which is kept for good


def folder_for(path: Path) -> Path:
    return path.resolve().with_name(f"{path.resolve().name}.backups")


def holds(path: Path) -> bool:
    """Whether the file at `path` is some project's backup."""
    real = path.resolve()
    return real.parent.suffix == ".backups" and bool(_NAME.fullmatch(real.name))


def listed(path: Path) -> list[Backup]:
    """The backups of the project at `path`, newest first."""
    found = []
    for file in folder_for(path).glob("*.locate"):
        if name := _NAME.fullmatch(file.name):
            with suppress(ValueError):
                made = datetime.strptime(name[1], TIME_FORMAT).replace(tzinfo=UTC).astimezone()
                found.append(Backup(file, made, int(name[2]), int(name[3]) if name[3] else None))
    return sorted(found, key=lambda backup: backup.made, reverse=True)


def save(path: Path, image: bytes, revision: int, old_format: int | None = None) -> Backup:
    """Keep `image` as the newest backup of the project at `path`, and thin out the older ones."""
    made, older = datetime.now(UTC), listed(path)
    ending = f" format {old_format}" if old_format else ""
    file = folder_for(path) / f"{made:{TIME_FORMAT}} UTC r{revision}{ending}.locate"
    with replacing(file) as stream:
        stream.write(image)
    _thin_out([backup for backup in older if not backup.old_format])
    return Backup(file, made.astimezone(), revision, old_format)


def _thin_out(older: list[Backup]) -> None:
    last_of_day = {backup.made.date(): backup for backup in reversed(older)}
    kept = {*older[: KEEP_LATEST - 1], *list(last_of_day.values())[-KEEP_DAYS:]}
    for backup in set(older) - kept:
        with suppress(OSError):  # Someone may have it open.
            backup.path.unlink()
