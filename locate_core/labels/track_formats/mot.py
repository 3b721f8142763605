"""MOTChallenge text: a row for each box. Frames, ids and pixels all count from 1."""

import math
import re
from collections import defaultdict

from locate_core.errors import InputError
from locate_core.labels.boxes import Box
from locate_core.labels.track_formats.records import Imported, TrackSet, as_labelled, left_out
from locate_core.labels.tracks import Track
from locate_core.video.video import VideoInfo


def dumps(contents: TrackSet) -> str:
    """Laid out as ground truth is: each box counts, is of class 1, and is in full view."""
    video, tracks, _ = contents.videos[0]
    rows = sorted(
        (frame + 1, number, box)
        for number, track in enumerate(tracks, 1)
        for frame, box in track.boxes(video.frames).items()
    )
    return "".join(
        f"{frame},{number},{x1 + 1:.2f},{y1 + 1:.2f},{x2 - x1:.2f},{y2 - y1:.2f},1,1,1\n"
        for frame, number, (x1, y1, x2, y2) in rows
    )


def parse(text: str, video: VideoInfo) -> Imported:
    tracks: dict[int, dict[int, Box]] = defaultdict(dict)
    ignored = 0
    for line_number, line in enumerate(text.splitlines(), 1):
        values = _numbers(line)
        if values is None and not (tracks or ignored):
            continue  # a title or a header
        if values is None or 0 < len(values) < 6:
            raise InputError(f"line {line_number} is not frame, id, left, top, width, height")
        if not values:
            continue
        frame, number, left, top, width, height = values[:6]
        if frame < 1 or frame % 1:
            raise InputError(f"line {line_number} is for frame {frame:g}, but MOT's are 1, 2, 3...")
        if number < 0:
            raise InputError("holds detections with no ids, and not tracks")
        if width <= 0 or height <= 0 or (len(values) == 9 and not values[6]):
            ignored += 1
        elif int(frame) - 1 in tracks[int(number)]:
            raise InputError(f"line {line_number} gives id {number:g} a second box in one frame")
        else:
            box = left - 1, top - 1, left - 1 + width, top - 1 + height
            tracks[int(number)][int(frame) - 1] = box
    if not tracks:
        raise InputError("holds no boxes in MOT or CVAT's layout")
    return Imported(
        [as_labelled(Track.from_boxes(tracks[number]), video) for number in sorted(tracks)],
        left_out(ignored, "row", "with no area, or marked to be ignored"),
    )


def _numbers(line: str) -> list[float] | None:
    """A spreadsheet that parts cells by semicolons or tabs may write decimal commas."""
    cells = (
        re.split(r"[;\t]", line.replace(",", "."))
        if re.search(r"[;\t]", line)
        else re.split(r"[, ]", line)
    )
    try:
        values = [float(cell.strip(' "')) for cell in cells if cell.strip(' "')]
    except ValueError:
        return None
    return values if all(map(math.isfinite, values)) else None
