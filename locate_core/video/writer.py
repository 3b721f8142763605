"""Writing MP4 files."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.files import replacing
from locate_core.video.video import Picture

_TICK_S = Fraction(1, 120_000)  # a whole number of these makes a frame at any common rate
_BT601 = 6  # the matrix that FFmpeg converts RGB by; players assume another for HD unless told


def write_mp4(path: Path, pictures: Iterable[Picture], times: Floats) -> None:
    """H.264. `times` holds each picture's start in seconds, and then the last one's end.

    If `pictures` raises, as it may to cancel, no file is left and an older one is kept.
    """
    ticks = np.rint((times - times[0]) / float(_TICK_S)).astype(int).tolist()
    durations = dict(zip(ticks, np.diff(ticks).tolist(), strict=False))
    rate = Fraction(len(durations) / float(times[-1] - times[0])).limit_denominator(1001)
    with replacing(path) as file:
        try:
            with av.open(file, "w", "mp4") as container:
                # With B-frames, an MP4 cannot say how long its last frame lasts.
                options = {"crf": "18", "preset": "veryfast", "bf": "0"}
                track = container.add_stream("libx264", rate, options, time_base=_TICK_S)
                codec = track.codec_context
                codec.colorspace = _BT601

                def put(frame: av.VideoFrame | None) -> None:
                    for packet in track.encode(frame):
                        packet.duration = durations[packet.pts]
                        container.mux(packet)

                for picture, tick in zip(pictures, ticks[:-1], strict=True):
                    frame = av.VideoFrame.from_ndarray(_even(picture), "rgb24")
                    frame.pts, frame.time_base = tick, _TICK_S
                    if not tick:
                        codec.width, codec.height = frame.width, frame.height
                    put(frame)
                put(None)
        except av.FFmpegError as error:
            raise InputError(f"could not be encoded: {error.strerror}") from error


def _even(picture: Picture) -> Picture:
    """H.264 as players know it needs even sides. Padding moves no pixel."""
    height, width, _ = picture.shape
    if not (height % 2 or width % 2):
        return picture
    return np.pad(picture, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
