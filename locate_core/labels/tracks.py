"""An actor's boxes through a video. Every edit returns a new track.

Between two keyframes the box moves in a straight line. It holds still after the last one, and
before a keyframe that marks the actor absent. Before the first there is none.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter

import numpy as np

from locate_core.errors import InputError
from locate_core.labels.boxes import Box, iou
from locate_core.labels.span import Span

FOREVER = 2**62  # the end of a track that no keyframe ends
_frame = attrgetter("frame")


@dataclass(frozen=True, slots=True)
class Keyframe:
    frame: int
    box: Box | None  # None: the actor is absent from here until the next keyframe
    manual: bool = True  # a person set it, so no model may move it

    def __post_init__(self) -> None:
        if self.frame < 0:
            raise InputError(f"there is no frame {self.frame}")
        if self.box:
            x1, y1, x2, y2 = self.box
            if not (-math.inf < x1 < x2 < math.inf and -math.inf < y1 < y2 < math.inf):
                raise InputError(f"{x1:g}, {y1:g}, {x2:g}, {y2:g} is not a box")

    @property
    def absent(self) -> bool:
        return self.box is None


@dataclass(frozen=True)
class Track:
    """Ranges of frames do not include their end. With no keyframes left, a track is empty."""

    keyframes: tuple[Keyframe, ...] = ()
    actions: tuple[Span, ...] = ()
    score: float = 1.0

    def __post_init__(self) -> None:
        if any(first.frame >= second.frame for first, second in pairwise(self.keyframes)):
            raise InputError("a track's keyframes must be in order, one to a frame")

    @staticmethod
    def from_boxes(
        boxes: Mapping[int, Box], score: float = 1.0, *, manual: bool = False
    ) -> "Track":
        """Present on just these frames, each of them a keyframe."""
        keys = [Keyframe(frame, box, manual) for frame, box in boxes.items()]
        keys += [Keyframe(frame + 1, None, manual) for frame in boxes if frame + 1 not in boxes]
        return Track(tuple(sorted(keys, key=_frame)), score=score)

    def box_at(self, frame: int) -> Box | None:
        """The box that the screen and every export show."""
        place = bisect_right(self.keyframes, frame, key=_frame)
        if not place:
            return None
        before = self.keyframes[place - 1]
        after = self.keyframes[min(place, len(self.keyframes) - 1)]
        if before.frame == frame or before is after or not (before.box and after.box):
            return before.box
        share = (frame - before.frame) / (after.frame - before.frame)
        x1, y1, x2, y2 = (a + (b - a) * share for a, b in zip(before.box, after.box, strict=True))
        return x1, y1, x2, y2

    def boxes(self, frames: int) -> dict[int, Box]:
        """Every box, in a video of so many frames."""
        present = (frame for start, end in self.runs(frames) for frame in range(start, end))
        return {frame: box for frame in present if (box := self.box_at(frame))}

    def runs(self, frames: int = FOREVER) -> list[tuple[int, int]]:
        """The ranges in which the actor is present, in a video of so many frames."""
        edges: list[int] = []
        for key in self.keyframes:
            if key.frame < frames and key.absent == len(edges) % 2:
                edges.append(key.frame)
        return list(zip(edges[::2], [*edges[1::2], frames], strict=False))

    def keyframe_at(self, frame: int) -> Keyframe | None:
        return next(iter(self._between(frame, frame + 1)), None)

    def next_manual(self, frame: int) -> int:
        """The first later keyframe that a person set, which is where re-tracking should stop."""
        return next((key.frame for key in self._between(frame + 1) if key.manual), FOREVER)

    def with_box(self, frame: int, box: Box) -> "Track":
        return self._with([*self.keyframes, Keyframe(frame, box)])

    def without_keyframe(self, frame: int) -> "Track":
        return self._with(key for key in self.keyframes if key.frame != frame)

    def with_absence(self, start: int, end: int | None = None) -> "Track":
        """Absent up to `end`, or else up to the next keyframe. Other frames keep their boxes."""
        if end is None:
            end = next((key.frame for key in self._between(start + 1)), FOREVER)
        return self._spliced([Keyframe(start, None)], start, end)

    def split(self, frame: int, time_s: float) -> tuple["Track", "Track"]:
        """The part before `frame`, which starts at `time_s`, and the rest."""
        return self.swapped(Track(score=self.score), frame, time_s)

    def swapped(self, other: "Track", frame: int, time_s: float) -> tuple["Track", "Track"]:
        """Both tracks, having traded boxes and actions from `frame`, which starts at `time_s`."""

        def joined(head: Track, tail: Track) -> Track:
            early = [
                replace(s, end_s=min(s.end_s, time_s)) for s in head.actions if s.start_s < time_s
            ]
            late = [
                replace(s, start_s=max(s.start_s, time_s)) for s in tail.actions if s.end_s > time_s
            ]
            track = head._spliced(tail._part(frame, FOREVER), frame, FOREVER)
            return replace(track, actions=join_actions(early + late))

        return joined(self, other), joined(other, self)

    def merged(self, other: "Track") -> "Track":
        """One actor. Where both have a box this one's is kept, unless it is merely holding still."""
        track = other
        for start, end in self.runs():
            if end == FOREVER:
                last = self.keyframes[-1].frame
                if any(key.box for key in other._between(last + 1)):
                    end = next(
                        max(first, last + 1) for first, stop in other.runs() if stop > last + 1
                    )
            track = track._spliced(self._part(start, end), start, end)
        actions = join_actions(self.actions + other.actions)
        return Track(track.keyframes, actions, max(self.score, other.score))

    def thinned(self, min_iou: float = 0.85) -> "Track":
        """With few keyframes, yet each box overlapping the old one so much. A person's all stay."""
        kept = [key for key in self.keyframes if key.absent]
        for start, end in self.runs():
            keys = self._between(start, end)
            fixed = [0, *(place for place, key in enumerate(keys) if key.manual), len(keys) - 1]
            kept += [keys[place] for place in _corners(keys, fixed, min_iou)]
        return self._with(kept)

    def retracked(self, boxes: Mapping[int, Box], min_iou: float = 0.85) -> "Track":
        """Following a tracker's boxes, thinned. What a person set stays, absences included."""
        if not boxes:
            return self
        start, end = min(boxes), max(boxes) + 1
        keys = {frame: Keyframe(frame, box, manual=False) for frame, box in boxes.items()}
        for key, stop in zip(self.keyframes, [*map(_frame, self.keyframes[1:]), end], strict=False):
            if key.manual:
                covered = range(
                    max(key.frame, start), min(stop if key.absent else key.frame + 1, end)
                )
                keys |= {frame: Keyframe(frame, key.box, frame == key.frame) for frame in covered}
        run = sorted(keys.values(), key=_frame)
        run = [run[0], *Track()._with(run).thinned(min_iou).keyframes]
        # A box that was only holding still now holds where the tracker left it.
        held = self.box_at(end) and not any(key.box for key in self._between(end))
        after = self._between(end) if held and run[-1].box else self._part(end, FOREVER)
        return self._with([*self._part(0, start), *run, *after])

    def _between(self, start: int, end: int = FOREVER) -> tuple[Keyframe, ...]:
        keys = self.keyframes
        return keys[bisect_left(keys, start, key=_frame) : bisect_left(keys, end, key=_frame)]

    def _part(self, start: int, end: int) -> list[Keyframe]:
        """Keyframes that give this range's boxes, whatever is put before and after them."""
        if start >= end:
            return []
        ends = [start] if end == FOREVER else [start, end - 1]
        pins = [self.keyframe_at(at) or Keyframe(at, self.box_at(at), manual=False) for at in ends]
        return [pins[0], *self._between(start, end), *pins[1:]]

    def _spliced(self, keys: Sequence[Keyframe], start: int, end: int) -> "Track":
        return self._with([*self._part(0, start), *keys, *self._part(end, FOREVER)])

    def _with(self, keys: Iterable[Keyframe]) -> "Track":
        """The later of two on one frame wins, and absences that say nothing are dropped."""
        kept: list[Keyframe] = []
        for key in sorted({key.frame: key for key in keys}.values(), key=_frame):
            if key.box or (kept and kept[-1].box):
                kept.append(key)
        return replace(self, keyframes=tuple(kept))


