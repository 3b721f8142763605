"""What the 3D viewer shows, for the mesh view and the skeleton view alike."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from app.panels.viewport.camera import Camera
from app.state.media import Performer, Take
from locate_core.arrays import Floats
from locate_core.body.skeleton import HIPS, Joint

_STEADYING_S = 0.5
_TRAIL_S = 8
SIDE_COLOURS = {"LEFT": "#e69f00", "RIGHT": "#56b4e9"}
JOINT_COLOURS = [SIDE_COLOURS.get(joint.name.partition("_")[0], "#f2f4f8") for joint in Joint]


class Stage(QObject):
    """The take, frame and camera. As an event filter, it turns the mouse into camera moves."""

    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.camera = Camera()
        self.take: Take | None = None
        self.person = 0  # whom the camera follows; the others are dimmed
        self.frame = 0
        self.playing = False
        self.shown = {"body": True, "skeleton": False, "trail": True, "follow": True}
        self._view = "home"
        self._dragged_from: QPointF | None = None

    @property
    def moving(self) -> bool:
        return self.playing or self._dragged_from is not None

    @property
    def performer(self) -> Performer:
        assert self.take
        return self.take.performers[self.person]

    def set_take(self, take: Take | None) -> None:
        same_motion = take and self.take and take.motion is self.take.motion
        self.take = take
        if not same_motion:
            self.frame = self.person = 0
            self.look(self._view)
        self.changed.emit()

    def set_person(self, person: int) -> None:
        if person != self.person:
            self.person = person
            self.set_frame(self.frame)

    def set_frame(self, frame: int) -> None:
        self.frame = frame
        if self.shown["follow"]:
            self._aim()
        self.changed.emit()

    def show(self, part: str, shown: bool) -> None:
        self.shown[part] = shown
        self.set_frame(self.frame)

    def look(self, view: str) -> None:
        self._view = view
        if self.take:
            left, right = self.performer.motion.joints[self.frame, HIPS]
            self.camera.look(view, math.atan2(right[2] - left[2], left[0] - right[0]))
            self._aim()
        self.changed.emit()

    def trail(self) -> Floats:
        """[N, 3]: where the pelvis has lately been, on the floor."""
        assert self.take
        motion = self.performer.motion
        first = max(0, self.frame - int(_TRAIL_S * motion.fps))
        frames = np.linspace(first, self.frame, 160).round().astype(int)
        return motion.joints[frames, Joint.PELVIS] * [1, 0, 1] + [0, self.take.motion.floor_m, 0]

    def _aim(self) -> None:
        """Aim the camera at the pelvis's mean place around this frame, which keeps it steady."""
        if self.take:
            motion = self.performer.motion
            reach = int(_STEADYING_S * motion.fps)
            around = slice(max(0, self.frame - reach), self.frame + reach + 1)
            pelvis = motion.joints[around, Joint.PELVIS].mean(0)
            self.camera.subject = np.array(
                [pelvis[0], max(self.take.motion.floor_m + 0.9, pelvis[1] - 0.2), pelvis[2]]
            )

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self.camera.zoom(event.angleDelta().y() / 120)
        elif isinstance(event, QMouseEvent) and isinstance(widget, QWidget):
            if event.type() == QEvent.Type.MouseButtonDblClick:
                self.look("home")
            elif event.type() == QEvent.Type.MouseMove and self._dragged_from is not None:
                drag = (event.position() - self._dragged_from) / widget.height()
                orbits = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
                (self.camera.orbit if orbits else self.camera.pan)(drag.x(), drag.y())
            self._dragged_from = event.position() if event.buttons() else None
        else:
            return False
        self.changed.emit()
        return True
