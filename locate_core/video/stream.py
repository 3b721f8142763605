"""A file's video stream, through FFmpeg. Packets are known by their place in the stream.

Timestamps cannot name frames: an AVI has none to speak of, and other files repeat them. So each
packet goes into the decoder stamped with its number, which comes out again on its frame.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import av
import numpy as np

from locate_core.errors import InputError
from locate_core.video.video import MAX_PIXELS, Picture, check_limits

Packet: TypeAlias = "av.Packet[Any]"
# Playlists and concat scripts, which name other files and hosts, are not among these.
OPTIONS = {
    "format_whitelist": "mov,avi,matroska,flv,ogg,mxf,mpegts,mpeg,mpegvideo,asf,dv",
    "protocol_whitelist": "file",
    "max_pixels": str(MAX_PIXELS),
}


class Stream:
    def __init__(self, path: Path) -> None:
        if not path.stat().st_size:
            raise InputError("is empty")
        try:
            self.container = av.open(f"file:{path.absolute()}", options=OPTIONS)
        except PermissionError:
            raise
        except av.FFmpegError as error:
            raise InputError(
                "is not an MP4, MOV, AVI, MKV or other known video, or is cut off before its index"
            ) from error
        cover = av.stream.Disposition.attached_pic
        moving = [track for track in self.container.streams.video if not track.disposition & cover]
        try:
            if not moving or moving[0].codec_context is None:
                raise InputError("holds no video that can be decoded")
            self.track = moving[0]
            self.codec = self.track.codec_context
            check_limits(self.codec.width, self.codec.height)
        except InputError:
            self.close()
            raise
        self.codec.options = {"max_pixels": str(MAX_PIXELS)}

    def packets(self) -> Iterator[Packet]:
        """From where the file stands, as far as it can be read."""
        with suppress(av.FFmpegError):
            yield from (packet for packet in self.container.demux(self.track) if packet.size)

    def decode(
        self, packets: Iterable[Packet], first: int = 0
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames as they are shown, each with its packet's number. Damaged ones are left out."""
        for number, packet in enumerate(packets, first):
            packet.pts = number
            yield from self._frames(packet)
        yield from self._frames(None)

    def _frames(self, packet: "Packet | None") -> Iterator[tuple[int, av.VideoFrame]]:
        with suppress(av.FFmpegError):
            frames = self.codec.decode(packet)
            yield from ((frame.pts, frame) for frame in frames if frame.pts is not None)

    def close(self) -> None:
        self.container.close()


@dataclass(frozen=True)
class Display:
    """How stored pictures are turned and mirrored to be shown."""

    stored_width: int
    stored_height: int
    transposed: bool = False
    x_step: int = 1
    y_step: int = 1

    @staticmethod
    def of(frame: av.VideoFrame) -> "Display":
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return Display(frame.width, frame.height)
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()  # x' = ax + cy
        transposed = abs(b) > abs(a)
        x_step, y_step = (-1 if value < 0 else 1 for value in ((c, b) if transposed else (a, d)))
        return Display(frame.width, frame.height, transposed, x_step, y_step)

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.stored_width, self.stored_height
        return (height, width) if self.transposed else (width, height)

    def picture(
        self, frame: av.VideoFrame, scaler: av.video.reformatter.VideoReformatter
    ) -> Picture:
        rgb = scaler.reformat(frame, self.stored_width, self.stored_height, "rgb24").to_ndarray()
        turned = rgb.swapaxes(0, 1) if self.transposed else rgb
        return np.ascontiguousarray(turned[:: self.y_step, :: self.x_step], np.uint8)


def first_frame(path: Path) -> tuple[int, av.VideoFrame]:
    with closing(Stream(path)) as stream:
        found = next(stream.decode(stream.packets()), None)
    if found is None:
        raise InputError("holds no frame that can be decoded")
    return found


def first_picture(path: Path) -> Picture:
    _, frame = first_frame(path)
    return Display.of(frame).picture(frame, av.video.reformatter.VideoReformatter())
