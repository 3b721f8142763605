"""Everything that belongs to one open project: its session, controllers, panels and jobs.

Opening another project throws the workspace away, so no state can outlive its project.
"""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtWidgets import QDialog, QDockWidget, QMainWindow, QSplitter, QTabWidget, QWidget

from app.actions import label_as
from app.commands import Commands
from app.controllers.backups import BackupService
from app.controllers.coding import Coder
from app.controllers.exchange import LABEL_SUFFIXES, Exchange
from app.controllers.files import Files
from app.controllers.labels import LabelEditor
from app.controllers.learning import ProposalUpdater
from app.controllers.library import LibraryEditor
from app.controllers.proposals import ProposalScheduler
from app.controllers.quick_labels import QuickLabeller
from app.controllers.retracking import Retracker
from app.controllers.review import Review
from app.controllers.spans import SpanEditor
from app.controllers.speaker import Speaker
from app.controllers.tracks import TrackEditor
from app.dialogs.file_chooser import FileChooser
from app.dialogs.links import LinksDialog, mention_offers
from app.dialogs.messages import show_message
from app.jobs.runner import close_runners
from app.panels.agreement import AgreementPanel
from app.panels.labels.classes import ClassList, ask_class
from app.panels.labels.fields import LabelFields
from app.panels.labels.inspector import Inspector
from app.panels.library.panel import Library
from app.panels.search.panel import Search
from app.panels.status import JobProgress, Status
from app.panels.table.panel import LabelTable
from app.panels.timeline.panel import Timeline
from app.panels.training.panel import Training
from app.panels.video.linked import LinkedViews
from app.panels.video.mouse import BoxMouse
from app.panels.video.view import VideoView
from app.panels.viewport.panel import Viewer
from app.panels.viewport.stage import Stage
from app.state.preferences import Preferences
from app.state.recordings import Recordings
from app.state.session import Session
from app.widgets.basic import column, divider
from app.widgets.docks import add_dock, open_temporary
from locate_core.errors import InputError
from locate_core.project.project import Project

_Area = Qt.DockWidgetArea


