"""A folder of numbered images, as a video."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from locate_core.errors import InputError, MissingRateError, blame
from locate_core.text import counted
from locate_core.video.paths import numbered_images
from locate_core.video.video import Picture, Video, check_limits

MIN_FPS, MAX_FPS = 0.01, 10_000.0


class ImageFolder(Video):
    def __init__(self, path: Path, fps: float | None) -> None:
        numbers, names = _series(path)
        if fps is None:
            raise MissingRateError(MissingRateError.CAUSE)
        if not MIN_FPS <= fps <= MAX_FPS:
            raise InputError(f"the frame rate must be {MIN_FPS:g} to {MAX_FPS:g}, not {fps:g}")
        height, width, _ = _load(path / names[0]).shape
        gaps = int((np.diff(numbers) > 1).sum())
        notes = [f"Its numbering has {counted(gaps, 'gap')}, which take no time"] if gaps else []
        times = np.arange(len(names) + 1) / fps
        super().__init__(path.resolve().name, width, height, times, names, path=path, notes=notes)

    def _read(self, index: int, stale: Callable[[], bool]) -> Picture:
        file = self.path / self.image_names[index]
        picture = _load(file)
        if picture.shape[:2] != (self.height, self.width):
            raise InputError(f"is not {self.width}×{self.height}, as the first image is", file)
        return picture

    def pictures_at(self, indices: Iterable[int]) -> Iterator[Picture]:
        return map(self.frame, indices)

    def close(self) -> None:
        """Nothing is held open."""


def first_picture(folder: Path) -> Picture:
    return _load(folder / _series(folder)[1][0])


def _series(folder: Path) -> tuple[list[int], list[str]]:
    images = numbered_images(folder)
    if not images:
        raise InputError("holds no numbered images")
    check_limits(frames=len(images))
    return [number for number, _ in images], [name for _, name in images]


def _load(file: Path) -> Picture:
    with blame(file):
        try:
            with Image.open(file, formats=("PNG", "JPEG", "BMP", "TIFF", "WEBP")) as stored:
                check_limits(*stored.size)
                image = ImageOps.exif_transpose(stored)
        except (Image.UnidentifiedImageError, SyntaxError, ValueError) as error:
            raise InputError("is not an image, or is damaged") from error
        except Image.DecompressionBombError as error:
            raise InputError("is larger than the limit of 8192×8192") from error
    if image.mode.startswith("I;16"):  # Pillow would clip it to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert("RGB"))
