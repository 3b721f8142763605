"""Files of boxes. A format is one module here and one line in `TRACK_FORMATS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from locate_core.errors import InputError, blame
from locate_core.files import write_text
from locate_core.labels.track_formats import ava, coco, cvat, mot, tubes
from locate_core.labels.track_formats.records import Imported, TrackSet, VideoTracks
from locate_core.video.video import VideoInfo

MAX_BYTES = 500 * 2**20
_ZIPPED = ("annotations.xml", "gt.txt")  # as CVAT's downloads name them


@dataclass(frozen=True)
class TrackFormat:
    title: str
    suffix: str
    dumps: Callable[[TrackSet], str]
    many: bool  # whether one file can hold several videos
    legend: Callable[[TrackSet], str] | None = None  # the classes' numbers, for a file beside it

    def files(self, path: Path) -> list[Path]:
        """What writing to `path` makes: that file, and the legend's if there is one."""
        return [path, _legend_file(path)] if self.legend else [path]


TRACK_FORMATS = {
    "cvat": TrackFormat("CVAT for video XML", ".xml", cvat.dumps, many=False),
    "mot": TrackFormat("MOT", ".txt", mot.dumps, many=False),
    "coco": TrackFormat("COCO JSON", ".json", coco.dumps, many=True),
    "ava": TrackFormat("AVA CSV", ".csv", ava.dumps, many=True, legend=ava.label_map),
    "tubes": TrackFormat("Tubes JSON", ".json", tubes.dumps, many=True),
}


def choose_format(path: Path, format_name: str | None, videos: int) -> TrackFormat:
    """The named format, or else the first with the path's ending, if it can hold so many videos."""
    by_ending = (
        name for name, known in TRACK_FORMATS.items() if known.suffix == path.suffix.lower()
    )
    name = (format_name or next(by_ending, "")).lower()
    if name not in TRACK_FORMATS:
        cause = f"no format is called {name!r}" if name else "its ending does not tell the format"
        raise InputError(f"{cause}; choose from {', '.join(TRACK_FORMATS)}", path)
    if videos != 1 and not TRACK_FORMATS[name].many:
        raise InputError(f"a {TRACK_FORMATS[name].title} file holds one video, not {videos}", path)
    return TRACK_FORMATS[name]


def write_tracks(
    path: Path,
    videos: Sequence[VideoTracks],
    format_name: str | None = None,
    classes: Sequence[str] = (),
) -> None:
    """`classes` gives the order in which actions are numbered, in a format that numbers them."""
    chosen = choose_format(path, format_name, len(videos))
    used = sorted(
        {span.label for _, tracks in videos for track in tracks for span in track.actions}
    )
    contents = TrackSet(videos, [*dict.fromkeys([*classes, *used])])
    with blame(path):
        write_text(path, chosen.dumps(contents))
    if chosen.legend:
        write_text(_legend_file(path), chosen.legend(contents))


def read_tracks(path: Path, video: VideoInfo) -> Imported:
    """CVAT for video XML or MOT, told apart by content, or a zip file of either."""
    with blame(path):
        content = _content(path)
        if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            return cvat.parse(content, video)
        return mot.parse(content.decode("utf-8-sig"), video)


def _legend_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.pbtxt")


def _content(path: Path) -> bytes:
    if path.suffix.lower() != ".zip":
        _check_size(path.stat().st_size)
        return path.read_bytes()
    try:
        with ZipFile(path) as archive:
            found = [m for m in archive.infolist() if PurePosixPath(m.filename).name in _ZIPPED]
            if len(found) != 1:
                raise InputError(f"must hold just one file named {' or '.join(_ZIPPED)}")
            _check_size(found[0].file_size)
            with archive.open(found[0]) as member:
                return member.read(MAX_BYTES)
    except (BadZipFile, ZlibError, EOFError, RuntimeError) as error:
        raise InputError("is not a zip file, or is damaged or locked") from error


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES >> 20} MB")
