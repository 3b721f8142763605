"""What an import would do, shown before it does it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QWidget
from shiboken6 import isValid

from app.widgets.basic import column, combo, fill_table, row, table, text_label
from locate_core.project.exchange.import_preview import Preview
from locate_core.text import counted

_LISTED, _NOTES = 2000, 8
ReadAgain: TypeAlias = Callable[[Mapping[str, str], Callable[[Preview], object]], object]


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, preview: Preview, read_again: ReadAgain) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {preview.path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860 if preview.readings else 680, 440)
        self.preview, self._read_again = preview, read_again
        self._chosen: dict[str, str] = {}
        self.summary, self._notes = text_label(), text_label(style="warning")
        self.clips, self.readings = (
            table("In the file", "Becomes"),
            table("Tier or column", "Read as"),
        )
        self.readings.setFixedWidth(340)
        self.roles: dict[str, QComboBox] = {}
        self.done_too = QCheckBox("These clips are labelled in full, so mark them done")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        tables = row(self.readings, self.clips)
        layout = column(self, self.summary, self._notes, tables, self.done_too, buttons, margin=12)
        layout.setStretchFactor(tables, 1)
        self._show(preview)

    def _show(self, preview: Preview) -> None:
        self.preview = preview
        self.summary.setText(f"This adds {preview.summary()}.")
        new = ", ".join(preview.new_classes[:30])
        notes = [f"New classes: {new}"] if new else []
        self._notes.setText("\n".join([*notes, *preview.notes[:_NOTES]]))
        self._notes.setVisible(bool(self._notes.text()))
        left_out = [(name, f"left out: {cause}") for name, cause in preview.unmatched.items()]
        left_out += [(note, "") for note in preview.notes[_NOTES:]]
        matched = [
            (a.name, f"{counted(len(a.labels), 'label')} in {a.clip.key}") for a in preview.matched
        ]
        fill_table(self.clips, left_out[:_LISTED] + matched[:_LISTED])
        fill_table(self.readings, [(reading.name, " " * 36) for reading in preview.readings])
        for place, reading in enumerate(preview.readings):
            self.roles[reading.name] = box = combo({role: role for role in reading.roles})
            box.setCurrentText(reading.role)
            box.currentTextChanged.connect(partial(self._choose, reading.name))
            self.readings.setIndexWidget(self.readings.model().index(place, 1), box)
        self.readings.setVisible(bool(preview.readings))
        self.go.setEnabled(bool(preview.matched))
        self.done_too.setVisible(any(arrival.complete for arrival in preview.matched))

    def _choose(self, name: str, role: str) -> None:
        """Nothing can be imported until the file has been read that way."""
        self._chosen = chosen = self._chosen | {name: role}
        self.go.setEnabled(False)
        self._read_again(chosen, partial(self._read, chosen))

    def _read(self, chosen: dict[str, str], preview: Preview) -> None:
        if isValid(self) and chosen is self._chosen:
            self._show(preview)
