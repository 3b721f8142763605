"""The choices that make a training command."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from app.state.session import Session
from app.widgets.basic import PathField, TypingGuard, combo, having
from locate_core.training.runs import Run


@dataclass(frozen=True)
class Source:
    command: tuple[str, ...]
    motions: str = ""  # what to call the folder of motion; "" if it is the project's
    labels: str = ""


SOURCES = {
    "This project's labels": Source(("train",)),
    "A label file": Source(("train",), "Motion folder", "Label file"),
    "AMASS with BABEL: BT20": Source(("benchmark", "bt20"), "AMASS folder", "BABEL folder"),
    "AMASS with BABEL: BT60": Source(("benchmark", "bt60"), "AMASS folder", "BABEL folder"),
    "PKU-MMD: cross-subject": Source(
        ("benchmark", "pku-cross-subject"), "Skeletons", "Labels and splits"
    ),
    "PKU-MMD: cross-view": Source(
        ("benchmark", "pku-cross-view"), "Skeletons", "Labels and splits"
    ),
    "This project's videos: adapt AC-HPL": Source(("adapt", "--part", "predictor")),
    "This project's actors: label head": Source(("adapt", "--part", "actor-head")),
    "This project's scenes: label head": Source(("adapt", "--part", "scene-head")),
}
_DEVICES = {"The best that is here": "", "CPU": "cpu", "CUDA GPU": "cuda", "Apple GPU": "mps"}


class Form(QWidget):
    data_changed = Signal()
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.source, self.device = combo(SOURCES), combo(_DEVICES)
        self.motions, self.labels = PathField(), PathField()
        self.start, self.preset = combo({}), combo({"Default": "default", "The paper's": "paper"})
        self.minutes = having(
            QDoubleSpinBox(), minimum=0.05, maximum=10_000, value=1, suffix=" min"
        )
        self.teachers = having(
            QSpinBox(), maximum=16, toolTip="Networks trained first, for the model to learn from"
        )
        self.keep = having(
            QCheckBox("Keep the start's other classes"),
            checked=True,
            focusPolicy=Qt.FocusPolicy.NoFocus,
        )
        self.settings = QLineEdit(placeholderText="schedule.seed=1 augment.mirror=0")
        self.advanced = having(
            QToolButton(), text="Advanced", checkable=True, focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self.advanced.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        rows = {
            "Data": self.source,
            "Motion": self.motions,
            "Labels": self.labels,
            "Start from": self.start,
            "Preset": self.preset,
            "Device": self.device,
            "Time": self.minutes,
        }
        for title, field in rows.items():
            self._rows.addRow(title, field)
        self._rows.addRow(self.advanced)
        self._rows.addRow("Teachers", self.teachers)
        self._rows.addRow("Settings", self.settings)
        self._rows.addRow(self.keep)
        for typed in (self.minutes, self.teachers, self.settings):
            TypingGuard(typed)

        for signal in (
            self.source.currentIndexChanged,
            self.motions.textChanged,
            self.labels.textChanged,
        ):
            signal.connect(self.data_changed)
        for box in (self.start, self.preset, self.device):
            box.currentIndexChanged.connect(self.changed)
        for signal in (
            self.data_changed,
            self.minutes.valueChanged,
            self.teachers.valueChanged,
            self.settings.textChanged,
            self.keep.toggled,
            self.advanced.toggled,
        ):
            signal.connect(self.changed)
        self.changed.connect(self._arrange)
        self._arrange()

    def offer_starts(self, runs: list[Run]) -> None:
        shipped = {
            "The shipped model": "default",
            "The open model (any use)": "open",
            "Scratch": "",
        }
        chosen = self.start.currentData()
        self.start.clear()
        for title, model in (shipped | {run.folder.name: str(run.folder) for run in runs}).items():
            self.start.addItem(title, model)
        self.choose_start(self._session.models.family if chosen is None else chosen)

    def choose_start(self, model: str) -> None:
        self.start.setCurrentIndex(max(0, self.start.findData(model)))

    def data_arguments(self) -> list[str] | None:
        """None until the folders that the source needs are named."""
        source: Source = self.source.currentData()
        if not source.motions:
            return [*source.command, "--project", str(self._session.project.path)]
        if not (self.motions.path and self.labels.path):
            return None
        return [
            *source.command,
            "--motions",
            str(self.motions.path),
            "--labels",
            str(self.labels.path),
        ]

    def arguments(self, folder: Path) -> list[str] | None:
        data = self.data_arguments()
        if not data:
            return None
        start = self.start.currentData() if self.start.isEnabled() else ""
        changes = [f"schedule.teachers={self.teachers.value()}"] * bool(self.teachers.value())
        options = [
            ("--out", str(folder)),
            ("--from", start),
            ("--preset", self.preset.currentData()),
            ("--minutes", f"{self.minutes.value():g}"),
            ("--device", self.device.currentData()),
        ]
        if data[0] == "adapt":
            options.append(("--weights", str(self._session.preferences.weights_folder or "")))
        else:
            options.append(("--compare", self._session.models.choice))
            options += [("--set", change) for change in changes + self.settings.text().split()]
        forget = bool(start) and self.keep.isEnabled() and not self.keep.isChecked()
        return [
            *data,
            *(word for option in options if option[1] for word in option),
            *["--forget"] * forget,
        ]

    def _arrange(self) -> None:
        source: Source = self.source.currentData()
        for field, title in ((self.motions, source.motions), (self.labels, source.labels)):
            field.setPlaceholderText(title)
            self._rows.setRowVisible(field, bool(title))
        self.labels.wants_folder = source.command[0] == "benchmark"
        for_spans = source.command[0] != "adapt"
        self.start.setEnabled(for_spans and self.preset.currentData() == "default")
        self.advanced.setVisible(for_spans)
        self.keep.setEnabled(source.command[0] == "train")
        shown = for_spans and self.advanced.isChecked()
        self.advanced.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        for extra in (self.teachers, self.settings, self.keep):
            self._rows.setRowVisible(extra, shown)
