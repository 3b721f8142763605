"""The main window: it lays the panels out around one session."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from app.commands import Commands
from app.controllers.backups import BackupService
from app.controllers.detection import ActorDetection
from app.controllers.exchange import LABEL_SUFFIXES, Exchange
from app.controllers.files import Files
from app.controllers.proposals import ProposalScheduler
from app.controllers.review import Review
from app.controllers.tracks import Tracking
from app.dialogs.file_chooser import FileChooser
from app.dialogs.messages import show_message
from app.panels.labels.classes import ClassList, ask_class
from app.panels.labels.inspector import Inspector
from app.panels.library.panel import Library
from app.panels.search.panel import Search
from app.panels.status import JobProgress, Status
from app.panels.timeline.panel import Timeline
from app.panels.training.panel import Training
from app.panels.video.mouse import BoxMouse
from app.panels.video.view import VideoView
from app.panels.viewport.panel import Viewer
from app.panels.viewport.stage import Stage
from app.state.session import Session
from app.widgets.basic import column
from locate_core.errors import InputError
from locate_core.project.project import Project

_Area = Qt.DockWidgetArea
_ROOMY = QSize(1600, 1000)


class Window(QMainWindow):
    def __init__(self, project: Project, settings: QSettings) -> None:
        super().__init__()
        self.settings, self.ask = settings, FileChooser(self, settings)
        self.session = session = Session(project, self)
        self.playback, self.stage = session.playback, Stage(self)
        self.review, self.tracking = Review(session), Tracking(session)
        self.scheduler, self.detection = ProposalScheduler(session), ActorDetection(session)
        self.backups = BackupService(session)
        self.files, self.exchange = Files(session, self.ask), Exchange(session, self.ask)
        self.commands = commands = Commands(self)

        self.video_view = VideoView(session, self.detection.detections)
        self.box_mouse = BoxMouse(self.video_view, session, self.tracking)
        self.viewer = Viewer(session, self.stage, self.video_view, commands)
        self.library = Library(session, self.scheduler, commands)
        self.search = Search(session, self.scheduler, commands)
        self.classes = ClassList(session, commands)
        self.inspector = Inspector(session, self.review, commands)
        self.training = Training(session)
        self.timeline = Timeline(session, self.review, self.scheduler.queue, commands)
        gauges = [
            JobProgress(self.scheduler.queue.job, self.scheduler.queue.cancel),
            JobProgress(self.detection.job, self.detection.stop),
            JobProgress(session.process_job, session.process_job.cancel),
            JobProgress(session.thread_job, session.thread_job.cancel),
        ]
        self.status = Status(session, gauges, commands)
        self._lay_out()
        self._connect()
        self.setAcceptDrops(True)
        self._refresh()

    @property
    def editor(self) -> Review | Tracking:
        """In a video the keys act on tracks, unless a span is selected."""
        return (
            self.tracking
            if self.session.video and not self.session.spans.selection
            else self.review
        )

    def _connect(self) -> None:
        session = self.session
        self.timeline.mouse.drawn.connect(self.name_span)
        self.detection.progressed.connect(self.video_view.update)
        self.search.searcher.copies_found.connect(self.library.clips.set_copies)
        self.training.monitor.progressed.connect(self.status.training.setText)
        self.scheduler.queue.finished.connect(
            lambda found: self.status.device.setText(f"{found.device.upper()} ")
        )
        self.commands["clear"].triggered.connect(self.box_mouse.cancel)
        session.failed.connect(self._report)
        session.alerted.connect(lambda error: show_message(self, str(error)))
        for signal in (
            session.project_changed,
            session.clip_changed,
            session.edited,
            session.spans.selection_changed,
            session.actors.selection_changed,
            session.playback.changed,
            session.history.indexChanged,
            self.search.searcher.answered,
            self.search.collections.currentIndexChanged,
        ):
            signal.connect(self._refresh)

    def _lay_out(self) -> None:
        self.setCentralWidget(self.viewer)
        self.setStatusBar(self.status)
        self.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        labels = QWidget()
        column(labels, self.classes, self.inspector)
        left = self._docks(_Area.LeftDockWidgetArea, Library=self.library, Search=self.search)
        right = self._docks(_Area.RightDockWidgetArea, Labels=labels, Training=self.training)
        bottom = self._docks(_Area.BottomDockWidgetArea, Timeline=self.timeline)
        self.resize(self.screen().availableSize().boundedTo(_ROOMY))
        if self.size() != _ROOMY:  # Its frame would push the status bar off the screen.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.resizeDocks([left, right], [300, 290], Qt.Orientation.Horizontal)
        self.resizeDocks([bottom], [self.height() // 3], Qt.Orientation.Vertical)
        self._first_state = self.saveState()
        for name, restore in (("geometry", self.restoreGeometry), ("panels", self.restoreState)):
            if isinstance(saved := self.settings.value(name), QByteArray):
                restore(saved)
        self.timeline.view.setFocus()

    def _docks(self, area: Qt.DockWidgetArea, **panels: QWidget) -> QDockWidget:
        """As tabs, which name them, so they need no title bars."""
        docks = []
        for title, panel in panels.items():
            docks.append(dock := QDockWidget(title, self))
            dock.setObjectName(title)
            dock.setWidget(panel)
            dock.setTitleBarWidget(QWidget())
            self.addDockWidget(area, dock)
            if dock is not docks[0]:
                self.tabifyDockWidget(docks[0], dock)
        docks[0].raise_()
        return docks[0]

    def reset_panels(self) -> None:
        self.restoreState(self._first_state)

    def bring_up(self, panel: QWidget, field: QWidget | None = None) -> None:
        if dock := panel.parentWidget():
            dock.show()
            dock.raise_()
        if field:
            field.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def ask_class(self, chosen: Callable[[str], object]) -> None:
        ask_class(self, self.session, chosen)

    def name_span(self, start_s: float, end_s: float) -> None:
        self.playback.set_playing(False)
        editor = self.tracking if self.session.actors.selection else self.review
        self.ask_class(lambda name: editor.add(name, start_s, end_s))

    def _refresh(self) -> None:
        clip, project = self.session.clip, self.session.project.path.stem
        self.setWindowTitle(f"{clip.key} — {project}" if clip else project)
        self.commands.refresh()

    def _report(self, error: InputError) -> None:
        """Trouble with a file needs an answer. A key that did not apply needs only a word."""
        if error.path:
            show_message(self, str(error))
        else:
            self.status.notice(error.cause)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            # A move would have the source delete them.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        labels = [path for path in paths if path.suffix.lower() in LABEL_SUFFIXES]
        self.session.guarded(lambda: self.files.open_paths([p for p in paths if p not in labels]))()
        for path in labels:
            self.exchange.preview(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("panels", self.saveState())
        self.settings.sync()
        self.session.remember_clip()
        self.session.open_clip(None)
        for panel in (self.training, self.search, self.library):
            panel.shut_down()
        for work in (
            self.scheduler.queue,
            self.detection.job,
            self.video_view.frames,
            self.backups,
            self.session,
        ):
            work.close()
