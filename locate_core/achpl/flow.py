"""How points moved between two pictures, and so how the camera and any box did."""

from dataclasses import dataclass

import cv2
import numpy as np

from locate_core.arrays import Bools, Floats
from locate_core.video import Picture

_STILL = np.eye(2, 3)
_FEW = 12  # points


@dataclass(frozen=True)
class Flow:
    """Places are shares of the picture's width and height."""

    start: Floats  # [points, 2]
    end: Floats

    @staticmethod
    def between(before: Picture, after: Picture) -> "Flow":
        first, second = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (before, after))
        start = cv2.goodFeaturesToTrack(first, 400, 0.005, 7)
        if start is None:
            return Flow(np.zeros((0, 2)), np.zeros((0, 2)))
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            first, second, start, start.copy(), winSize=(13, 13)
        )
        back, _, _ = cv2.calcOpticalFlowPyrLK(second, first, end, end.copy(), winSize=(13, 13))
        sure = (found[:, 0] > 0) & (np.linalg.norm(back - start, axis=-1)[:, 0] < 1.5)
        return Flow(start[sure, 0] / first.shape[::-1], end[sure, 0] / first.shape[::-1])

    def camera(self, size: tuple[int, int], people: Floats) -> Floats:
        """The [2, 3] map of the background's pixels, in pictures of that width and height."""
        behind = ~self._inside(people).any(0)
        if behind.sum() < _FEW:
            return _STILL
        start, end = self.start[behind] * size, self.end[behind] * size
        matrix, agreed = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=1)
        return _STILL if matrix is None or agreed.sum() < _FEW // 2 else np.asarray(matrix, float)

    def carried(self, boxes: Floats) -> Floats:
        """Each box moves as the points in it do or, with none in it, as the whole picture does."""
        if not len(self.start):
            return boxes
        moves = self.end - self.start
        shifts = [
            np.median(moves[held] if held.any() else moves, 0) for held in self._inside(boxes)
        ]
        return boxes + np.tile(np.reshape(shifts, (-1, 2)), 2)

    def _inside(self, boxes: Floats) -> Bools:
        """[boxes, points]"""
        between = (self.start >= boxes[:, None, :2]) & (self.start <= boxes[:, None, 2:])
        return np.asarray(between.all(-1))


def stabilised(before: Picture, after: Picture, camera: Floats) -> Picture:
    """`before`, as the later camera would have seen it. What has come into view is no surprise."""
    size = after.shape[1::-1]
    moved = cv2.warpAffine(before, camera, size, after.copy(), borderMode=cv2.BORDER_TRANSPARENT)
    return np.asarray(moved, np.uint8)
