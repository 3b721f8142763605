"""A pop-up list that narrows as one types: the label picker and the command palette."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from app.widgets.basic import column, having, text_label

Value = TypeVar("Value")
_SIDE_WIDTH = 304


@dataclass(frozen=True)
class Choice(Generic[Value]):
    text: str
    value: Value
    icon: QIcon = field(default_factory=QIcon)
    aside: str = ""
    deliberate: bool = False  # Enter alone never takes it: Shift+Enter, the arrows or a click do
    key: str = ""  # a digit takes it, while nothing is typed
    about: str = ""  # shown while it is highlighted


def pick(
    parent: QWidget,
    prompt: str,
    choices: Sequence[Choice[Value]],
    chosen: Callable[[Value], object],
    invent: Callable[[str], Choice[Value]] | None = None,
    *,
    at_side: bool = False,
) -> None:
    """Show a picker. One `at_side` leaves the viewer in sight.

    `invent` makes a choice of a typed name that is not listed.
    """
    picker = _Picker(parent.window(), prompt, choices, chosen, invent)
    window = parent.window()
    if at_side:
        picker.resize(_SIDE_WIDTH, picker.height())
    spare = window.width() - picker.width()
    picker.move(
        window.mapToGlobal(QPoint(spare - 4 if at_side else spare // 2, window.height() // 15))
    )
    picker.show()
    picker.field.setFocus()


class _Picker(QFrame, Generic[Value]):
    def __init__(
        self,
        parent: QWidget,
        prompt: str,
        choices: Sequence[Choice[Value]],
        chosen: Callable[[Value], object],
        invent: Callable[[str], Choice[Value]] | None,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("picker")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(400, 320)
        self._choices, self._chosen, self._invent = choices, chosen, invent
        self._shown: list[Choice[Value]] = []
        self._invented: Choice[Value] | None = None  # the last of those shown
        self.field = QLineEdit(placeholderText=prompt)
        self.list = having(
            QTreeWidget(),
            columnCount=2,
            headerHidden=True,
            rootIsDecorated=False,
            iconSize=QSize(18, 18),
        )
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.hint = text_label(style="warning")
        self.about = text_label(style="hint")
        column(self, self.field, self.list, self.about, self.hint, margin=8)
        self.about.hide()
        self.list.currentItemChanged.connect(self._explain)
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._narrow)
        self.list.itemClicked.connect(self._take)
        self._narrow("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        keys = [choice.key for choice in self._shown]
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QApplication.sendEvent(self.list, event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._invented:
                self._highlight(len(self._shown) - 1)
            self._take()
        elif not self.field.text() and event.text().isdigit() and event.text() in keys:
            self._highlight(keys.index(event.text()))
            self._take()
        else:
            return False
        return True

    def _narrow(self, text: str) -> None:
        typed = " ".join(text.split())
        found = _containing(self._choices, typed.casefold())
        listed = any(choice.text.casefold() == typed.casefold() for choice in found)
        self._invented = self._invent(typed) if self._invent and typed and not listed else None
        self._shown = found or _resembling(self._choices, typed.casefold())
        if self._invented:
            self._shown = [*self._shown, self._invented]
        self.list.clear()
        for choice in self._shown:
            QTreeWidgetItem(self.list, [choice.text, choice.aside]).setIcon(0, choice.icon)
        self.hint.hide()
        if found:
            self._highlight(0)
        elif self._invented and not self._invented.deliberate:
            self._highlight(len(self._shown) - 1)

    def _explain(self) -> None:
        row = self.list.currentIndex().row()
        self.about.setText(self._shown[row].about[:400] if 0 <= row < len(self._shown) else "")
        self.about.setVisible(bool(self.about.text()))

    def _highlight(self, row: int) -> None:
        self.list.setCurrentIndex(self.list.model().index(row, 0))

    def _take(self) -> None:
        if (row := self.list.currentIndex().row()) >= 0:
            self.hide()  # Closing would delete it under a dialog that the choice opens.
            self._chosen(self._shown[row].value)
            self.deleteLater()
        elif self._invented:
            self.hint.setText(f"“{self._invented.text}” is new. Shift+Enter adds it.")
            self.hint.show()


def _containing(choices: Sequence[Choice[Value]], wanted: str) -> list[Choice[Value]]:
    """Those that hold every word: an exact match first, and then those that start so."""
    found = [c for c in choices if all(word in c.text.casefold() for word in wanted.split())]
    return sorted(
        found, key=lambda c: (c.text.casefold() != wanted, not c.text.casefold().startswith(wanted))
    )


def _resembling(choices: Sequence[Choice[Value]], wanted: str) -> list[Choice[Value]]:
    """Those that `wanted` may be a misspelling of."""
    by_text = {choice.text.casefold(): choice for choice in choices}
    return [by_text[text] for text in get_close_matches(wanted, by_text)]
