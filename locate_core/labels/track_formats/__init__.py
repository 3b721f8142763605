"""Files of boxes. A format is one module here and one line in `TRACK_FORMATS`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import walk, write_text
from locate_core.labels.formats import beginning, table
from locate_core.labels.formats.documents import load_bytes, unzipped
from locate_core.labels.track_formats import ava, coco, cvat, mot, tubes
from locate_core.labels.track_formats.records import Imported, TrackSet, VideoTracks
from locate_core.motion.formats import may_be_motion
from locate_core.video.video import VideoInfo

MAX_BYTES = 500 * 2**20
_MOT_ROW = re.compile(r'^(?:"?-?[0-9.]+"?[,;\t ]+){5}"?[0-9]', re.MULTILINE)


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
        {span.label for _, tracks, _ in videos for track in tracks for span in track.actions}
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


def track_files(folder: Path) -> list[Path]:
    return [path for _, paths in walk(folder) for path in paths if holds_tracks(path)]


def holds_tracks(path: Path) -> bool:
    if path.suffix.lower() not in (".xml", ".txt", ".csv"):
        return False
    start = beginning(path)
    if start.startswith("<"):
        return "<annotations" in start
    return bool(_MOT_ROW.search(start)) and not (may_be_motion(path) or table.recognises(start))


def _content(path: Path) -> bytes:
    with unzipped(path) as source:
        if not source.is_dir():
            return load_bytes(source, MAX_BYTES)
        if len(found := track_files(source)) != 1:
            raise InputError("must hold just one CVAT or MOT file")
        return load_bytes(found[0], MAX_BYTES)
