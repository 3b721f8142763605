"""A copy of a video, with boxes and captions drawn on it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from locate_core.files import refuse_inputs
from locate_core.labels.span import Span
from locate_core.labels.track_formats.records import actions_at
from locate_core.labels.tracks import Track
from locate_core.labels.vocabulary import colour_for
from locate_core.video.video import Picture, Report, Video
from locate_core.video.writer import write_mp4


def export_overlay(
    path: Path,
    video: Video,
    tracks: Sequence[Track],
    scene: Sequence[Span] = (),
    colours: Mapping[str, str] | None = None,
    report: Report | None = None,
) -> None:
    """`scene` holds the whole picture's actions, and `colours` each action's "#rrggbb".

    The copy has no sound. `report` may raise to cancel, and then no file is left.
    """
    refuse_inputs(path, [video.path])
    painter = _Painter(video, colours or {})

    def pictures() -> Iterator[Picture]:
        for frame, picture in enumerate(video):
            if report:
                report(frame / video.frames)
            yield painter.painted(picture, frame, tracks, scene)

    write_mp4(path, pictures(), video.times)


class _Painter:
    def __init__(self, video: Video, colours: Mapping[str, str]) -> None:
        from matplotlib.font_manager import findfont

        self._video, self._colours = video, colours
        self._line = max(2, round(min(video.width, video.height) / 270))
        # Pillow's own font has no letters beyond the Latin ones.
        self._font = ImageFont.truetype(findfont("DejaVu Sans"), 6 * self._line)

    def painted(
        self, picture: Picture, frame: int, tracks: Sequence[Track], scene: Sequence[Span]
    ) -> Picture:
        image = Image.fromarray(picture)
        draw = ImageDraw.Draw(image)
        for number, track in enumerate(tracks):
            if box := track.box_at(frame):
                doing = actions_at(track.actions, self._video, frame)
                colour = self._colour(doing, colour_for(number))
                draw.rectangle(box, outline=colour, width=self._line)
                self._caption(
                    draw, box[0], box[1], f"{number + 1} {', '.join(doing)}".strip(), colour
                )
        if doing := actions_at(scene, self._video, frame):
            self._caption(draw, 0, image.height, ", ".join(doing), self._colour(doing, "white"))
        return np.asarray(image)

    def _colour(self, doing: Sequence[str], otherwise: str) -> str:
        return self._colours.get(doing[0], otherwise) if doing else otherwise

    def _caption(
        self, draw: ImageDraw.ImageDraw, left: float, bottom: float, text: str, colour: str
    ) -> None:
        """A tag that stands on a point, as far as the picture's edges let it."""
        text = " ".join(text.split())
        width, height = self._font.getlength(text) + 2 * self._line, 8 * self._line
        left, top = max(min(left, self._video.width - width), 0), max(bottom - height, 0)
        draw.rectangle((left, top, left + width, top + height), fill=colour)
        draw.text((left + self._line, top + height / 2), text, "black", self._font, "lm")
