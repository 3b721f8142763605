"""A video file: seek to a keyframe, then decode forward to the frame that is wanted."""

from collections import OrderedDict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from threading import Lock

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from locate_core.errors import InputError, blame
from locate_core.video.index import Index, build_index, stamp_of
from locate_core.video.stream import Display, Packet, Stream, first_frame
from locate_core.video.video import Picture, Report, Video

CACHE_BYTES = 400 * 2**20  # 130 frames of 1080p, kept as decoded
_NEAR = 8  # frames that take less time to decode than a seek does


class Movie(Video):
    def __init__(self, path: Path, report: Report | None = None) -> None:
        number, frame = first_frame(path)
        index, display = build_index(path, number, report), Display.of(frame)
        super().__init__(path.name, *display.size, index.times, path=path, notes=index.notes)
        self._index, self._display = index, display
        self._capacity = min(max(CACHE_BYTES // sum(p.buffer_size for p in frame.planes), 2), 600)
        self._cache: OrderedDict[int, av.VideoFrame] = OrderedDict()
        self._reader = _Reader(path, index)
        self._scaler = VideoReformatter()
        self._lock = Lock()

    def _read(self, index: int, stale: Callable[[], bool]) -> Picture | None:
        with self._lock, blame(self.path):
            if index not in self._cache:
                # The frames passed on the way are kept, so that stepping back costs nothing.
                for passed, frame in self._reader.towards(index):
                    self._cache[passed] = frame
                    self._cache.move_to_end(passed)
                    if len(self._cache) > self._capacity:
                        self._cache.popitem(last=False)
                    if passed < index and stale():
                        return None
            return self._display.picture(self._cache[index], self._scaler)

    def pictures_at(self, indices: Iterable[int]) -> Iterator[Picture]:
        scaler = VideoReformatter()
        with blame(self.path), closing(_Reader(self.path, self._index)) as reader:
            for index in indices:
                for passed, frame in reader.towards(index):
                    if passed == index:
                        yield self._display.picture(frame, scaler)

    def close(self) -> None:
        with self._lock:
            self._reader.close()
            self._cache.clear()


class _Reader:
    """A decoder, and its place in the file."""

    def __init__(self, path: Path, index: Index) -> None:
        self._path, self._index = path, index
        self._stream: Stream | None = None
        self._run: Generator[tuple[int, av.VideoFrame], None, None] | None = None
        self._next = 0

    def towards(self, wanted: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Numbered frames, of which the last is the one wanted."""
        key = int(np.searchsorted(self._index.key_frames, wanted, "right")) - 1
        if not self._run or not self._index.key_frames[key] - _NEAR <= self._next <= wanted:
            self._run = self._frames(key, wanted)
        for index, frame in self._run:
            self._next = index + 1
            yield index, frame
            if index == wanted:
                return
        self._run = None
        raise InputError("has changed since it was opened")

    def _frames(self, key: int, wanted: int) -> Generator[tuple[int, av.VideoFrame], None, None]:
        """Every frame from `wanted` or sooner. One that is damaged repeats the one before."""
        # Some keyframes only begin a gradual refresh, and give no picture until it is done.
        for start in range(key, -1, -1):
            decoded = self._decoded(start)
            index, held = next(decoded, (wanted + 1, None))
            if held is not None and index <= wanted:
                break
        else:
            return
        for following, frame in chain(decoded, [(len(self._index.times) - 1, held)]):
            if following > index:
                yield from ((repeat, held) for repeat in range(index, following))
                index, held = following, frame

    def _decoded(self, key: int) -> Iterator[tuple[int, av.VideoFrame]]:
        index = self._index
        stream, packets = self._seek(key)
        first = index.keys[key].number
        for number, frame in stream.decode(islice(packets, len(index.frame_of) - first), first):
            if index.frame_of[number] >= index.key_frames[key]:
                yield int(index.frame_of[number]), frame

    def _seek(self, key: int) -> tuple[Stream, Iterator[Packet]]:
        """The packets from that key on. A seek may land anywhere, so where it did is checked."""
        keys = self._index.keys
        stream = self._stream or self._open()
        nearby = {(k.position, k.stamp): k.number for k in keys[max(key - 8, 1) : key + 1]}
        for aim in range(key, max(key - 3, 0), -1):
            with suppress(av.FFmpegError, KeyError, StopIteration):
                stream.container.seek(keys[aim].stamp, stream=stream.track)
                packets = stream.packets()
                landed = next(packets)
                early = keys[key].number - nearby[landed.pos, stamp_of(landed, stream)]
                return stream, islice(chain([landed], packets), early, None)
        stream = self._open()
        return stream, islice(stream.packets(), keys[key].number, None)

    def _open(self) -> Stream:
        if self._stream:
            self._stream.close()
        self._stream = None
        self._stream = Stream(self._path)
        self._stream.codec.thread_type = "AUTO"
        return self._stream

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = self._run = None
