"""The panel that lists the classes, and changes them."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QPainter
from PySide6.QtWidgets import (
    QColorDialog,
    QInputDialog,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from app.panels.labels.details import ClassDetails
from app.state.session import Session
from app.widgets.basic import column, having, toolbar, tooltip
from app.widgets.picker import Choice, pick
from app.widgets.sheet import Index
from app.widgets.theme import MUTED, icon, swatch
from locate_core.project import class_edits
from locate_core.project.records import ActionClass

_ACTIONS = (
    "add_class",
    "rename_class",
    "colour_class",
    "threshold_class",
    "merge_class",
    "remove_class",
    "scheme",
)
_ASIDE = Qt.ItemDataRole.UserRole + 1


def class_choices(session: Session) -> list[Choice[str]]:
    annotations = session.annotations
    keys = {action.id: key for key, action in annotations.keys.items()}
    return [
        Choice(
            action.name,
            action.name,
            swatch(action.colour, keys.get(action.id, "").upper()),
            action.group or (annotations.tiers[action.tier_id].name if action.tier_id else ""),
            key=keys.get(action.id, ""),
            about=action.description,
        )
        for action in annotations.classes.values()
    ]


def ask_class(parent: QWidget, session: Session, chosen: Callable[[str], object]) -> None:
    def invent(name: str) -> Choice[str]:
        return Choice(name, name, icon("plus"), "new: Shift+Enter", deliberate=True)

    pick(
        parent,
        "Press a digit, or type a name",
        class_choices(session),
        chosen,
        invent,
        at_side=True,
    )


class _Rows(QStyledItemDelegate):
    """Each class has its group, or else its tier, at the right."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        metrics, aside = option.fontMetrics, index.data(_ASIDE)
        if metrics.horizontalAdvance(f"{index.data()}{aside}") + 50 < option.rect.width():
            painter.setPen(QColor(MUTED))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(option.rect.adjusted(0, 0, -8, 0), right, aside)


class ClassList(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.list = having(
            QListWidget(), iconSize=QSize(18, 18), focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self.list.setItemDelegate(_Rows(self.list))
        self.list.setToolTip("The first nine have digit keys. Drag to reorder.")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions([actions[name] for name in _ACTIONS])
        self.list.itemDoubleClicked.connect(self.rename)
        self.list.model().rowsMoved.connect(lambda: QTimer.singleShot(0, self, self._reordered))
        self.list.viewport().installEventFilter(self)
        self.details = ClassDetails(session)
        self.list.currentRowChanged.connect(self._show_details)
        column(self, self.list, toolbar(actions[name] for name in _ACTIONS), self.details)
        session.annotations.classes_changed.connect(self._fill)
        self._fill()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:  # The details below it have grown.
            self.list.scrollTo(self.list.currentIndex())
        return False

    def _id(self, row: int) -> int:
        return self.list.item(row).data(Qt.ItemDataRole.UserRole)

    def _current(self) -> ActionClass:
        return self._session.annotations.classes[self._id(self.list.currentRow())]

    def _fill(self) -> None:
        ids = list(self._session.annotations.classes)
        known = {self._id(row) for row in range(self.list.count())}
        added = [class_id for class_id in ids if class_id not in known]
        current = added[0] if added else self._id(self.list.currentRow()) if known else None
        self.list.blockSignals(True)
        self.list.clear()
        for class_id, choice in zip(ids, class_choices(self._session), strict=True):
            item = QListWidgetItem(choice.icon, choice.text, self.list)
            item.setData(Qt.ItemDataRole.UserRole, class_id)
            item.setData(_ASIDE, choice.aside)
            item.setToolTip(tooltip(choice.about) if choice.about else "")
        self.list.setCurrentRow(ids.index(current) if current in ids else 0)
        self.list.blockSignals(False)
        self._show_details()

    def _show_details(self) -> None:
        self.details.show_class(self._current() if self.list.currentRow() >= 0 else None)

    def _reordered(self) -> None:
        self._session.edit(class_edits.reorder, [self._id(row) for row in range(self.list.count())])

    def add(self) -> None:
        name, given = QInputDialog.getText(self, "Add class", "Name:")
        if given:
            self._session.edit(class_edits.add, name)

    def rename(self) -> None:
        action = self._current()
        name, given = QInputDialog.getText(self, "Rename class", "Name:", text=action.name)
        if given:
            self._session.edit(class_edits.rename, action.id, name)

    def recolour(self) -> None:
        action = self._current()
        colour = QColorDialog.getColor(QColor(action.colour), self, "Colour of the class")
        if colour.isValid():
            self._session.edit(class_edits.recolour, action.id, colour.name())

    def ask_threshold(self) -> None:
        session, action = self._session, self._current()
        own = session.project.thresholds(session.models.name).get(action.id, 0)
        question = (
            "Show its proposals from this percentage up, whatever the slider says.\n"
            f"With 0 it has the model's {session.models.card.threshold_of(action.name):.0%}, "
            "and follows the slider."
        )
        percent, given = QInputDialog.getInt(self, action.name, question, round(100 * own), 0, 100)
        if given:
            session.set_class_threshold(action.id, percent / 100 or None)

    def merge(self) -> None:
        action, classes = self._current(), self._session.annotations.classes.values()
        others = [
            Choice(other.name, other.id, swatch(other.colour))
            for other in classes
            if other != action
        ]
        pick(
            self,
            f"Merge “{action.name}” into…",
            others,
            lambda into: self._session.edit(class_edits.merge, action.id, into),
        )

    def remove(self) -> None:
        self._session.edit(class_edits.remove, self._current().id)
