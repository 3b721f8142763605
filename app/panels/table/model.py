"""The rows of the table of all labels. Only those in sight are read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt

from app.widgets.sheet import Index
from locate_core.arrays import Ints
from locate_core.project import label_table
from locate_core.project.project import Project

TITLES = list(label_table.COLUMNS)
_PAGE, _LONGEST = 100, 300
_ROOT = QModelIndex()


class LabelModel(QAbstractTableModel):
    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self.ids: Ints = np.zeros(0, np.int64)
        self._pages: dict[int, dict[int, Sequence[Any]]] = {}

    def set_ids(self, ids: Ints) -> None:
        """The selection stays if the rows are the same ones."""
        self._pages = {}
        if np.array_equal(ids, self.ids):
            return
        self.beginResetModel()
        self.ids = ids
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.ids)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return TITLES[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        first = index.row() // _PAGE * _PAGE
        if first not in self._pages:
            ids = self.ids[first : first + _PAGE].tolist()
            self._pages[first] = label_table.rows(self._project, ids)
        if not (cells := self._pages[first].get(int(self.ids[index.row()]))):
            return ""
        cell = cells[index.column()]
        return f"{cell:.3f}" if isinstance(cell, float) else " ".join(cell[:_LONGEST].split())