class Workspace(QMainWindow):
    def __init__(self, project: Project, preferences: Preferences, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowFlags(Qt.WindowType.Widget)  # Only a QMainWindow has docks.
        self.resize(window.size())
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # A click anywhere leaves a text field.
        self.preferences, self.ask = preferences, FileChooser(self, preferences)
        self.session = session = Session(project, preferences, self)
        self.playback, self.stage = session.playback, Stage(self)
        self.recordings = Recordings(session)
        self.speaker = Speaker(session.playback, self.recordings)
        self.review = Review(session, self.ask_class)
        self.labels, self.tracks = LabelEditor(session, self), TrackEditor(session)
        self.spans = SpanEditor(session, self.ask_class, self.labels.ask_text)
        self.coder = Coder(session, lambda name: label_as(name, self), self)
        self.scheduler, self.retracker = ProposalScheduler(session), Retracker(session)
        self.updater = ProposalUpdater(session)
        self.quick_labels = QuickLabeller(session, self.updater)
        self.backups = BackupService(session)
        self.files, self.exchange = Files(session, self.ask), Exchange(session, self.ask)
        self.library_editor = LibraryEditor(session, self.ask)
        self.commands = commands = Commands(self)

        self.video_view = VideoView(session)
        self.box_mouse = BoxMouse(self.video_view, session, self.tracks)
        self.viewer = Viewer(session, self.stage, self.video_view, commands)
        self.linked = LinkedViews(session.playback, self.recordings)
        self.library = Library(session, self.scheduler, commands)
        self.search = Search(session, self.scheduler, commands)
        self.classes = ClassList(session, commands)
        self.inspector = Inspector(session, self.spans, commands)
        self.fields = LabelFields(session)
        self.training = Training(session)
        self.timeline = Timeline(
            session, self.spans, self.scheduler, self.coder, self.recordings, commands
        )
        jobs = [
            JobProgress(self.scheduler.takes.job, self.scheduler.takes.cancel),
            JobProgress(self.scheduler.videos.job, self.scheduler.videos.cancel),
            JobProgress(self.retracker.job, self.retracker.stop),
            JobProgress(session.jobs.process),
            JobProgress(session.jobs.long),
        ]
        self.status = Status(session, jobs, commands)
        self._lay_out()
        self._connect()
        self._refresh()

    def _connect(self) -> None:
        session = self.session
        self.search.searcher.copies_found.connect(self.library.clips.set_copies)
        self.training.monitor.progressed.connect(self.status.training.setText)
        self.scheduler.takes.finished.connect(self.status.show_device)
        self.training.history.details_requested.connect(self._show_run)
        self.scheduler.indexed.connect(self.updater.request)
        self.exchange.merged.connect(self.show_agreement)
        session.clip_changed.connect(lambda: mention_offers(session))
        session.failed.connect(self._report)
        session.alerted.connect(lambda error: show_message(self, str(error)))
        for signal in (
            session.clip_changed,
            session.edited,
            session.selection.changed,
            session.playback.changed,
            session.history.indexChanged,
            self.search.searcher.answered,
            self.search.grid.model().modelReset,
        ):
            signal.connect(self._refresh)

    def _lay_out(self) -> None:
        views = QSplitter(childrenCollapsible=False)
        views.addWidget(self.viewer)
        views.addWidget(self.linked)
        views.setSizes([1000, 1000])
        self.setCentralWidget(views)
        self.setStatusBar(self.status)
        self.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        labels = QWidget()
        column(labels, self.classes, divider(), self.inspector, self.fields)
        left = self._docks(_Area.LeftDockWidgetArea, Library=self.library, Search=self.search)
        right = self._docks(_Area.RightDockWidgetArea, Labels=labels, Training=self.training)
        bottom = self._docks(_Area.BottomDockWidgetArea, Timeline=self.timeline)
        self.resizeDocks([left, right], [300, 290], Qt.Orientation.Horizontal)
        self.resizeDocks([bottom], [self.height() // 3], Qt.Orientation.Vertical)
        self._default_layout = self.saveState()
        if isinstance(saved := self.preferences.value("panels"), QByteArray):
            self.restoreState(saved)

    def _docks(self, area: Qt.DockWidgetArea, **panels: QWidget) -> QDockWidget:
        """Add panels as tabs, named by the keywords. Returns the first dock, which is in front."""
        first, *_ = [add_dock(self, area, title, panel) for title, panel in panels.items()]
        first.raise_()
        return first

    def show_agreement(self) -> None:
        open_temporary(self, _Area.RightDockWidgetArea, "Agreement", AgreementPanel(self.session))

    def show_scheme(self) -> None:
        from app.dialogs.scheme import SchemeDialog  # The label formats are slow to load.

        SchemeDialog(self, self.session, self.ask).show()

    def show_statistics(self) -> None:
        from app.dialogs.statistics import StatisticsDialog

        StatisticsDialog(self, self.session, self.ask).show()

    def show_links(self) -> None:
        LinksDialog(self, self.session, self.recordings, self.ask).show()

    def show_labels(self) -> None:
        open_temporary(self, _Area.BottomDockWidgetArea, "All labels", LabelTable(self.session))

    def _show_run(self, details: QWidget) -> None:
        open_temporary(self, _Area.BottomDockWidgetArea, "Run details", details)

    def reset_panels(self) -> None:
        self.restoreState(self._default_layout)

    def bring_up(self, panel: QWidget | None, field: QWidget | None = None) -> None:
        if panel and (dock := panel.parentWidget()):
            dock.show()
            dock.raise_()
        if field:
            field.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def ask_class(self, chosen: Callable[[str], object]) -> None:
        ask_class(self, self.session, chosen)

    def _refresh(self) -> None:
        clip, project = self.session.clip, self.session.project.path.stem
        self.setWindowTitle(f"{clip.key} — {project}" if clip else project)
        self.commands.refresh()

    def _report(self, error: InputError) -> None:
        """An error about a file gets a dialog. Any other only goes to the status bar."""
        if error.path:
            show_message(self, str(error))
        else:
            self.status.notice(error.cause)

    def open_dropped(self, paths: list[Path]) -> None:
        labels = [path for path in paths if path.suffix.lower() in LABEL_SUFFIXES]
        self.session.guarded(lambda: self.files.open_paths([p for p in paths if p not in labels]))()
        for path in labels:
            self.exchange.preview(path)

    def shut_down(self) -> None:
        """End all background work, and close the project."""
        self.preferences.setValue("panels", self.saveState())
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.setFocus()  # A field that is being typed in keeps its text as it loses the focus.
        self.session.remember_clip()
        self.session.open_clip(None)
        self.backups.close()
        close_runners(self)
        for timer in self.findChildren(QTimer):
            timer.stop()
        self.session.project.close()
