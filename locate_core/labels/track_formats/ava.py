"""AVA CSV: a row for each actor's action at each whole second. It has no header."""

import csv
import io
import json
import math
import re
from collections import Counter

import numpy as np

from locate_core.errors import InputError
from locate_core.labels.formats.table import as_text
from locate_core.labels.track_formats.records import TrackSet, actions_at
from locate_core.video.video import VideoInfo


def dumps(contents: TrackSet) -> str:
    numbers = {name: number for number, name in enumerate(contents.classes, 1)}
    uses = Counter(_stem(video) for video, _, _ in contents.videos)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for video, tracks, _ in contents.videos:
        name = _stem(video) if uses[_stem(video)] == 1 else video.name
        if not re.fullmatch(r"[\w-]+", name):  # AVA's own ids may start with a minus sign.
            name = as_text(name)
        for second in range(math.ceil(video.duration_s - 1e-6)):
            frame = video.frame_at(second)
            for person, track in enumerate(tracks):
                if box := track.box_at(frame):
                    shares = np.divide(box, [video.width, video.height] * 2).clip(0, 1)
                    place = [name, f"{second:04}", *(f"{share:.6f}" for share in shares)]
                    writer.writerows(
                        [*place, numbers[action], person]
                        for action in actions_at(track.actions, video, frame)
                    )
    if not text.tell():
        raise InputError(
            "AVA lists actors' actions at whole seconds, and there is none; label the tracks first"
        )
    return text.getvalue()


def label_map(contents: TrackSet) -> str:
    """As AVA's own evaluation reads it."""
    return "".join(
        f"item {{\n  name: {json.dumps(name, ensure_ascii=False)}\n  id: {number}\n}}\n"
        for number, name in enumerate(contents.classes, 1)
    )


def _stem(video: VideoInfo) -> str:
    return video.name if video.image_names else video.name.rpartition(".")[0] or video.name
