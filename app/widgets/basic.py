"""Shorthand for making and laying out plain widgets."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QPushButton,
    QScrollArea,
    QToolBar,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from app.widgets.theme import LINE, icon

_Widget = TypeVar("_Widget", bound=QWidget)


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
    """A bar of actions, in which None stands for a separator."""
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
    """Widgets side by side. None stands for a stretch."""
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


def divider() -> QWidget:
    return having(QWidget(), fixedHeight=1, styleSheet=f"background: {LINE}")


def scrolling(page: QWidget) -> QScrollArea:
    area = having(QScrollArea(), widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area


def button(text: str, clicked: Callable[[], object], icon_name: str = "") -> QPushButton:
    """A button that never takes the keyboard focus."""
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
    """A flat table, whose first column takes the spare width."""
    made = having(QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHeaderLabels(titles)
    made.header().setStretchLastSection(False)
    made.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    made.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return made


def fill_table(made: QTreeWidget, rows: Sequence[Sequence[object]], *, fit: bool = False) -> None:
    """Replace the rows. `fit` makes the table as tall as they are, for a page that scrolls."""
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
