"""A table whose cells are edited in place, each column by a function of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

Record = TypeVar("Record")
Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Column(Generic[Record]):
    title: str
    value: Callable[[Record], str | bool]  # a bool shows as a box to tick
    change: Callable[[Record, Any], object] | None = None
    choices: Callable[[], Sequence[str]] | None = None
    width: int = 120


class Sheet(QTableWidget, Generic[Record]):
    def __init__(self, *columns: Column[Record]) -> None:
        super().__init__(0, len(columns))
        self._columns = columns
        self.records: Sequence[Record] = ()
        self.setHorizontalHeaderLabels([column.title for column in columns])
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        for place, column in enumerate(columns):
            self.setColumnWidth(place, column.width)
            if column.choices:
                self.setItemDelegateForColumn(place, _Chooser(column.choices, self))
        self.itemChanged.connect(self._changed)

    @property
    def current(self) -> Record | None:
        return self.records[self.currentRow()] if self.currentRow() >= 0 else None

    def fill(self, records: Sequence[Record]) -> None:
        self.records = records
        self.blockSignals(True)
        self.setRowCount(len(records))
        for row, record in enumerate(records):
            for place, column in enumerate(self._columns):
                self.setItem(row, place, _cell(column.value(record), bool(column.change)))
        self.blockSignals(False)

    def _changed(self, item: QTableWidgetItem) -> None:
        column, record = self._columns[item.column()], self.records[item.row()]
        ticked = item.checkState() == Qt.CheckState.Checked
        if column.change:
            column.change(record, ticked if isinstance(column.value(record), bool) else item.text())


def _cell(value: str | bool, editable: bool) -> QTableWidgetItem:
    item, flag = QTableWidgetItem(), Qt.ItemFlag
    flags = flag.ItemIsEnabled | flag.ItemIsSelectable
    if isinstance(value, bool):
        item.setCheckState(Qt.CheckState.Checked if value else Qt.CheckState.Unchecked)
        item.setFlags(flags | flag.ItemIsUserCheckable if editable else flags)
    else:
        item.setText(value)
        item.setFlags(flags | flag.ItemIsEditable if editable else flags)
    return item


class _Chooser(QStyledItemDelegate):
    def __init__(self, choices: Callable[[], Sequence[str]], parent: QWidget) -> None:
        super().__init__(parent)
        self._choices = choices

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = QComboBox(parent)
        box.addItems(self._choices())
        box.activated.connect(box.clearFocus)
        return box

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        model.setData(index, editor.currentText())
