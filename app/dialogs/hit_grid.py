"""The search panel's moments, filling the window and all playing."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QWidget

from app.panels.search.panel import Search
from app.widgets.basic import button, column, row, text_label
from app.widgets.playing_grid import PlayingGrid
from app.widgets.thumbnails import Thumbnails

_COLUMNS, _ROWS = 5, 3
_PAGE = _COLUMNS * _ROWS
_HINT = "Click to choose, and Enter selects those in the panel. Double-click to open one."


class HitGrid(QDialog):
    def __init__(self, parent: QWidget, search: Search) -> None:
        super().__init__(parent)
        self._search, self._tiles = search, search.grid.tiles
        self._first, self._chosen = 0, set[int]()
        self.setWindowTitle(search.words() or "Hits")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(parent.width() - 30, parent.height() - 40)
        self.grid, self._hint = PlayingGrid(_COLUMNS, _ROWS), text_label(style="hint")
        buttons = []
        for title, keys, act in (
            ("Back", "PgUp", lambda: self._turn(-1)),
            ("Next", "PgDown", lambda: self._turn(1)),
            ("Select (Enter)", "Return; Enter", self._select),
        ):
            buttons.append(button(title, act))
            shortcut = QShortcut(self)
            shortcut.setKeys(QKeySequence.listFromString(keys))
            shortcut.activated.connect(act)
        column(self, row(self._hint, *buttons), self.grid, margin=8).setStretchFactor(self.grid, 1)
        self.grid.doubleClicked.connect(self._open)
        search.grid.model().modelReset.connect(self.reject)  # Its rows would be other moments'.
        self._turn(0)
        self.grid.setFocus()

    def _keep_chosen(self) -> None:
        self._chosen -= set(range(self._first, self._first + _PAGE))
        self._chosen |= {self._first + place for place in self.grid.rows()}

    def _turn(self, pages: int) -> None:
        self._keep_chosen()
        if 0 <= (first := self._first + pages * _PAGE) < len(self._tiles):
            self._first, page = first, self._tiles[first : first + _PAGE]
            self.grid.set_tiles(page)
            _select_rows(self.grid, {place - first for place in self._chosen})
            self._hint.setText(f"{first + 1} to {first + len(page)} of {len(self._tiles)}. {_HINT}")

    def _select(self) -> None:
        self._keep_chosen()
        _select_rows(self._search.grid, self._chosen)
        self.accept()

    def _open(self, index: QModelIndex) -> None:
        self._search.open(self._first + index.row())
        self.accept()


def _select_rows(grid: Thumbnails, rows: set[int]) -> None:
    grid.clearSelection()
    for place in rows & set(range(len(grid.tiles))):
        index = grid.model().index(place, 0)
        grid.selectionModel().select(index, QItemSelectionModel.SelectionFlag.Select)
