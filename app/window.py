"""The top-level window. It holds one workspace, and builds a new one for each project."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from app.dialogs.messages import confirm
from app.state.preferences import Preferences
from app.workspace import Workspace
from locate_core.project.project import Project

_ROOMY = QSize(1600, 1000)
_TRAINING = "Opening another project stops the training run. You can resume it later, under Runs."


class Window(QMainWindow):
    def __init__(self, project: Project, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(_ROOMY))
        if self.size() != _ROOMY:  # Its frame would push the status bar off the screen.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(saved := preferences.value("geometry"), QByteArray):
            self.restoreGeometry(saved)
        self.workspace = self._install(project)

    def _install(self, project: Project) -> Workspace:
        workspace = Workspace(project, self._preferences, self)
        self.setCentralWidget(workspace)  # which deletes the one before
        self.menuBar().clear()
        for menu in workspace.commands.menus:
            self.menuBar().addMenu(menu)
        self.setWindowTitle(workspace.windowTitle())
        workspace.windowTitleChanged.connect(self.setWindowTitle)
        # Queued, so that the old workspace's code has returned by the time that it is shut down.
        workspace.files.project_chosen.connect(self._offer, Qt.ConnectionType.QueuedConnection)
        workspace.timeline.view.setFocus()
        return workspace

    def _offer(self, project: Project, media: Sequence[Path]) -> None:
        if self.workspace.training.running:
            box = confirm(self, _TRAINING, "Open it", lambda: self._switch(project, media))
            box.rejected.connect(project.close)
        else:
            self._switch(project, media)

    def _switch(self, project: Project, media: Sequence[Path]) -> None:
        self.workspace.shut_down()
        self.workspace = self._install(project)
        self.workspace.session.start(media)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        from_outside = not event.source()  # and not a hit on its way out
        if from_outside and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(
                Qt.DropAction.CopyAction
            )  # A move would have the source delete them.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        urls = event.mimeData().urls()
        self.workspace.open_dropped([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self._preferences.setValue("geometry", self.saveGeometry())
        self.workspace.shut_down()
        self._preferences.sync()
