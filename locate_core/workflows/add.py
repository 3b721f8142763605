"""Adding takes and videos to a project."""

from collections.abc import Sequence
from pathlib import Path

from locate_core.errors import InputError
from locate_core.motion.library import TakeFile, find_takes


def find_media(paths: Sequence[Path], *, videos: bool = False) -> list[TakeFile]:
    """The takes, and the videos if wanted, in files and folders. Finding none is an error."""
    takes = find_takes(paths, videos=videos)
    if not takes:
        wanted = "motion files or videos" if videos else "motion files"
        raise InputError(f"holds no {wanted}", paths[0])
    return takes
