"""Fields that are typed in."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from app.widgets.theme import icon

_LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)


class TypingGuard(QObject):
    """While a field has the focus, its keys are not the window's: Enter must not accept a span.

    Enter and Escape hand the keyboard back.
    """

    def __init__(self, field: QWidget, entered: Callable[[], object] | None = None) -> None:
        super().__init__(field)
        self._entered = entered
        field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        field.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not isinstance(field, QWidget):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(not event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            return event.isAccepted()
        if event.type() == QEvent.Type.KeyPress and event.key() in _LEAVING_KEYS:
            field.clearFocus()
            if self._entered and event.key() != Qt.Key.Key_Escape:
                self._entered()
            return True
        return False


class PathField(QLineEdit):
    """A path that is typed, or chosen with the button at its end."""

    def __init__(self, *, guarded: bool = True) -> None:
        super().__init__()
        self.wants_folder = True
        if guarded:
            TypingGuard(self)
        choose = self.addAction(
            icon("folder-open-outline"), QLineEdit.ActionPosition.TrailingPosition
        )
        choose.triggered.connect(self._choose)

    @property
    def path(self) -> Path | None:
        return Path(self.text().strip()).expanduser().absolute() if self.text().strip() else None

    def _choose(self) -> None:
        title = self.placeholderText()
        if self.wants_folder:
            self.setText(QFileDialog.getExistingDirectory(self, title) or self.text())
        else:
            self.setText(QFileDialog.getOpenFileName(self, title)[0] or self.text())
