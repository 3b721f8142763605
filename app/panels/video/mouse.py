"""The mouse on a video: drawing, moving and resizing boxes, and moving the view."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent

from app.controllers.tracks import TrackEditor
from app.panels.video.view import VideoView, rectangle
from app.state.session import Session
from locate_core.labels.boxes import Box, area, as_box
from locate_core.project.records import Tracked

_GRIP_PX, _DRAG_PX, _SMALLEST_PX = 7, 4, 2
_Key, _Shape = Qt.KeyboardModifier, Qt.CursorShape
_ALL, _FAR_CORNER = (True,) * 4, (False, False, True, True)


@dataclass(frozen=True)
class _Grip:
    item: Tracked | None
    box: Box
    sides: tuple[bool, ...]  # which of x1, y1, x2, y2 follow the mouse


class BoxMouse(QObject):
    def __init__(self, view: VideoView, session: Session, editor: TrackEditor) -> None:
        super().__init__(view)
        self._view, self._session, self._editor = view, session, editor
        self._pressed_at: QPointF | None = None
        self._grip: _Grip | None = None
        view.installEventFilter(self)
        session.clip_changed.connect(self.cancel)
        session.playback.moved.connect(self.cancel)
        session.drag_interrupted.connect(lambda keep: self._finish() if keep else self.cancel())

    def cancel(self) -> None:
        self._pressed_at = self._grip = None
        if self._view.draft:
            self._view.draft = None
            self._view.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent | QWheelEvent) or not self._session.video:
            return False
        if isinstance(event, QWheelEvent):
            self._view.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())
        elif event.type() == QEvent.Type.MouseMove:
            self._move(event)
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._release(event)
        else:
            self._press(event)
        return True

    def _press(self, event: QMouseEvent) -> None:
        playback, shown = self._session.playback, self._view.frames.frame
        if event.button() == Qt.MouseButton.LeftButton and shown is not None:
            playback.step(shown - playback.frame)  # Edits go to the frame that is on screen.
            point, current = self._view.point_at(event.position()), self._selected()
            drawing = event.modifiers() & _Key.ControlModifier
            absent = (
                current if current and not drawing and not current.track.box_at(shown) else None
            )
            fresh = _Grip(absent, (point.x(), point.y(), point.x(), point.y()), _FAR_CORNER)
            self._grip = fresh if drawing else self._grip_at(point) or fresh
        self._pressed_at = event.position()

    def _grip_at(self, point: QPointF) -> _Grip | None:
        """An edge of any box, the selected one's first, or else the smallest box round the point."""
        reach, selection = _GRIP_PX / self._view.to_widget.m11(), self._session.selection.tracks
        grips = []
        for item, box in self._view.boxes():
            if rectangle(box).adjusted(-reach, -reach, reach, reach).contains(point):
                inner = np.minimum(reach, np.tile(np.subtract(box[2:], box[:2]), 2) / 4)
                inward = (np.tile([point.x(), point.y()], 2) - box) * [1, 1, -1, -1]
                sides = tuple((inward <= inner).tolist())
                grips.append(_Grip(item, box, sides if any(sides) else _ALL))
        return min(
            grips,
            key=lambda g: (
                g.sides == _ALL,
                g.item not in selection and g.sides != _ALL,
                area(np.array(g.box)),
            ),
            default=None,
        )

    def _move(self, event: QMouseEvent) -> None:
        view, grip, position = self._view, self._grip, event.position()
        if self._pressed_at is None or not event.buttons():
            view.setCursor(_cursor(self._grip_at(view.point_at(position))))
        elif not grip:
            view.pan(position - self._pressed_at)
            self._pressed_at = position
        elif view.draft or (position - self._pressed_at).manhattanLength() >= _DRAG_PX:
            shift = view.point_at(position) - view.point_at(self._pressed_at)
            corners = np.reshape(grip.box + np.tile([shift.x(), shift.y()], 2) * grip.sides, (2, 2))
            size = np.array([view.frames.image.width(), view.frames.image.height()])
            if grip.sides == _ALL:  # A moved box stops at the picture's edge, and keeps its size.
                corners -= corners[0].clip(max=0) + (corners[1] - size).clip(min=0)
            view.draft = (grip.item, as_box(np.sort(corners, 0).clip(0, size).round(1).ravel()))
            view.update()

    def _release(self, event: QMouseEvent) -> None:
        clicked = None if self._view.draft else self._grip
        self._finish()
        if clicked:
            self._click(clicked, event)

    def _finish(self) -> None:
        draft = self._view.draft
        self.cancel()
        if draft:
            x1, y1, x2, y2 = draft[1]
            if min(x2 - x1, y2 - y1) >= _SMALLEST_PX:
                self._editor.set_box(*draft)

    def _click(self, grip: _Grip, event: QMouseEvent) -> None:
        selection, current = self._session.selection, self._selected()
        point = self._view.point_at(event.position())
        on_box = grip.item if area(np.array(grip.box)) else None
        offers = [box for box in self._view.offers() if rectangle(box).contains(point)]
        if current and event.modifiers() & _Key.AltModifier:
            offers += [grip.box] if on_box and on_box != current else []
        elif on_box:
            offers = []
        if offers:
            self._editor.set_box(current, min(offers, key=lambda box: area(np.array(box))))
        elif on_box and event.modifiers() & _Key.ShiftModifier:
            selection.toggle(on_box)
        elif on_box:
            selection.select([on_box])
        else:
            selection.clear()

    def _selected(self) -> Tracked | None:
        return next(reversed(self._session.selection.tracks), None)


def _cursor(grip: _Grip | None) -> Qt.CursorShape:
    if not grip or grip.sides == _ALL:
        return _Shape.OpenHandCursor if grip else _Shape.CrossCursor
    left, top, right, bottom = grip.sides
    if (left or right) and (top or bottom):
        return _Shape.SizeFDiagCursor if left == top else _Shape.SizeBDiagCursor
    return _Shape.SizeHorCursor if left or right else _Shape.SizeVerCursor
