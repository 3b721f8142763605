"""A camera that orbits a point."""

import math
from dataclasses import dataclass, field

import numpy as np

from locate_core.arrays import Floats
from locate_core.geometry import unit

FIELD_OF_VIEW = math.radians(32)
NEAR_M = 0.1
_DISTANCE_M = 4.3
# Yaw from the way that the body faces, and pitch, in degrees.
VIEWS = {"home": (35, 12), "front": (0, 2), "side": (90, 2), "top": (180, 89.9)}


@dataclass
class Camera:
    yaw: float = 0.0
    pitch: float = 0.0
    distance_m: float = _DISTANCE_M
    subject: Floats = field(default_factory=lambda: np.zeros(3))
    shift: Floats = field(default_factory=lambda: np.zeros(3))  # what panning has added

    def look(self, view: str, heading: float) -> None:
        yaw, self.pitch = map(math.radians, VIEWS[view])
        self.yaw, self.distance_m, self.shift = heading + yaw, _DISTANCE_M, np.zeros(3)

    def orbit(self, right: float, down: float) -> None:
        """Drags are given as shares of the picture's height."""
        self.yaw -= 4 * right
        self.pitch = min(max(self.pitch + 3 * down, -0.15), math.radians(89.9))

    def pan(self, right: float, down: float) -> None:
        height_m = 2 * self.distance_m * math.tan(FIELD_OF_VIEW / 2)
        self.shift = self.shift + self.pose()[:3, :2] @ [-right * height_m, down * height_m]

    def zoom(self, notches: float) -> None:
        self.distance_m = min(max(self.distance_m * 0.88**notches, 0.6), 60)

    def pose(self) -> Floats:
        """[4, 4], camera to world. It looks down its own -Z."""
        flat = math.cos(self.pitch)
        back = np.array(
            [flat * math.sin(self.yaw), math.sin(self.pitch), flat * math.cos(self.yaw)]
        )
        right = unit(np.array([back[2], 0, -back[0]]))
        pose = np.eye(4)
        pose[:3] = np.c_[
            right, np.cross(back, right), back, self.subject + self.shift + self.distance_m * back
        ]
        return pose

    def project(self, points: Floats, width: float, height: float) -> Floats:
        """[..., 2] in pixels. NaN for a point behind the camera."""
        pose = self.pose()
        seen = (points - pose[:3, 3]) @ pose[:3, :3]
        depth = np.where(seen[..., 2:] < -NEAR_M, -seen[..., 2:], np.nan)
        return seen[..., :2] / depth * [1, -1] * height / 2 / math.tan(FIELD_OF_VIEW / 2) + [
            width / 2,
            height / 2,
        ]
