"""The picture, with the boxes of the frame that it shows."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from app.jobs.video_tasks import FrameDetections
from app.panels.timeline.painting import track_colour
from app.panels.video.frames import Frames
from app.state.session import Session
from app.widgets.theme import ACCENT, DEEP, MUTED, ink_on, tint
from locate_core.arrays import Ints
from locate_core.labels.boxes import Box
from locate_core.project.records import Actor, Tracked

_MOST_ZOOM = 40


def rectangle(box: Box) -> QRectF:
    return QRectF(QPointF(*box[:2]), QPointF(*box[2:]))


class VideoView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(mouseTracking=True)
        self._session = session
        self.frames = Frames(session, self)
        self.heat = False
        self.draft: tuple[Tracked | None, Box] | None = None  # a box that is being dragged
        self._zoom, self._centre = 1.0, QPointF(0.5, 0.5)  # in shares of the picture
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.clip_changed.connect(self.fit)
        for signal in (
            self.frames.changed,
            session.detections.changed,
            session.selection.changed,
            session.playback.changed,
        ):
            signal.connect(self.update)

    @property
    def to_widget(self) -> QTransform:
        """The transform from the picture's pixels to the widget's."""
        width, height = max(self.frames.image.width(), 1), max(self.frames.image.height(), 1)
        scale = self._zoom * min(self.width() / width, self.height() / height)
        left = self.width() / 2 - scale * width * self._centre.x()
        return QTransform(
            scale, 0, 0, scale, left, self.height() / 2 - scale * height * self._centre.y()
        )

    def point_at(self, position: QPointF) -> QPointF:
        return self.to_widget.inverted()[0].map(position)

    def fit(self) -> None:
        self._zoom, self._centre = 1.0, QPointF(0.5, 0.5)
        self.update()

    def zoom(self, factor: float, around: QPointF) -> None:
        held = self.point_at(around)
        self._zoom = min(max(self._zoom * factor, 1), _MOST_ZOOM)
        self.pan(around - self.to_widget.map(held))
        if self._zoom == 1:
            self.fit()

    def pan(self, shift: QPointF) -> None:
        size = self.to_widget.mapRect(QRectF(self.frames.image.rect())).size()
        x = self._centre.x() - shift.x() / size.width()
        y = self._centre.y() - shift.y() / size.height()
        self._centre = QPointF(min(max(x, 0), 1), min(max(y, 0), 1))
        self.update()

    def toggle_heat(self) -> None:
        self.heat = not self.heat
        if self.heat and not self._session.detections.by_frame:
            self._session.noticed.emit("Press Propose to see where the model was surprised")
        self.update()

    def boxes(self) -> list[tuple[Tracked, Box]]:
        frame = self.frames.frame
        items = self._session.annotations.tracked if frame is not None else ()
        return [(item, box) for item in items if (box := item.track.box_at(frame or 0))]

    def offers(self) -> list[Box]:
        """Other boxes that the detector saw, for the selected track to jump to."""
        wanted = self._session.selection.tracks and not self._session.playback.playing
        return self._detected().others if wanted else []

    def _detected(self) -> FrameDetections:
        frame, by_frame = self.frames.frame, self._session.detections.by_frame
        return by_frame[frame] if frame in by_frame else FrameDetections()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(DEEP))
            whole = self.to_widget.mapRect(QRectF(self.frames.image.rect()))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(whole, self.frames.image)
            detected = self._detected()
            if self.heat and detected.heat is not None:
                painter.drawImage(whole, _heat_image(detected.heat))
            for box in self.offers():
                self._outline(painter, box, QPen(QColor(MUTED), 1, Qt.PenStyle.DotLine))
            for box in detected.chosen:
                self._outline(painter, box, QPen(QColor(ACCENT), 2, Qt.PenStyle.DashLine))
            for item, box in self.boxes():
                self._paint_track(
                    painter, item, self.draft[1] if self.draft and self.draft[0] == item else box
                )
            if self.draft:
                self._outline(painter, self.draft[1], QPen(QColor("white"), 1))

    def _outline(self, painter: QPainter, box: Box, pen: QPen) -> QRectF:
        place = self.to_widget.mapRect(rectangle(box))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for each in (QPen(tint(DEEP, 140), pen.widthF() + 2), pen):  # shows on any background
            painter.setPen(each)
            painter.drawRect(place)
        return place

    def _paint_track(self, painter: QPainter, item: Tracked, box: Box) -> None:
        frame, colour = self.frames.frame or 0, track_colour(item)
        line = Qt.PenStyle.SolidLine if isinstance(item, Actor) else Qt.PenStyle.DashLine
        place = self._outline(painter, box, QPen(QColor(colour), 2, line))
        now_s = sum(map(self._session.playback.clock.time_s, (frame, frame + 1))) / 2
        doing = ", ".join(s.label for s in item.track.actions if s.start_s <= now_s < s.end_s)
        key = item.track.keyframe_at(frame)
        text = f"{item.name}: {doing}" if doing else item.name
        if key and key.manual:
            text = f"◆ {text}"
        metrics = painter.fontMetrics()
        tag = QRectF(
            place.left() - 1,
            max(0, place.top() - metrics.height() - 2),
            metrics.horizontalAdvance(text) + 8,
            metrics.height() + 2,
        )
        painter.fillRect(tag, QColor(colour))
        painter.setPen(ink_on(colour))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
        for x in (place.left(), place.right()) if item in self._session.selection.tracks else ():
            for y in (place.top(), place.bottom()):
                painter.fillRect(QRectF(x - 4, y - 4, 8, 8), QColor("white"))


def _heat_image(heat: Ints) -> QImage:
    share = heat[..., None] / 255
    pixels = (np.array([255, 60, 0, 0]) + share * [0, 170, 60, 190]).astype(np.uint8)
    height, width = heat.shape
    return QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()
