"""How actors are found."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from app.state.preferences import Preferences
from app.widgets.basic import combo, having
from app.widgets.fields import PathField
from locate_core.workflows.find_actors import ActorOptions


class ActorOptionsDialog(QDialog):
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent)
        self._preferences = preferences
        self.setWindowTitle("Finding actors")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        now = preferences.actor_options
        self.preset = combo(
            {"Default: fast": "default", "The paper's: VGG-16 on every frame": "paper"}
        )
        self.source = combo(
            {"DETR": "detr", "Selective Search: rougher, with no detector": "selective-search"}
        )
        for box, value in ((self.preset, now.preset), (self.source, now.source)):
            box.setCurrentIndex(box.findData(value))
        self.group = having(
            QCheckBox("Find everyone who takes part, not just who leads"), checked=now.group
        )
        self.weights = PathField(guarded=False)
        self.weights.setPlaceholderText("Download from Hugging Face on first use")
        self.weights.setText(str(now.weights or ""))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self._keep)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for title, field in (
            ("Preset", self.preset),
            ("Boxes from", self.source),
            ("", self.group),
            ("Weights folder", self.weights),
        ):
            form.addRow(title, field)
        form.addRow(buttons)

    def _keep(self) -> None:
        self._preferences.actor_options = ActorOptions(
            preset=self.preset.currentData(),
            source=self.source.currentData(),
            group=self.group.isChecked(),
            weights=self.weights.path,
        )
        self.accept()
