"""The main window: it lays the panels out around one session."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from app.commands import Commands
from app.dialogs.files import Files
from app.dialogs.messages import show_error
from app.dialogs.picker import Choice, pick
from app.labels.inspector import Inspector
from app.labels.vocabulary import Vocabulary, class_choices
from app.library.panel import Library
from app.review import Review
from app.session import Session
from app.status import Status
from app.theme import icon
from app.timeline.panel import Timeline
from app.viewport.panel import Viewer
from app.viewport.stage import Stage
from locate_core.errors import InputError
from locate_core.project.project import Project

_Area = Qt.DockWidgetArea


class Window(QMainWindow):
    def __init__(self, project: Project, settings: QSettings) -> None:
        super().__init__()
        self._settings = settings
        self.session = session = Session(project, self)
        self.playback, self.review, self.stage = session.playback, Review(session), Stage(self)
        self.files, self.commands = Files(self, session, settings), Commands(self)

        self.viewer = Viewer(session, self.stage, self.commands)
        self.library = Library(session, self.commands)
        self.vocabulary = Vocabulary(session, self.commands)
        self.inspector = Inspector(session, self.review, self.commands)
        self.timeline = Timeline(session, self.review, self.commands)
        self.status = Status(session, self.commands)
        self._lay_out()
        self.setAcceptDrops(True)

        self.timeline.mouse.drawn.connect(self.name_span)
        session.failed.connect(self._report)
        for signal in (
            session.project_changed,
            session.clip_changed,
            session.spans.selection_changed,
            session.playback.changed,
            session.proposing.progressed,
            session.history.indexChanged,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.setCentralWidget(self.viewer)
        self.setStatusBar(self.status)
        left = self._dock("Library", self.library, _Area.LeftDockWidgetArea)
        right = self._dock("Classes", self.vocabulary, _Area.RightDockWidgetArea)
        lower_right = self._dock("Selection", self.inspector, _Area.RightDockWidgetArea)
        bottom = self._dock("Timeline", self.timeline, _Area.BottomDockWidgetArea)
        bottom.setTitleBarWidget(QWidget())
        bottom.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 940)))
        self.resizeDocks([left, right], [250, 240], Qt.Orientation.Horizontal)
        self.resizeDocks([right, lower_right, bottom], [600, 100, 270], Qt.Orientation.Vertical)
        self._first_state = self.saveState()
        for name, restore in (("geometry", self.restoreGeometry), ("panels", self.restoreState)):
            if isinstance(saved := self._settings.value(name), QByteArray):
                restore(saved)
        self.timeline.view.setFocus()

    def _dock(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        return dock

    def reset_panels(self) -> None:
        self.restoreState(self._first_state)

    def find_clip(self) -> None:
        if dock := self.library.parentWidget():
            dock.show()
        self.library.filter.setFocus()
        self.library.filter.selectAll()

    def ask_class(self, chosen: Callable[[str], object]) -> None:
        def invent(name: str) -> Choice[str]:
            return Choice(name, name, icon("plus"), "new class")

        pick(self, "Press a digit, or type a name", class_choices(self.session), chosen, invent)

    def name_span(self, start_s: float, end_s: float) -> None:
        self.playback.set_playing(False)
        self.ask_class(lambda name: self.review.add(name, start_s, end_s))

    def finish_marking(self) -> None:
        if span := self.review.marked_span():
            self.name_span(*span)

    def _refresh(self) -> None:
        clip, project = self.session.clip, self.session.project.path.stem
        self.setWindowTitle(f"{clip.key} — {project}" if clip else project)
        self.commands.refresh()

    def _report(self, error: InputError) -> None:
        """Trouble with a file needs an answer. A key that did not apply needs only a word."""
        if error.path:
            show_error(self, error)
        else:
            self.status.notice(error.cause)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(
                Qt.DropAction.CopyAction
            )  # "move" would have the source delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        try:
            self.files.open_paths(
                [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
            )
        except InputError as error:
            self._report(error)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.setValue("panels", self.saveState())
        self._settings.sync()
        self.session.close()