def join_actions(spans: Iterable[Span]) -> tuple[Span, ...]:
    """In order of time, with those of one label that touch or overlap made one."""
    joined: list[Span] = []
    for span in sorted(spans, key=attrgetter("label", "start_s")):
        if joined and joined[-1].label == span.label and span.start_s <= joined[-1].end_s:
            joined[-1] = replace(joined[-1], end_s=max(joined[-1].end_s, span.end_s))
        else:
            joined.append(span)
    return tuple(sorted(joined, key=attrgetter("start_s", "label")))


def _corners(keys: Sequence[Keyframe], fixed: list[int], min_iou: float) -> set[int]:
    """Douglas and Peucker's method: keep the box that a straight line fits worst, and repeat."""
    frames, boxes = np.array([key.frame for key in keys]), np.array([key.box for key in keys])
    kept, pending = set(fixed), list(pairwise(fixed))
    while pending:
        first, last = pending.pop()
        if last - first < 2:
            continue
        shares = (frames[first + 1 : last, None] - frames[first]) / (frames[last] - frames[first])
        fits = iou(boxes[first] + (boxes[last] - boxes[first]) * shares, boxes[first + 1 : last])
        if fits.min() < min_iou:
            worst = first + 1 + int(fits.argmin())
            kept.add(worst)
            pending += [(first, worst), (worst, last)]
    return kept
