"""A take on the built-in body or a character, as a film to pass around."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from locate_core.errors import InputError
from locate_core.files import replacing
from locate_core.motion.export.options import ExportOptions
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import Figure
from locate_core.motion.posing.render import USUAL_YAW_DEG, Picture, Shot

MIN_SIDE, MAX_SIDE = 16, 2160
MAX_GIF_PIXELS = 500_000_000  # they are all held in memory; over two minutes at the usual size
_MAX_GIF_FPS = 50  # players slow down anything faster
_USUAL_FPS = {
    ".mp4": (60, 30),
    ".gif": (30, 25),
}  # a take faster than the first plays at the second


def with_rate(options: ExportOptions, own_fps: float, suffix: str) -> ExportOptions:
    fastest, usual = _USUAL_FPS.get(suffix, (own_fps, own_fps))
    return replace(options, fps=usual) if options.fps is None and own_fps > fastest else options


def write_mp4(path: Path, motion: Motion, figure: Figure | None, options: ExportOptions) -> None:
    from locate_core.video import writer  # PyAV is slow to load, and few exports need it

    pictures = _pictures(motion, figure, options.size or (640, 480))
    writer.write_mp4(path, pictures, np.arange(motion.frames + 1) / motion.fps)


def write_gif(path: Path, motion: Motion, figure: Figure | None, options: ExportOptions) -> None:
    from PIL import Image

    size = options.size or (400, 300)
    if motion.fps > _MAX_GIF_FPS:
        raise InputError(
            f"a GIF plays at {_MAX_GIF_FPS} frames a second at most, not {motion.fps:g}"
        )
    if motion.frames * size[0] * size[1] > MAX_GIF_PIXELS:
        raise InputError(
            f"{motion.duration_s:.0f} s is too long for a GIF; choose a stretch, or .mp4"
        )
    images = map(Image.fromarray, _pictures(motion, figure, size))
    first = next(images).quantize(255)  # one palette for all, so nothing flickers
    rest = (image.quantize(palette=first, dither=Image.Dither.NONE) for image in images)
    # A GIF counts in hundredths of a second. Rounding each frame's start keeps it to the clock.
    starts_ms = 10 * np.round(np.arange(motion.frames + 1) * 100 / motion.fps).astype(int)
    with replacing(path) as file:
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=np.diff(starts_ms).tolist(),
            loop=0,
            optimize=False,
        )


def _pictures(motion: Motion, figure: Figure | None, size: tuple[int, int]) -> Iterator[Picture]:
    if not MIN_SIDE <= min(size) <= max(size) <= MAX_SIDE:
        raise InputError(
            f"a picture's sides must be {MIN_SIDE} to {MAX_SIDE} pixels, not {size[0]}x{size[1]}"
        )
    return map(Shot(motion, size, USUAL_YAW_DEG, figure=figure).picture, range(motion.frames))
