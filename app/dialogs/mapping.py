"""Putting right how a rig is read, once for all its files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QWidget,
)

from app.widgets.basic import column, text_label
from app.widgets.theme import ACCENT, DEEP, MUTED, TEXT, WARNING
from locate_core.arrays import Floats
from locate_core.body.skeleton import ARMS, LEGS, MIRRORED
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.geometry import length
from locate_core.motion.cleanup.conventions import UNITS_M, Axis
from locate_core.motion.formats import read_rig, reading
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.posing.render import Shot
from locate_core.motion.rigs.mapping import KEY_JOINTS, RigMapping, UnmappedRigError
from locate_core.motion.rigs.names import counterpart
from locate_core.motion.rigs.retarget import humanoid_of, mapping_for, retarget
from locate_core.motion.rigs.rig import Rig

_PANE = (300, 400)
_PREVIEW_FPS, _PREVIEW_FRAMES = 20, 600
_AUTOMATIC = "Work it out"
_Button = QDialogButtonBox.StandardButton


class MappingDialog(QDialog):
    """Once it is accepted, `mapping` is the user's. Raises InputError if `path` has no rig."""

    def __init__(self, parent: QWidget | None, path: Path, options: ReadOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Map the rig of {path.name}")
        rig = read_rig(path, options)
        step = max(round(rig.fps / _PREVIEW_FPS), -(-rig.frames // _PREVIEW_FRAMES))
        self._path, self._rig = path, rig.thinned(step)
        self.mapping: RigMapping | None = None
        self._shot: Shot | None = None
        self._frame, self._asking = 0, J.PELVIS

        self.skeleton, self.preview = SkeletonPane(rig), text_label(style="hint")
        self.preview.setFixedSize(*_PANE)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.skeleton.clicked.connect(self._clicked)
        self.joints = {joint: self._joint_box(joint) for joint in KEY_JOINTS}
        self.up = self._box({_AUTOMATIC: None} | {a.upper(): a for a in get_args(Axis)})
        self.units = self._box({_AUTOMATIC: None, **UNITS_M})
        self.mirrored = QCheckBox("The file is mirrored")
        self.prompt, self.verdict = text_label(style="hint"), text_label(style="warning")
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        self.save_button = self.buttons.addButton("Save for the command line…", role)
        self.save_button.clicked.connect(self._ask_where)
        self._lay_out()

        self._start_from(mapping_for(rig, options.mappings), options.up)
        self.mirrored.toggled.connect(self._swap_sides)
        clock = QTimer(self, interval=1000 // _PREVIEW_FPS)
        clock.timeout.connect(self._play)
        self.finished.connect(clock.stop)
        clock.start()

    def save(self, path: Path) -> None:
        refuse_inputs(path, [self._path])
        if self.mapping:
            self.mapping.save(path)

    def _box(self, choices: dict[str, object]) -> QComboBox:
        box = QComboBox()
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(13)
        for text, value in choices.items():
            box.addItem(text, value)
        box.activated.connect(self._refresh)
        return box

    def _joint_box(self, joint: J) -> QComboBox:
        box = self._box(dict.fromkeys(self._rig.labels))
        box.setAccessibleName(_title(joint))
        box.setCurrentIndex(-1)
        box.highlighted.connect(self.skeleton.point_at)
        box.activated.connect(partial(self._choose, joint))
        return box

    def _lay_out(self) -> None:
        middle = QWidget()
        panes, grid = QHBoxLayout(middle), QGridLayout()
        panes.setContentsMargins(0, 0, 0, 0)
        panes.addWidget(self.skeleton)
        panes.addWidget(self.preview)
        panes.addSpacing(8)
        panes.addLayout(grid)
        rows: list[tuple[str, Sequence[QWidget]]] = [
            *[(_title(joint), [self.joints[joint]]) for joint in (J.HEAD, J.NECK, J.PELVIS)],
            ("", [text_label("Left (blue)", "hint"), text_label("Right (orange)", "hint")]),
            *[
                (_title(left).removeprefix("left "), [self.joints[left], self.joints[right]])
                for left, right in zip((*ARMS[0], *LEGS[0]), (*ARMS[1], *LEGS[1]), strict=True)
            ],
            ("up axis", [self.up, self.mirrored]),
            ("unit", [self.units]),
        ]
        for row, (title, widgets) in enumerate(rows):
            for place, widget in enumerate([text_label(title.capitalize(), wrap=False), *widgets]):
                grid.addWidget(widget, row, place)
        column(self, self.prompt, middle, self.verdict, self.buttons, margin=14)

    def _start_from(self, saved: RigMapping | None, up: Axis | None) -> None:
        try:
            with reading(self._path):
                found = humanoid_of(self._rig, saved)
            doubts = found.doubts
            for joint, box in self.joints.items():
                box.setCurrentIndex(found.nodes[joint])
        except UnmappedRigError as error:
            doubts = (error.cause,)
        self.up.setCurrentIndex(max(self.up.findData(up or (saved and saved.up)), 0))
        if saved and saved.metres_per_unit:
            if self.units.findData(saved.metres_per_unit) < 0:
                self.units.addItem(f"{saved.metres_per_unit:g} m", saved.metres_per_unit)
            self.units.setCurrentIndex(self.units.findData(saved.metres_per_unit))
        self.mirrored.setChecked(bool(saved and saved.mirrored))
        self._refresh()
        self.verdict.setText(f"{_sentences(doubts)} {self.verdict.text()}".strip())

    def _clicked(self, node: int) -> None:
        focused = [joint for joint, box in self.joints.items() if box.hasFocus()]
        self._choose(focused[0] if self.mapping and focused else self._asking, node)

    def _choose(self, joint: J, node: int) -> None:
        """Map a joint, and its mirror image too if that is unset and the rig's names give it."""
        self.joints[joint].setCurrentIndex(node)
        other = self.joints[J(MIRRORED[joint])]
        twin, side = counterpart(self._rig.labels[node], self._rig.labels)
        if side and other.currentIndex() < 0:
            other.setCurrentIndex(self._rig.labels.index(twin))
        self._refresh()

    def _swap_sides(self) -> None:
        """In a mirror, what was on the body's left is on its right."""
        nodes = {J(MIRRORED[joint]): box.currentIndex() for joint, box in self.joints.items()}
        for joint, node in nodes.items():
            self.joints[joint].setCurrentIndex(node)
        self._refresh()

    def _refresh(self) -> None:
        nodes = {joint: box.currentIndex() for joint, box in self.joints.items()}
        self.skeleton.mark(nodes)
        self.mapping, self._shot = None, None
        problems: tuple[str, ...] = ()
        self._asking = next((joint for joint, node in nodes.items() if node < 0), self._asking)
        if nodes[self._asking] < 0:
            prompt = (
                f"Click the {_title(self._asking)} in the skeleton, or choose it from its list."
            )
        else:
            prompt = "To change a joint, choose from its list, or select the list and click the skeleton."
            problems = self._try(tuple(self._rig.labels[node] for node in nodes.values()))
        self.prompt.setText(
            f"{prompt} With no toes, give the ankles. This applies to every take on this rig."
        )
        self.verdict.setText(_sentences(problems))
        for button in (self.buttons.button(_Button.Ok), self.save_button):
            button.setEnabled(self.mapping is not None)
        self._play()

    def _try(self, nodes: tuple[str, ...]) -> tuple[str, ...]:
        choices = self.up.currentData(), self.units.currentData(), self.mirrored.isChecked()
        mapping = RigMapping(self._rig.id, nodes, *choices)
        try:
            with reading(self._path):
                motion = retarget(self._rig, mapping=mapping)
                self._shot = Shot(motion, _PANE, yaw_deg=25)
        except InputError as error:
            return (error.cause,)
        self.mapping = mapping
        return motion.doubts

    def _play(self) -> None:
        self._frame = (self._frame + 1) % self._rig.frames
        if not self._shot:
            self.preview.setText("The body shows here\nonce all its joints are chosen.")
            return
        picture = self._shot.picture(self._frame)
        image = QImage(picture.data, *_PANE, picture.strides[0], QImage.Format.Format_RGB888)
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _ask_where(self) -> None:
        suggested = str(self._path.with_suffix(".mapping.json"))
        name, _ = QFileDialog.getSaveFileName(self, "Save the mapping", suggested, "JSON (*.json)")
        try:
            if name:
                self.save(Path(name))
        except InputError as error:
            self.verdict.setText(str(error))


class SkeletonPane(QWidget):
    """The file's own skeleton, seen from its widest side."""

    clicked = Signal(int)

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.setFixedSize(*_PANE)
        self.setMouseTracking(True)
        self._rig, self.places = rig, _spread_out(rig)
        self._marks: dict[J, int] = {}
        self._pointed = -1

    def mark(self, nodes: dict[J, int]) -> None:
        self._marks = {joint: node for joint, node in nodes.items() if node >= 0}
        self.update()

    def point_at(self, node: int) -> None:
        self._pointed = node
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distances = length(self.places - [event.position().x(), event.position().y()])
        self.point_at(int(distances.argmin()) if distances.min() < 14 else -1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self._pointed >= 0:
            self.clicked.emit(self._pointed)

    def paintEvent(self, event: QPaintEvent) -> None:
        points = [QPointF(*place) for place in self.places.tolist()]
        dots = [(point, MUTED, 4) for point in points]
        for joint, node in self._marks.items():
            dots.append(
                (points[node], {"LEFT": ACCENT, "RIGH": WARNING}.get(joint.name[:4], TEXT), 9)
            )
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(DEEP))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(MUTED))
            bones = [(points[up], points[n]) for n, up in enumerate(self._rig.parents) if up >= 0]
            painter.drawLines([QLineF(*bone) for bone in bones])
            for point, colour, size in dots:
                painter.setPen(QPen(QColor(colour), size, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoint(point)
            if self._pointed >= 0:
                painter.setPen(QColor(TEXT))
                painter.drawEllipse(points[self._pointed], 8, 8)
                painter.drawText(10, self.height() - 10, self._rig.labels[self._pointed])


def _sentences(causes: tuple[str, ...]) -> str:
    return " ".join(f"{cause[0].upper()}{cause[1:]}." for cause in causes)


def _title(joint: J) -> str:
    return joint.name.lower().replace("_", " ").replace("foot", "toes")


def _spread_out(rig: Rig) -> Floats:
    """[N, 2] in pixels: of the rest pose and some frames, the view in which joints hide least."""
    poses = np.nan_to_num(np.concatenate([rig.rest[1][None], rig.sample]))
    views = [poses[..., axes] for axes in ([0, 1], [2, 1], [0, 2])]
    flat = max(np.concatenate(views), key=lambda view: view.std(0).prod()) * [1, -1]
    low, high = flat.min(0), flat.max(0)
    zoom = np.min(np.subtract(_PANE, 50) / (high - low + 1e-9))
    return (flat - (low + high) / 2) * zoom + np.divide(_PANE, 2)
