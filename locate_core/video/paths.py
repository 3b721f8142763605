"""Telling videos from other files by their names alone."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from locate_core.files import walk

MOVIE_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".flv", ".ogv", ".mxf"),
    *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".vob", ".wmv", ".dv"),
)
SOUND_SUFFIXES = (".wav", ".mp3", ".m4a", ".aac", ".flac", ".ogg", ".opus", ".aif", ".aiff", ".wma")
_NUMBERED = re.compile(r"(?!\.)(.*?)(\d+)(\D*\.(?:png|jpe?g|bmp|tiff?|webp))")


def is_video(path: Path) -> bool:
    """Whether it is named as a video file is, or is a folder of numbered images."""
    if path.is_dir():
        return os.access(path, os.R_OK) and len(numbered_images(path)) > 1
    return path.suffix.lower() in MOVIE_SUFFIXES


def numbered_images(folder: Path) -> list[tuple[int, str]]:
    """The numbers and names, in order, of the longest series that differs by a number alone."""
    series: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for name in sorted(path.name for path in folder.iterdir()):
        if match := _NUMBERED.fullmatch(name.lower()):
            series[match[1], match[3]].append((int(match[2]), name))
    return max(map(sorted, series.values()), key=len) if series else []


def find_videos(paths: Iterable[Path]) -> list[Path]:
    """Each video once. A file that is named is taken at its word."""
    found: dict[Path, Path] = {}
    for given in paths:
        for path in _videos_below(given) if given.is_dir() else [given]:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def _videos_below(top: Path) -> Iterator[Path]:
    return (path for here, files in walk(top) for path in (here, *files) if is_video(path))
