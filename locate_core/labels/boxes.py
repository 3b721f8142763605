"""Boxes: x1, y1, x2, y2, in pixels of the picture as displayed."""

from typing import TypeAlias

import numpy as np

from locate_core.arrays import Floats

Box: TypeAlias = tuple[float, float, float, float]


def as_box(values: Floats) -> Box:
    x1, y1, x2, y2 = values.tolist()
    return x1, y1, x2, y2


def area(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def centre(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def size(boxes: Floats) -> Floats:
    return boxes[..., 2:] - boxes[..., :2]


def intersection(a: Floats, b: Floats) -> Floats:
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.maximum(sides, 0).prod(-1)


def iou(a: Floats, b: Floats) -> Floats:
    """Of [..., 4] boxes, with broadcasting."""
    shared = intersection(a, b)
    return shared / np.maximum(area(a) + area(b) - shared, 1e-9)
