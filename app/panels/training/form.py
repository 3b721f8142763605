"""The form in which a training run is set up."""

from dataclasses import dataclass
from typing import Any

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
from app.widgets.basic import combo, having
from app.widgets.fields import PathField, TypingGuard
from locate_core.errors import InputError
from locate_core.locate.card import read_card
from locate_core.training.runs import Run
from locate_core.workflows.requests import ActorPart, AdaptRequest, Request, TrainRequest


@dataclass(frozen=True)
class DataSource:
    motions: str = ""  # what to call the folder of motion; "" if the data is the project's
    labels: str = ""
    benchmark: str | None = None
    part: ActorPart | None = None  # of AC-HPL, for a run on videos


SOURCES = {
    "This project's labels": DataSource(),
    "A label file": DataSource("Motion folder", "Label file"),
    "AMASS with BABEL: BT20": DataSource("AMASS folder", "BABEL folder", "bt20"),
    "AMASS with BABEL: BT60": DataSource("AMASS folder", "BABEL folder", "bt60"),
    "PKU-MMD: cross-subject": DataSource("Skeletons", "Labels and splits", "pku-cross-subject"),
    "PKU-MMD: cross-view": DataSource("Skeletons", "Labels and splits", "pku-cross-view"),
    "This project's videos: adapt AC-HPL": DataSource(part="predictor"),
    "This project's actors: label head": DataSource(part="actor-head"),
    "This project's scenes: label head": DataSource(part="scene-head"),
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
        if self._session.project.commercial:
            del shipped["The shipped model"]
            runs = list(filter(_allows_commercial_use, runs))
        chosen = self.start.currentData()
        self.start.clear()
        for title, model in (shipped | {run.folder.name: str(run.folder) for run in runs}).items():
            self.start.addItem(title, model)
        self.choose_start(self._session.models.family if chosen is None else chosen)

    def choose_start(self, model: str) -> None:
        self.start.setCurrentIndex(max(0, self.start.findData(model)))

    def request(self) -> Request | None:
        """None until the folders that the source needs are named."""
        source: DataSource = self.source.currentData()
        session, motions, labels = self._session, self.motions.path, self.labels.path
        if source.motions and not (motions and labels):
            return None
        shared: dict[str, Any] = {
            "preset": self.preset.currentData(),
            "minutes": self.minutes.value(),
            "device": self.device.currentData() or None,
        }
        if source.part:
            weights = session.preferences.weights_folder
            return AdaptRequest(
                project=session.project.path, part=source.part, weights=weights, **shared
            )
        if source.motions:
            shared |= {"motions": motions, "labels": labels, "benchmark": source.benchmark}
        else:
            shared["project"] = session.project.path
        start = self.start.currentData() if self.start.isEnabled() else None
        teachers = [f"schedule.teachers={self.teachers.value()}"] if self.teachers.value() else []
        return TrainRequest(
            start=start or None,
            keep_classes=not source.benchmark and (not start or self.keep.isChecked()),
            settings=(*teachers, *self.settings.text().split()),
            baseline=session.models.choice,
            **shared,
        )

    def _arrange(self) -> None:
        source: DataSource = self.source.currentData()
        for field, title in ((self.motions, source.motions), (self.labels, source.labels)):
            field.setPlaceholderText(title)
            self._rows.setRowVisible(field, bool(title))
        self.labels.wants_folder = bool(source.benchmark)
        for_spans = not source.part
        self.start.setEnabled(for_spans and self.preset.currentData() == "default")
        self.advanced.setVisible(for_spans)
        self.keep.setEnabled(for_spans and not source.benchmark)
        shown = for_spans and self.advanced.isChecked()
        self.advanced.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        for extra in (self.teachers, self.settings, self.keep):
            self._rows.setRowVisible(extra, shown)


def _allows_commercial_use(run: Run) -> bool:
    try:
        return not read_card(run.folder).non_commercial
    except InputError:
        return False
