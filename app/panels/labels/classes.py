"""The panel that lists the classes, and changes them."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QColorDialog, QInputDialog, QListWidget, QListWidgetItem, QWidget

from app.state.session import Session
from app.widgets.basic import column, having, toolbar
from app.widgets.picker import Choice, pick
from app.widgets.theme import icon, swatch
from locate_core.project import class_edits
from locate_core.project.records import ActionClass

_ACTIONS = ("add_class", "rename_class", "colour_class", "merge_class", "remove_class")


def class_choices(session: Session) -> list[Choice[str]]:
    return [
        Choice(
            action.name, action.name, swatch(action.colour, str(position) if position <= 9 else "")
        )
        for position, action in enumerate(session.spans.classes.values(), 1)
    ]


def ask_class(parent: QWidget, session: Session, chosen: Callable[[str], object]) -> None:
    def invent(name: str) -> Choice[str]:
        return Choice(name, name, icon("plus"), "Shift+Enter: new class", deliberate=True)

    pick(parent, "Press a digit, or type a name", class_choices(session), chosen, invent)


class ClassList(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.list = having(
            QListWidget(), iconSize=QSize(18, 18), focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self.list.setToolTip("The first nine have digit keys. Drag to reorder.")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions([actions[name] for name in _ACTIONS])
        self.list.itemDoubleClicked.connect(self.rename)
        self.list.model().rowsMoved.connect(lambda: QTimer.singleShot(0, self, self._reordered))
        column(self, self.list, toolbar(actions[name] for name in _ACTIONS))
        session.spans.classes_changed.connect(self._fill)
        self._fill()

    def _id(self, row: int) -> int:
        return self.list.item(row).data(Qt.ItemDataRole.UserRole)

    def _current(self) -> ActionClass:
        return self._session.spans.classes[self._id(self.list.currentRow())]

    def _fill(self) -> None:
        ids = list(self._session.spans.classes)
        known = {self._id(row) for row in range(self.list.count())}
        added = [class_id for class_id in ids if class_id not in known]
        current = added[0] if added else self._id(self.list.currentRow()) if known else None
        self.list.clear()
        for class_id, choice in zip(ids, class_choices(self._session), strict=True):
            QListWidgetItem(choice.icon, choice.text, self.list).setData(
                Qt.ItemDataRole.UserRole, class_id
            )
        self.list.setCurrentRow(ids.index(current) if current in ids else 0)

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

    def merge(self) -> None:
        action, classes = self._current(), self._session.spans.classes.values()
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
