"""Small widgets that several panels use."""

import html
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QLabel, QToolBar, QVBoxLayout, QWidget


def text_label(text: str = "", style: str = "", *, wrap: bool = True) -> QLabel:
    """Shows text as it is, even a class called `<b>x</b>`. `style` is "hint" or "warning"."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setObjectName(style)
    label.setWordWrap(wrap)
    return label


def tooltip(text: str) -> str:
    """Tooltips are always rich text, so users' words must be escaped."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>")


def toolbar(actions: Iterable[QAction | None]) -> QToolBar:
    """None stands for a separator."""
    bar = QToolBar()
    bar.setIconSize(QSize(18, 18))
    for action in actions:
        if action:
            bar.addAction(action)
        else:
            bar.addSeparator()
    return bar


def column(owner: QWidget, *widgets: QWidget, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(margin)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def clock_text(time_s: float, decimals: int = 2) -> str:
    minutes, seconds = divmod(round(time_s, decimals), 60)
    return f"{minutes:.0f}:{seconds:0{decimals + 3 if decimals else 2}.{decimals}f}"


class TypingGuard(QObject):
    """While a field has the focus, its keys are not the window's: Enter must not accept a span.

    Enter and Escape hand the keyboard back.
    """

    def __init__(self, field: QWidget) -> None:
        super().__init__(field)
        field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        field.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not isinstance(field, QWidget):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(not event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            return event.isAccepted()
        if event.type() == QEvent.Type.KeyPress and event.key() in (
            Qt.Key.Key_Return,
            Qt.Key.Key_Enter,
            Qt.Key.Key_Escape,
        ):
            field.clearFocus()
            return True
        return False
