"""The filmstrip above the lanes, and the waveform below them."""

import math
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from app.jobs.threads import ThreadRunner
from app.panels.timeline.layout import TOP_BAND
from app.panels.timeline.view import TimelineView
from app.panels.video.frames import as_image
from app.state.playback import Playback
from app.state.recordings import Recordings
from app.widgets.theme import ACCENT, DEEP, MUTED
from locate_core.video import Video
from locate_core.video.sound import PEAK_RATE, Sound

_SETTLE_MS = 150
_KEPT_TILES = 600
_WAVE_COLOUR = "#5fb39a"


class Filmstrip(pg.GraphicsObject):
    """It lies behind the motion's energy, and is dimmed where there is that."""

    def __init__(self, view: TimelineView, recordings: Recordings) -> None:
        super().__init__()
        self._view, self._recordings, self._thread = view, recordings, ThreadRunner(view)
        self._video: Video | None = None
        self.tiles: dict[int, QImage] = {}  # by frame
        self._due = QTimer(view, singleShot=True, interval=_SETTLE_MS)
        self._due.timeout.connect(self._fetch)
        self.setZValue(-1)
        view.addItem(self, ignoreBounds=True)
        view.box.sigXRangeChanged.connect(lambda *_: self._due.start())
        recordings.changed.connect(self._switch)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e6, TOP_BAND)

    def _switch(self) -> None:
        video = film[0] if (film := self._recordings.film) else None
        if video is not self._video:
            self._thread.discard()
            self._video, self.tiles = video, {}
        self._due.start()
        self.update()

    def _places(self) -> list[tuple[float, float, int]]:
        """The start, end and frame of each tile in view. Zooming a little keeps the same frames."""
        if not (film := self._recordings.film):
            return []
        video, offset_s = film
        tile_s = TOP_BAND * max(video.width / video.height, 1) * self._view.pixel_s
        step_s = 2 ** (math.floor(2 * math.log2(tile_s)) / 2)
        start_s, end_s = np.clip(np.subtract(self._view.visible_s, offset_s), 0, video.duration_s)
        return [
            (
                offset_s + n * step_s,
                offset_s + min((n + 1) * step_s, video.duration_s),
                video.frame_at((n + 0.5) * step_s),
            )
            for n in range(math.floor(start_s / step_s), math.ceil(end_s / step_s))
        ]

    def _fetch(self) -> None:
        """One at a time, so that a changed view is not kept waiting."""
        wanted = [frame for _, _, frame in self._places() if frame not in self.tiles]
        if self._video and wanted and not self._thread.busy:
            frames = sorted(set(wanted))[:4]
            self._thread.run(partial(_tiles, self._video, frames), self._keep)

    def _keep(self, tiles: dict[int, QImage]) -> None:
        self.tiles = dict(list((self.tiles | tiles).items())[-_KEPT_TILES:])
        self.update()
        self._fetch()

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setOpacity(1 if self._video is self._view.video else 0.55)
        for start_s, end_s, frame in self._places():
            if tile := self.tiles.get(frame):
                box = to_pixels.mapRect(QRectF(start_s, 1, end_s - start_s, TOP_BAND - 2))
                part = QRectF(
                    0,
                    0,
                    min(box.width() * tile.height() / box.height(), tile.width()),
                    tile.height(),
                )
                part.moveCenter(QRectF(tile.rect()).center())
                painter.drawImage(box.adjusted(0, 0, -1, 0), tile, part)


def _tiles(video: Video, frames: list[int]) -> dict[int, QImage]:
    smooth = Qt.TransformationMode.SmoothTransformation
    pictures = zip(frames, video.pictures_at(frames), strict=True)
    return {
        frame: as_image(picture).scaledToHeight(2 * TOP_BAND, smooth) for frame, picture in pictures
    }


class Waveform(QWidget):
    def __init__(self, view: TimelineView, playback: Playback, recordings: Recordings) -> None:
        super().__init__()
        self._view, self._playback, self._recordings = view, playback, recordings
        self._picture, self._drawn_for = QPixmap(), object()
        self.setFixedHeight(30)
        view.box.sigXRangeChanged.connect(lambda *_: self.update())
        view.box.sigResized.connect(lambda *_: self.update())
        playback.moved.connect(self.update)
        recordings.changed.connect(self._switch)
        self.hide()

    def _switch(self) -> None:
        self.setVisible(bool(self._recordings.sound))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        view, sound = self._view, self._recordings.sound
        state = (sound, view.visible_s, view.pixel_s, view.gutter_px, self.size())
        if sound and state != self._drawn_for:
            self._drawn_for, self._picture = state, self._draw(*sound)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            x = view.gutter_px + (self._playback.time_s - view.visible_s[0]) / view.pixel_s
            if x >= view.gutter_px:
                painter.fillRect(QRectF(x - 1, 0, 2, self.height()), QColor(ACCENT))

    def _draw(self, sound: Sound, offset_s: float) -> QPixmap:
        view, middle, ratio = self._view, self.height() / 2, self.devicePixelRatioF()
        edges_s = view.visible_s[0] - offset_s + np.arange(int(view.box.width()) + 1) * view.pixel_s
        edges = np.floor(edges_s * PEAK_RATE).astype(int)
        inside = np.flatnonzero((edges[1:] >= 0) & (edges[:-1] < len(sound.peaks)))
        picture = QPixmap(self.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(DEEP))
        with QPainter(picture) as painter:
            painter.setPen(QColor(MUTED))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(0, 0, view.gutter_px - 8, self.height()), right, "Sound")
            if len(inside):
                peaks = np.maximum.reduceat(sound.peaks[: edges[-1] + 1], edges[inside].clip(0))
                heights = peaks / max(sound.peaks.max(), 0.05) * (middle - 2) + 0.5
                places = zip((inside + view.gutter_px).tolist(), heights.tolist(), strict=True)
                painter.setPen(QColor(_WAVE_COLOUR))
                painter.drawLines([QLineF(x, middle - h, x, middle + h) for x, h in places])
        return picture

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        view = self._view
        across_s = max(event.position().x() - view.gutter_px, 0) * view.pixel_s
        self._playback.seek_time(view.visible_s[0] + across_s)
