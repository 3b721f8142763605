"""Telling the user something that they must not miss."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

_Icon = QMessageBox.Icon


def show_message(
    parent: QWidget,
    text: str,
    title: str = "That did not work",
    details: str = "",
    *,
    good: bool = False,
) -> None:
    """Show a message box, unless one with the same text is open."""
    if not any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        box = _box(parent, _Icon.Information if good else _Icon.Warning, title, text)
        box.setDetailedText(details)
        box.open()


def question(parent: QWidget | None, text: str, answer: str) -> QMessageBox:
    box = _box(parent, _Icon.Question, "Are you sure?", text)
    box.addButton(answer, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    return box


def confirm(parent: QWidget, text: str, answer: str, then: Callable[[], object]) -> QMessageBox:
    box = question(parent, text, answer)
    box.accepted.connect(then)
    box.open()
    return box


def choose(
    parent: QWidget, title: str, text: str, answers: Mapping[str, Callable[[], object]]
) -> None:
    """Ask a question that has several answers, besides Cancel. Enter gives the first."""
    box = _box(parent, _Icon.Question, title, text)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    for button, then in zip(buttons, answers.values(), strict=True):
        button.clicked.connect(lambda _checked=False, then=then: then())
    box.setDefaultButton(buttons[0])
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.open()


def _box(parent: QWidget | None, kind: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(kind, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.finished.connect(box.deleteLater)
    return box
