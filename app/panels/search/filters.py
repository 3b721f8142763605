"""The fields that narrow a search."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from app.widgets.basic import having, row
from app.widgets.fields import TypingGuard
from locate_core.search.query import Filters


class FilterForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.limits = [
            having(
                QDoubleSpinBox(),
                decimals=1,
                singleStep=0.5,
                suffix=unit,
                specialValueText=end,
                keyboardTracking=False,
            )
            for unit in (" s", " m/s")
            for end in ("least", "most")
        ]
        self.folder, self.name = QLineEdit(), QLineEdit(placeholderText="take_04*")
        self.confirmed = having(
            QCheckBox("Confirmed labels only"), focusPolicy=Qt.FocusPolicy.NoFocus
        )
        form = QFormLayout(self)
        form.setContentsMargins(6, 2, 6, 2)
        form.addRow("Length", row(*self.limits[:2]))
        form.addRow("Speed", row(*self.limits[2:]))
        form.addRow("Folder", self.folder)
        form.addRow("File", self.name)
        form.addRow(self.confirmed)
        for field in (*self.limits, self.folder, self.name):
            TypingGuard(field)
        numbers = (limit.valueChanged for limit in self.limits)
        for signal in (
            *numbers,
            self.folder.textChanged,
            self.name.textChanged,
            self.confirmed.toggled,
        ):
            signal.connect(self.changed)

    def filters(self) -> Filters:
        shortest, longest, slowest, fastest = (limit.value() for limit in self.limits)
        places = self.folder.text().strip(), self.name.text().strip()
        return Filters(
            shortest,
            longest or math.inf,
            slowest,
            fastest or math.inf,
            *places,
            self.confirmed.isChecked(),
        )
