"""A pop-up list that narrows as one types: the label picker and the command palette."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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

from app.widgets.basic import column, having

Value = TypeVar("Value")


@dataclass(frozen=True)
class Choice(Generic[Value]):
    text: str
    value: Value
    icon: QIcon = field(default_factory=QIcon)
    aside: str = ""


def pick(
    parent: QWidget,
    prompt: str,
    choices: Sequence[Choice[Value]],
    chosen: Callable[[Value], object],
    invent: Callable[[str], Choice[Value]] | None = None,
) -> None:
    """With `invent`, the choices are classes: digits pick one, and a new name may be typed."""
    picker = _Picker(parent.window(), prompt, choices, chosen, invent)
    window = parent.window()
    picker.move(
        window.mapToGlobal(QPoint((window.width() - picker.width()) // 2, window.height() // 6))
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
        column(self, self.field, self.list, margin=8)
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._narrow)
        self.field.returnPressed.connect(self._take)
        self.list.itemClicked.connect(self._take)
        self._narrow("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        digit = event.key() - Qt.Key.Key_1
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QApplication.sendEvent(self.list, event)
        elif self._invent and not self.field.text() and 0 <= digit < min(9, len(self._shown)):
            self.list.setCurrentIndex(self.list.model().index(digit, 0))
            self._take()
        else:
            return False
        return True

    def _narrow(self, text: str) -> None:
        typed = " ".join(text.split())
        wanted = typed.casefold()
        found = [
            c for c in self._choices if all(word in c.text.casefold() for word in wanted.split())
        ]
        self._shown = sorted(
            found,
            key=lambda c: (c.text.casefold() != wanted, not c.text.casefold().startswith(wanted)),
        )
        if self._invent and typed and all(c.text.casefold() != wanted for c in found):
            self._shown.append(self._invent(typed))
        self.list.clear()
        for choice in self._shown:
            QTreeWidgetItem(self.list, [choice.text, choice.aside]).setIcon(0, choice.icon)
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _take(self) -> None:
        if self._shown:
            self.hide()  # Closing would delete it under a dialog that the choice opens.
            self._chosen(self._shown[self.list.currentIndex().row()].value)
            self.deleteLater()
