"""The training panel's pages, put together."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from app.panels.training.history import RunList
from app.panels.training.launch import Launch
from app.panels.training.monitor import Monitor
from app.panels.training.setup import Setup
from app.state.session import Session
from locate_core.training.reports import Report
from locate_core.training.runs import Run


class Training(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._session = session
        self.setup, self.monitor, self.history = Setup(session), Monitor(), RunList(session)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.setup)
        self._pages.addWidget(self.monitor)
        self.addTab(self._pages, "Train")
        self.addTab(self.history, "Runs")
        self.setup.requested.connect(self._begin)
        self.history.resumed.connect(self._begin)
        self.monitor.finished.connect(self._finished)
        self.monitor.dismissed.connect(lambda: self._pages.setCurrentWidget(self.setup))
        session.models.licence_changed.connect(self._list_runs)
        self._list_runs()

    @property
    def running(self) -> bool:
        return self.monitor.running

    def _begin(self, launch: Launch) -> None:
        self.setup.stop_checking()
        self.history.busy = True
        self.monitor.begin(launch)
        self._pages.setCurrentWidget(self.monitor)
        self.setCurrentWidget(self._pages)
        self.history.refresh()

    def _finished(self, run: Run) -> None:
        self.history.busy = False
        self._list_runs(run)
        if run.finished:
            self.setCurrentWidget(self.history)
            self._session.noticed.emit(f"Training has finished. {self.history.verdict.text()}")

    def _list_runs(self, chosen: Run | None = None) -> None:
        self.history.refresh(chosen)
        self.setup.form.offer_starts(
            [
                run
                for run, report in self.history.runs
                if run.finished and isinstance(report, Report)
            ]
        )
