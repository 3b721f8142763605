"""A grid of small pictures that play under the mouse."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QAbstractListModel, QEvent, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.jobs.threads import ThreadRunner
from app.panels.library.model import Index
from app.panels.video.frames import as_image
from app.widgets.theme import ACCENT, DEEP, MUTED, TEXT
from locate_core.video import Picture

FRAME_S = 1 / 12
SIZE = (160, 120)
_NARROWEST = 130


@dataclass(frozen=True)
class Tile:
    key: Hashable  # the same pictures have the same key
    title: str
    detail: str
    pictures: Callable[[bool], Sequence[Picture]]  # all of them, or else one; run on a thread
    badge: QIcon = field(default_factory=QIcon)


class Tiles(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.tiles)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self.tiles[index.row()].title if role == Qt.ItemDataRole.DisplayRole else None


class Thumbnails(QListView):
    """The grid. It renders only the tiles that come into sight."""

    def __init__(self) -> None:
        super().__init__(viewMode=QListView.ViewMode.IconMode)
        self.setMouseTracking(True)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tiles = Tiles()
        self.setModel(self._tiles)
        self.setItemDelegate(_Painter(self))
        self.images: dict[tuple[Hashable, bool], list[QImage]] = {}
        self.kept_frames = 400
        self._asked: set[tuple[Hashable, bool]] = set()
        self._stills, self._films = ThreadRunner(self), ThreadRunner(self)
        self._hovered, self._tick = -1, 0
        self._timer = QTimer(self, interval=round(1000 * FRAME_S))
        self._timer.timeout.connect(self._advance)
        self.entered.connect(lambda index: self._hover(index.row()))
        self.viewportEntered.connect(lambda: self._hover(-1))

    @property
    def tiles(self) -> Sequence[Tile]:
        return self._tiles.tiles

    def set_tiles(self, tiles: Sequence[Tile]) -> None:
        self._stills.discard()
        self._asked.clear()
        self._hover(-1)
        self._tiles.beginResetModel()
        self._tiles.tiles = tiles
        self._tiles.endResetModel()

    def rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def choose(self, row: int) -> None:
        self.setCurrentIndex(self._tiles.index(row))

    def image(self, row: int) -> QImage | None:
        tile = self.tiles[row]
        film = self._images(tile, moving=True) if row == self._hovered else None
        frames = film or self._images(tile, moving=False)
        return frames[self._tick % len(frames)] if frames else None

    def _images(self, tile: Tile, *, moving: bool) -> list[QImage] | None:
        key = (tile.key, moving)
        if key not in self.images and key not in self._asked:
            self._asked.add(key)
            thread = self._films if moving else self._stills
            thread.run(
                lambda: list(map(as_image, tile.pictures(moving))),
                partial(self._keep, key),
            )
        return self.images.get(key)

    def _keep(self, key: tuple[Hashable, bool], images: list[QImage]) -> None:
        self.images[key] = images
        self._asked.discard(key)
        while sum(map(len, self.images.values())) > self.kept_frames:
            del self.images[next(iter(self.images))]
        self.viewport().update()

    def _hover(self, row: int) -> None:
        self._films.discard()
        self._asked = {key for key in self._asked if not key[1]}
        self._hovered, self._tick = row, 0
        self._timer.start() if row >= 0 else self._timer.stop()
        self.viewport().update()

    def _advance(self) -> None:
        self._tick += 1
        self.update(self._tiles.index(self._hovered))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(-1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 2
        width = room // max(1, room // _NARROWEST)
        self.setGridSize(
            QSize(width, width * SIZE[1] // SIZE[0] + 2 * self.fontMetrics().height() + 6)
        )
        super().resizeEvent(event)


class _Painter(QStyledItemDelegate):
    def __init__(self, grid: Thumbnails) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, metrics = self._grid.tiles[index.row()], option.fontMetrics
        box = option.rect.adjusted(3, 3, -3, -3)
        frame = box.adjusted(0, 0, 0, -2 * metrics.height() - 2)
        painter.fillRect(frame, QColor(DEEP))
        if image := self._grid.image(index.row()):
            place = QRect(
                frame.topLeft(),
                image.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio),
            )
            place.moveCenter(frame.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, image)
        tile.badge.paint(painter, frame.right() - 22, frame.top() + 4, 18, 18)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QColor(ACCENT))
            painter.drawRects([frame.adjusted(0, 0, -1, -1), frame.adjusted(-1, -1, 0, 0)])
        for line, (text, colour) in enumerate(((tile.title, TEXT), (tile.detail, MUTED))):
            painter.setPen(QColor(colour))
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
            painter.drawText(
                box.left(), frame.bottom() + 2 + line * metrics.height() + metrics.ascent(), shown
            )
