"""Pictures of a take on the built-in body or a character, with no Qt and no GL."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from locate_core.arrays import Floats
from locate_core.body.body import coarse_faces
from locate_core.body.raster import rasterise
from locate_core.body.skeleton import PARENTS
from locate_core.body.skeleton import Joint as J
from locate_core.motion.edits import sampled
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import Figure, figure_for
from locate_core.motion.resample import interpolate

Picture: TypeAlias = NDArray[np.uint8]  # [height, width, 3], RGB

USUAL_YAW_DEG = 32.0
_PITCH, _DISTANCE = np.radians(11), 2.6  # the distance is in heights of what is shown
_AIM = 0.46  # how far up it the camera looks
_COARSE_HEIGHT = 320  # up to here the simplified mesh looks the same
_TILE_M = 0.5
_MAX_LAG_M = 0.2  # the body stays in view even across a cut
_SKY, _FLOOR = np.array([[24, 27, 33], [60, 66, 79]], np.float32)
_KEY, _FILL = np.array([[-0.42, 0.60, 0.68], [0.80, -0.10, 0.59]], np.float32)
# From shade to light. Cool shade and warm light give the body its form with one value a pixel.
_LEVELS = np.linspace(0, 1, 256)
_SKIN = np.stack(
    [
        np.interp(_LEVELS, [0, 0.45, 1], ramp)
        for ramp in ([52, 136, 240], [60, 144, 234], [80, 162, 224])
    ],
    1,
).astype(np.float32)


def render_frames(
    motion: Motion,
    frames: Sequence[int],
    size: tuple[int, int] = (160, 120),
    yaw_deg: float = USUAL_YAW_DEG,
) -> Iterator[Picture]:
    """A picture of each of `frames`, which rise, from a camera that follows the body.

    It looks on from `yaw_deg` round from the body's front. Only those frames are posed.
    """
    shot = Shot(sampled(motion, np.array(frames, float), motion.fps), size, yaw_deg, frames)
    return map(shot.picture, range(len(frames)))


class Shot:
    """A camera set up for one take. The world is turned to suit it, so floor tiles run along rows."""

    def __init__(
        self,
        motion: Motion,
        size: tuple[int, int],
        yaw_deg: float,
        frames: Sequence[int] | None = None,
        figure: Figure | None = None,
    ) -> None:
        self._width, self._height = size
        self._joints = motion.joints
        self._figure = figure or _figure(motion, coarse=self._height <= _COARSE_HEIGHT)
        across = (
            motion.joints[:, [J.LEFT_HIP, J.LEFT_SHOULDER]]
            - motion.joints[:, [J.RIGHT_HIP, J.RIGHT_SHOULDER]]
        )
        left = across.mean((0, 1)) + 0.1 * across[0].mean(0)
        yaw = np.arctan2(-left[2], left[0]) + np.radians(yaw_deg)
        right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
        back = np.array([np.sin(yaw), 0, np.cos(yaw)])
        tilted = np.array(
            [[1, 0, 0], [0, np.cos(_PITCH), -np.sin(_PITCH)], [0, np.sin(_PITCH), np.cos(_PITCH)]]
        )
        self._level = np.array([right, [0, 1, 0], back], np.float32)
        self._view = (tilted @ self._level).astype(np.float32)

        self._floor_m = min(motion.floor_m, motion.joints[..., 1].min() + 0.02)
        tall_m = max(motion.joints[..., 1].max() + 0.2 - self._floor_m, 1.6)
        self._distance_m = _DISTANCE * tall_m
        self._focal = min(self._height, 1.1 * self._width) * _DISTANCE / 1.2
        times_s = np.array(frames or range(motion.frames)) / motion.fps
        self._targets = _steadied(motion.joints.mean(1), times_s).astype(np.float32)
        self._targets[:, 1] = self._floor_m + _AIM * tall_m
        self._aim_at_floor(_AIM * tall_m, tilted)

    def _aim_at_floor(self, target_height_m: float, tilted: Floats) -> None:
        """Where each pixel's ray meets the floor, measured from below the camera's target."""
        self._columns = np.arange(self._width, dtype=np.float32) + 0.5
        self._rows = np.arange(self._height, dtype=np.float32) + 0.5
        ups = (self._height / 2 - self._rows) / self._focal
        rays, eye = np.outer(ups, tilted[1]) - tilted[2], self._distance_m * tilted[2]
        reach = (eye[1] + target_height_m) / np.maximum(-rays[:, 1], 1e-3)
        self._ground_z = (eye[2] + reach * rays[:, 2]).astype(np.float32)[:, None]
        self._ground_x = np.outer(reach / self._focal, self._columns - self._width / 2).astype(
            np.float32
        )
        self._pixel_m = (
            (reach / self._focal).astype(np.float32)[:, None],
            np.abs(np.gradient(self._ground_z, axis=0)) + 1e-6,
        )
        self._glow = np.exp(
            -(self._ground_x**2 + self._ground_z**2) / (0.42 * self._distance_m) ** 2
        )
        tones = np.linspace(-0.5, 1.5, 256)[:, None]
        self._tones = (_SKY + tones * (_FLOOR - _SKY)).round().astype(np.uint8)

    def picture(self, frame: int) -> Picture:
        pose, target = self._figure.pose(frame), self._targets[frame]
        picture = self._tones.take(
            ((self._floor(self._joints[frame], target) + 0.5) * 127.5).astype(np.uint8), axis=0
        )
        normals = self._view @ pose.normals.T
        light = 0.1 + 0.85 * np.maximum(_KEY @ normals, 0) + 0.16 * np.maximum(_FILL @ normals, 0)
        light += 0.22 * (1 - normals[2].clip(0, 1)) ** 3
        points = np.concatenate([self._project(pose.vertices, target), light[None]])
        points[:2] *= 2  # four samples a pixel
        samples, light = rasterise(
            points, self._figure.body.faces, 2 * self._width, 2 * self._height
        )

        rows, columns = np.divmod(samples, 2 * self._width)
        pixels = rows // 2 * self._width + columns // 2
        cover = np.bincount(pixels)
        covered = np.flatnonzero(cover)
        levels = np.bincount(pixels, light)[covered] / cover[covered]
        skin, flat = _SKIN[(levels.clip(0, 1) * 255).astype(int)], picture.reshape(-1, 3)
        behind = flat[covered]
        flat[covered] = behind + (skin - behind) * (cover[covered, None] / 4)
        return picture

    def _project(self, points: Floats, target: Floats) -> Floats:
        """[3, N]: x and y in pixels, and depth."""
        x, y, z = self._view @ (points - target).T
        depth = np.maximum(self._distance_m - z, 0.1)
        zoom = self._focal / depth
        return np.array(
            [self._width / 2 + x * zoom, self._height / 2 - y * zoom, depth], np.float32
        )

    def _floor(self, joints: Floats, target: Floats) -> Floats:
        """[height, width] from 0, the sky, to about 1: a pool of light on tiles, less the shadow."""
        x_m, _, z_m = self._level @ target
        waves = [
            (np.sin((ground + shift) * (np.pi / _TILE_M)) * (2 * _TILE_M / np.pi / pixel_m)).clip(
                -1, 1
            )
            for ground, shift, pixel_m in zip(
                (self._ground_x, self._ground_z), (x_m, z_m), self._pixel_m, strict=True
            )
        ]
        # A soft spot under each joint and bone, smaller and darker the nearer it is to the floor.
        spots = np.concatenate([joints, (joints + joints[PARENTS])[1:] / 2])
        heights_m = np.maximum(spots[:, 1] - self._floor_m, 0)
        spots[:, 1] = self._floor_m
        x, y, depth = self._project(spots, target)
        radius = (0.11 + 0.22 * heights_m) * self._focal / depth
        across = np.exp(-(((self._columns - x[:, None]) / radius[:, None]) ** 2).clip(0, 30))
        down = np.exp(-(((self._rows[:, None] - y) / (0.36 * radius)) ** 2).clip(0, 30))
        shadow = (down * (0.3 / (1 + 5 * heights_m) ** 1.5)) @ across
        return self._glow * (1 + 0.1 * waves[0] * waves[1]) - 1.1 * shadow / (1 + shadow)


def _figure(motion: Motion, *, coarse: bool) -> Figure:
    figure = figure_for(motion)
    return replace(figure, body=figure.body.simplified(coarse_faces())) if coarse else figure


def _steadied(path: Floats, times_s: Floats) -> Floats:
    """The `path` [T, 3] averaged over half a second, so the camera does not bob with each step."""
    shifts_s = np.linspace(-0.25, 0.25, 7)
    places = [np.interp(times_s + shift, times_s, np.arange(len(path))) for shift in shifts_s]
    lag = np.mean([interpolate(path, each) for each in places], axis=0) - path
    return path + lag.clip(-_MAX_LAG_M, _MAX_LAG_M)
