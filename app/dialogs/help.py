"""The key sheet and the command palette. Both are made from the window's actions."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QHBoxLayout, QWidget

from app.widgets.basic import text_label
from app.widgets.picker import Choice, pick


def key_text(action: QAction) -> str:
    return (
        action.shortcut()
        .toString(QKeySequence.SequenceFormat.NativeText)
        .replace("Return", "Enter")
    )


def show_palette(parent: QWidget, actions: Iterable[QAction]) -> None:
    choices = [Choice(a.text(), a, a.icon(), key_text(a)) for a in actions if a.isEnabled()]
    pick(parent, "Type a command", choices, QAction.trigger)


def key_rows(actions: Iterable[QAction]) -> list[tuple[str, str]]:
    """Keys and what they do. The nine digits share a row."""
    rows = [(key_text(action), action.data().rstrip("…")) for action in actions if key_text(action)]
    return [
        ("1 to 9", "Label as that class") if key == "1" else (key, text)
        for key, text in rows
        if key not in set("23456789")
    ]


def show_keys(parent: QWidget, menus: Mapping[str, list[QAction]]) -> None:
    sheet = QDialog(parent)
    sheet.setWindowTitle("Keys")
    sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    row = QHBoxLayout(sheet)
    row.setSpacing(28)
    row.setContentsMargins(18, 10, 18, 18)
    form = None
    for menu, actions in menus.items():
        if not (rows := key_rows(actions)):
            continue
        if form is None or form.rowCount() + len(rows) > 26:
            form = QFormLayout(verticalSpacing=4, horizontalSpacing=12)
            row.addLayout(form)
        form.addRow(text_label(f"\n{menu}", "warning", wrap=False))
        for key, text in rows:
            form.addRow(text_label(key, wrap=False), text_label(text, "hint", wrap=False))
    sheet.show()
