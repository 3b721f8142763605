"""A page of large tiles that all play at once."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QListView

from app.widgets.theme import DEEP, TEXT, WARNING, tint
from app.widgets.thumbnails import Thumbnails, Tile


class PlayingGrid(Thumbnails):
    """A click, or the arrows and Space, choose tiles. With `strikes`, those are crossed out."""

    def __init__(self, columns: int, rows: int, *, strikes: bool = False) -> None:
        super().__init__()
        self._shape, self._strikes = (columns, rows), strikes
        self.kept_frames = 60 * columns * rows
        self.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSelectionRectVisible(False)
        self._timer.start()

    def image(self, row: int) -> QImage | None:
        tile = self.tiles[row]
        frames = self._images(tile, moving=True) or self._images(tile, moving=False)
        return frames[self._tick % len(frames)] if frames else None

    def set_tiles(self, tiles: Sequence[Tile]) -> None:
        self._films.discard()
        super().set_tiles(tiles)

    def _hover(self, row: int) -> None:
        """Every tile plays, wherever the mouse is."""

    def _advance(self) -> None:
        self._tick += 1
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.maximumViewportSize()
        width = room.width() - self.verticalScrollBar().sizeHint().width() - 4
        self.setGridSize(QSize(width // self._shape[0], room.height() // self._shape[1]))
        QListView.resizeEvent(self, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(WARNING), 3))
            for index in self.selectedIndexes() if self._strikes else ():
                box = self.visualRect(index).adjusted(
                    3, 3, -3, -2 * self.fontMetrics().height() - 5
                )
                painter.fillRect(box, tint(DEEP, 150))
                painter.drawLine(box.topLeft(), box.bottomRight())
                painter.drawLine(box.topRight(), box.bottomLeft())
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(QPen(QColor(TEXT), 1, Qt.PenStyle.DotLine))
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1))
