"""The skeleton, drawn without OpenGL."""

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.panels.viewport.stage import JOINT_COLOURS, Stage
from app.widgets.theme import ACCENT, DEEP, LINE, MUTED
from locate_core.arrays import Floats
from locate_core.body.skeleton import PARENTS

_TICKS = np.arange(-2, 2.1, 0.5)
_LINES = np.array([[(x, 0, z), (x, 0, z + 0.5)] for x in _TICKS for z in _TICKS[:-1]])
_GRID = np.concatenate([_LINES, _LINES[..., ::-1]])


class SketchView(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage = stage
        stage.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        stage = self._stage
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(DEEP))
            if not stage.take:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            motion = stage.take.motion
            centre = (stage.camera.subject * [2, 0, 2]).round() / 2 + [0, motion.floor_m, 0]
            self._lines(painter, _GRID + centre, LINE, 1)
            if stage.shown["trail"]:
                trail = stage.trail()
                self._lines(painter, np.stack([trail[:-1], trail[1:]], 1), ACCENT, 1.5)
            for person in sorted(stage.take.performers, key=lambda p: p is stage.performer):
                joints = person.motion.joints[stage.frame]
                for joint, parent in list(enumerate(PARENTS))[1:]:
                    colour = JOINT_COLOURS[joint] if person is stage.performer else MUTED
                    self._lines(painter, joints[None, [parent, joint]], colour, 5)

    def _lines(self, painter: QPainter, ends: Floats, colour: str, width: float) -> None:
        pixels = self._stage.camera.project(ends, self.width(), self.height()).reshape(-1, 4)
        painter.setPen(QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(*line) for line in pixels[np.isfinite(pixels).all(1)].tolist()])
