"""Following a corrected box forward. It needs no weights, and no torch."""

from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.labels.boxes import Box, area, as_box, centre, iou, size
from locate_core.labels.tracks import Track
from locate_core.video import Picture, Video

_SAME_IOU = 0.4  # A proposal that overlaps the box so much is taken to be of the same actor.
_PULL = 0.3  # of the way to the proposal, each frame
_ACTOR_PIXELS = 80  # The tracker sees the actor at this size at most,
_LEAST_PIXELS = 8  # and needs this on each side.


def retrack(
    video: Video, track: Track, frame: int, proposed: Mapping[int, Sequence[Box]] | None = None
) -> Iterator[tuple[int, Box]]:
    """Frames and boxes from `frame` on, for `Track.retracked`. Stop taking them at any time.

    It ends at a person's next keyframe, or when the actor is lost or leaves. `proposed` holds each
    frame's boxes from a run of the model, if there was one; they keep it from drifting.
    """
    first, proposed = track.box_at(frame), proposed or {}
    if first is None:
        raise InputError("there is no box on this frame to follow; draw one first")
    limits = np.array([video.width, video.height] * 2)
    box = np.clip(np.array(first, float), 0, limits)
    pictures = video.pictures(frame, min(track.next_manual(frame), video.frames))
    tracker = _Tracker(next(pictures), box)
    # The correction is kept, as margins around the proposal, or the proposals would undo it.
    near = _nearest(box, proposed.get(frame, ()))
    margins = 0 if near is None else (box - near) / np.tile(size(near), 2)
    yield frame, first
    for index, picture in enumerate(pictures, frame + 1):
        moved = tracker.moved(picture, box)
        if moved is None:
            return
        box, near = moved, _nearest(moved, proposed.get(index, ()))
        if near is not None:
            box = box + _PULL * (near + margins * np.tile(size(near), 2) - box)
        shown = box.clip(0, limits)
        if area(shown) < 0.25 * area(box):
            return
        yield index, as_box(shown)


def _nearest(box: Floats, offered: Sequence[Box]) -> Floats | None:
    boxes = np.reshape(offered, (-1, 4))
    overlaps = iou(boxes, box)
    return boxes[overlaps.argmax()] if overlaps.max(initial=0) >= _SAME_IOU else None


class _Tracker:
    """OpenCV's CSRT, a correlation filter that learns the actor's looks as it goes."""

    def __init__(self, picture: Picture, box: Floats) -> None:
        if size(box).min() < _LEAST_PIXELS:
            raise InputError(f"a box must be {_LEAST_PIXELS} pixels wide and high to be followed")
        wanted = _ACTOR_PIXELS / float(area(box)) ** 0.5
        self._scale = min(max(wanted, _LEAST_PIXELS / float(size(box).min())), 1)
        self._last = np.floor(box * self._scale)
        self._filter = cv2.TrackerCSRT.create()
        self._filter.init(
            self._view(picture), np.r_[self._last[:2], size(self._last)].astype(int).tolist()
        )

    def moved(self, picture: Picture, box: Floats) -> Floats | None:
        """The box, shifted and scaled as the actor has been since the last picture."""
        found, (left, top, width, height) = self._filter.update(self._view(picture))
        if not (found and width and height):
            return None
        then, now = self._last, np.array([left, top, left + width, top + height], float)
        self._last = now
        middle = centre(box) + (centre(now) - centre(then)) / self._scale
        half = size(box) * size(now) / size(then) / 2
        return np.concatenate([middle - half, middle + half])

    def _view(self, picture: Picture) -> Picture:
        small = cv2.resize(
            picture, None, fx=self._scale, fy=self._scale, interpolation=cv2.INTER_AREA
        )
        return np.ascontiguousarray(small[..., ::-1], np.uint8)
