"""Telling the user something that they must not miss."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from locate_core.errors import InputError


def show_error(parent: QWidget, error: InputError) -> None:
    if any(
        box.isVisible() and box.text() == str(error) for box in parent.findChildren(QMessageBox)
    ):
        return
    box = QMessageBox(QMessageBox.Icon.Warning, "That did not work", str(error), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
