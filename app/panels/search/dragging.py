"""Dragging hits out of the window as files."""

from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, Qt, QTemporaryDir, QUrl
from PySide6.QtGui import QDrag, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication

from app.state.export_presets import ExportPresets
from app.state.session import Session
from locate_core.project.records import Moment
from locate_core.workflows.export_moments import Shot, cuts_for, write_cuts


class DragOut(QObject):
    """The files are written as the last export was, and last as long as the project is open."""

    def __init__(
        self,
        grid: QAbstractItemView,
        session: Session,
        chosen: Callable[[], list[Moment]],
        query: Callable[[], str],
    ) -> None:
        super().__init__(grid)
        self._grid, self._session, self._chosen, self._query = grid, session, chosen, query
        self._pressed_at: QPoint | None = None
        self._folder: QTemporaryDir | None = None
        grid.setDragEnabled(True)  # so that pressing on a selection keeps it
        grid.viewport().installEventFilter(self)

    def files(self) -> QMimeData:
        session, shots = self._session, [Shot(moment) for moment in self._chosen()]
        presets = ExportPresets(session.preferences)
        settings = presets.settings(presets.current)
        cuts = cuts_for(session.project, shots, settings, self._query())
        self._folder = self._folder or QTemporaryDir()
        written, faults = write_cuts(cuts, Path(mkdtemp(dir=self._folder.path())), settings)
        if faults:
            raise faults[0]
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in written])
        return data

    def eventFilter(self, viewport: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        place = event.position().toPoint()
        if event.type() != QEvent.Type.MouseMove:
            on_hit = (
                event.buttons() == Qt.MouseButton.LeftButton and self._grid.indexAt(place).isValid()
            )
            self._pressed_at = place if on_hit else None
            return False
        if self._pressed_at is None:
            return False
        if (place - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at = None
            self._session.guarded(self._drag)()
        return True

    def _drag(self) -> None:
        data, drag = self.files(), QDrag(self._grid)
        drag.setMimeData(data)
        drag.exec(Qt.DropAction.CopyAction)
