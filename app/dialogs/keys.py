"""Giving an action other keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QKeySequenceEdit, QWidget

from app.dialogs.help import key_text
from app.widgets.basic import button, column, fill_table, row, table, text_label

if TYPE_CHECKING:
    from app.commands import Commands


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent)
        self._commands, self._names = commands, list(commands)
        self.setWindowTitle("Change the keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(460, 560)
        self.list, self.field = table("Action", "Keys"), QKeySequenceEdit(maximumSequenceLength=1)
        self.field.setFinishingKeyCombinations([])
        self.field.editingFinished.connect(self._give)
        self.list.currentItemChanged.connect(lambda: self.field.setFocus())
        self.hint = text_label("Click an action, then press its new keys.", "hint")
        buttons = row(button("Put them all back", self._reset), None, button("Close", self.accept))
        column(self, self.list, self.field, self.hint, buttons, margin=10)
        fill_table(self.list, [(action.text(), key_text(action)) for action in commands.values()])

    def _give(self) -> None:
        place, keys = self.list.currentIndex().row(), self.field.keySequence()
        if place >= 0 and not keys.isEmpty():
            loser = self._commands.remap(self._names[place], keys)
            self.hint.setText(
                f"“{loser.text()}” had those keys, and has lost them." if loser else ""
            )
            self.field.clear()
            self._show()

    def _reset(self) -> None:
        self._commands.reset_keys()
        self._show()

    def _show(self) -> None:
        for place, action in enumerate(self._commands.values()):
            if item := self.list.topLevelItem(place):
                item.setText(1, key_text(action))
