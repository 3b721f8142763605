"""Video files and folders of numbered images, read frame by exact frame."""

from pathlib import Path

from locate_core.errors import blame
from locate_core.video.paths import is_video
from locate_core.video.video import Picture, Report, Video

__all__ = ["Picture", "Video", "first_picture", "is_video", "open_video"]


def open_video(path: Path, fps: float | None = None, report: Report | None = None) -> Video:
    """Index a video, which reads the whole file once. Only a folder of images needs `fps`.

    `report` is told the share that is done, and may raise to give up.
    """
    from locate_core.video.folder import ImageFolder
    from locate_core.video.movie import Movie

    with blame(path):
        return ImageFolder(path, fps) if path.is_dir() else Movie(path, report)


def first_picture(path: Path) -> Picture:
    """Frame 0 at once, without indexing."""
    from locate_core.video import folder, stream

    with blame(path):
        return folder.first_picture(path) if path.is_dir() else stream.first_picture(path)
