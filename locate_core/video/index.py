"""Finding every frame of a file, and its time. No header's count is believed."""

from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.errors import InputError
from locate_core.text import counted
from locate_core.video.stream import Packet, Stream
from locate_core.video.video import Report, check_limits


@dataclass(frozen=True, slots=True)
class Key:
    """A packet from which decoding can start."""

    number: int
    position: int | None  # in bytes
    stamp: int


@dataclass(frozen=True)
class Index:
    times: Floats  # [frames + 1]
    frame_of: Ints  # [packets]: the frame that each one holds, or -1
    keys: list[Key]  # the first stands for the start of the file
    key_frames: Ints  # [keys]: the first frame that each one can give
    notes: list[str]


def stamp_of(packet: Packet, stream: Stream) -> int:
    """When it is shown or, in an AVI, which knows no better, when it is decoded."""
    by_order = packet.pts is None or stream.container.format.name == "avi"
    return (packet.dts if by_order else packet.pts) or 0


def build_index(path: Path, first_packet: int, report: Report | None) -> Index:
    """`first_packet` holds the first frame that can be decoded."""
    with closing(Stream(path)) as stream:
        survey = _Survey(stream, report)
        if _must_decode(stream):
            stream.codec.options |= {"skip_loop_filter": "all", "skip_idct": "all"}
            order = np.array([*dict.fromkeys(n for n, _ in stream.decode(survey.packets()))], int)
        else:
            shown = np.flatnonzero([_is_shown(packet, stream) for packet in survey.packets()])
            order = shown[np.argsort(np.array(survey.stamps)[shown], kind="stable")]
            order = order[np.argmax(order == first_packet) :] if len(order) else order
        if not len(order):
            raise InputError("holds no frame that can be decoded")
        cut = survey.is_cut()
        if cut and stream.codec.has_b_frames:
            # The lost packets held frames that are shown before some of those that remain.
            order = order[: max(int(order.argmax()), 1)]
        starts = np.sort(np.array(survey.stamps)[order]) * survey.tick_s
        times = _times(starts, survey.durations[order[-1]] * survey.tick_s)
    frame_of = np.full(len(survey.stamps), -1)
    frame_of[order] = np.arange(len(order))
    keys = [Key(0, None, 0), *(key for key in survey.keys if frame_of[key.number] > 0)]
    key_frames = np.maximum.accumulate([0, *(frame_of[key.number] for key in keys[1:])])
    note = f"The file is cut short: it holds {counted(len(starts), 'frame')}, {times[-1]:.1f} s"
    return Index(times, frame_of, keys, key_frames, [note] if cut else [])


def _must_decode(stream: Stream) -> bool:
    """In an AVI, only decoding tells the frames' order, and which packets are mere padding."""
    doubtful = stream.codec.has_b_frames or stream.codec.name == "mpeg4"
    return doubtful and stream.container.format.name == "avi"


def _is_shown(packet: Packet, stream: Stream) -> bool:
    hidden = stream.codec.name == "vp8" and not memoryview(packet)[0] & 0x10  # show_frame
    return not (hidden or packet.is_discard)


class _Survey:
    """One pass over a file's packets."""

    def __init__(self, stream: Stream, report: Report | None) -> None:
        self._stream, self._report = stream, report
        self.tick_s = float(stream.track.time_base or 1)
        self.stamps, self.durations = array("q"), array("q")
        self.keys: list[Key] = []
        self._broken = True
        self._reached_s = 0.0  # in any stream: sound may outlast the picture

    def packets(self) -> Iterator[Packet]:
        container, track = self._stream.container, self._stream.track
        with suppress(av.FFmpegError):
            torn = None  # A broken packet is held back until it proves not to be the last.
            for packet in filter(lambda packet: packet.size, container.demux()):
                end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                self._reached_s = max(self._reached_s, end * float(packet.time_base or 0))
                if packet.stream_index == track.index:
                    if torn is not None:
                        yield self._noted(torn)
                    torn = packet if packet.is_corrupt else None
                    if torn is None:
                        yield self._noted(packet)
            self._broken = torn is not None

    def _noted(self, packet: Packet) -> Packet:
        number, stamp = len(self.stamps), stamp_of(packet, self._stream)
        if packet.is_keyframe:
            self.keys.append(Key(number, packet.pos, stamp))
        self.stamps.append(stamp)
        self.durations.append(packet.duration or 0)
        if number % 256 == 0:
            check_limits(frames=number)
            if self._report:
                self._report((packet.pos or 0) / (self._stream.container.size or 1))
        return packet

    def is_cut(self) -> bool:
        container, track = self._stream.container, self._stream.track
        if container.format.name == "avi":  # FFmpeg scales its duration by the bytes that are lost.
            return self._broken or (track.duration or 0) < track.frames
        stated_s = (container.duration or 0) / av.time_base
        frame_s = np.ptp(self.stamps) * self.tick_s / len(self.stamps)
        return self._broken or bool(stated_s - self._reached_s > max(0.25, 3 * frame_s))


def _times(starts: Floats, last_duration_s: float) -> Floats:
    """From 0, and rising even where timestamps repeat."""
    typical_s = float(np.median(np.diff(starts))) if len(starts) > 1 else 0
    # In a stream with B-frames, or an AVI with padding, a packet's own duration can be a mere tick.
    last_s = max(last_duration_s, typical_s) or 0.04
    times = np.append(starts, starts[-1] + last_s) - starts[0]
    nudges = np.arange(len(times)) * 1e-5
    least = np.maximum.accumulate(times - nudges) + nudges
    return np.where(least > times + 1e-7, least, times)
