"""Small widgets that several panels use."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QToolBar,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from app.widgets.theme import icon

_Widget = TypeVar("_Widget", bound=QWidget)
_LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)


def having(widget: _Widget, **properties: object) -> _Widget:
    """Sets Qt properties. Constructors can too, but their stubs lack the inherited ones."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def text_label(text: str = "", style: str = "", *, wrap: bool = True) -> QLabel:
    """Shows text as it is, even a class called `<b>x</b>`. `style` is "hint" or "warning"."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setObjectName(style)
    label.setWordWrap(wrap)
    if wrap:
        label.setMinimumWidth(1)  # a long path must not widen its panel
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


def row(*widgets: QWidget | None, margin: int = 0, spacing: int = 6) -> QWidget:
    """None stands for a stretch."""
    owner = QWidget()
    layout = QHBoxLayout(owner)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for widget in widgets:
        if widget:
            layout.addWidget(widget, int(isinstance(widget, QLabel) and widget.wordWrap()))
        else:
            layout.addStretch()
    return owner


def scrolling(page: QWidget) -> QScrollArea:
    area = having(QScrollArea(), widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area


def button(text: str, clicked: Callable[[], object], icon_name: str = "") -> QPushButton:
    """It never takes the keyboard from the timeline."""
    made = QPushButton(text)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if icon_name:
        made.setIcon(icon(icon_name))
    made.clicked.connect(lambda: clicked())
    return made


def copy_button(title: str, text: Callable[[], str]) -> QPushButton:
    made = button(title, lambda: QGuiApplication.clipboard().setText(text()), "console")
    made.setToolTip("Copy the command, to run it in a terminal or on a cluster")
    return made


def combo(choices: Mapping[str, object]) -> QComboBox:
    box = having(QComboBox(), focusPolicy=Qt.FocusPolicy.NoFocus, minimumContentsLength=6)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for title, value in choices.items():
        box.addItem(title, value)
    return box


def table(*titles: str) -> QTreeWidget:
    """The first column takes the spare width."""
    made = having(QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHeaderLabels(titles)
    made.header().setStretchLastSection(False)
    made.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    made.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return made


def fill_table(made: QTreeWidget, rows: Sequence[Sequence[object]], *, fit: bool = False) -> None:
    """To `fit` makes it as tall as its rows, for a page that scrolls as a whole."""
    made.blockSignals(True)
    made.clear()
    made.addTopLevelItems([QTreeWidgetItem([str(cell) for cell in cells]) for cells in rows])
    made.blockSignals(False)
    if fit:
        made.setFixedHeight(
            made.header().sizeHint().height() + len(rows) * made.sizeHintForRow(0) + 4
        )


def clock_text(time_s: float, decimals: int = 2) -> str:
    minutes, seconds = divmod(round(time_s, decimals), 60)
    return f"{minutes:.0f}:{seconds:0{decimals + 3 if decimals else 2}.{decimals}f}"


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
