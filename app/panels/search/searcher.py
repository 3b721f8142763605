"""Querying the project's index, off the window's thread."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.controllers.proposals import ProposalScheduler
from app.jobs import motion_tasks
from app.jobs.threads import ThreadRunner
from app.state.session import Session
from locate_core.motion.formats.options import ReadOptions
from locate_core.project.project import Project
from locate_core.project.records import Moment
from locate_core.search.library import Library
from locate_core.search.outside import file_named
from locate_core.search.query import Answer, Example, Filters

_TOP = 40
_SETTLE_MS = 1500


class Searcher(QObject):
    answered = Signal(object)  # Answer
    copies_found = Signal(object)  # groups of clip ids

    def __init__(self, session: Session, scheduler: ProposalScheduler) -> None:
        super().__init__(session)
        self._session, self._thread = session, ThreadRunner(self)
        self.query: str | Moment | Example = ""
        self.filters = Filters()
        self.marks: dict[Moment, bool] = {}  # whether each is good
        self._library: Library | None = None  # only the thread uses it
        self._stale = True
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._find_copies)
        session.library_changed.connect(self._outdate)
        scheduler.indexed.connect(self._settle.start)
        self._settle.start()

    def ask(self, query: str | Moment | Example) -> None:
        """A file outside the project is read by a worker first, as that runs the network."""
        if isinstance(query, str) and (path := file_named(query)):
            options = ReadOptions(mappings=self._session.project.mappings())
            task = partial(motion_tasks.example, query, path, self._session.models.family, options)
            self._session.jobs.run_in_process(f"Reading {path.name}", task, self.ask, self)
            return
        self.query, self.marks = query, {}
        self.ask_again()

    def mark(self, moments: list[Moment], *, good: bool) -> None:
        """Marking a moment the same way twice takes the mark off."""
        for moment in moments:
            if self.marks.pop(moment, None) != good:
                self.marks[moment] = good
        self.ask_again()

    def ask_again(self) -> None:
        query, filters = self.query, self.filters
        good, bad = (
            [m for m, mark in self.marks.items() if mark == wanted] for wanted in (True, False)
        )
        self._thread.discard()
        if not query:
            self.answered.emit(Answer([], ""))
            return
        self._thread.run(
            lambda: self._current().search(query, _TOP, filters, good, bad),
            self.answered.emit,
            lambda error: self.answered.emit(Answer([], "", error.cause)),
        )

    def _outdate(self) -> None:
        self._stale = True

    def _current(self) -> Library:
        if self._stale or not self._library:
            self._stale = False
            with Project(self._session.project.path) as project:
                self._library = Library(project, self._library)
        return self._library

    def _find_copies(self) -> None:
        self._thread.run(lambda: self._current().copies(), self.copies_found.emit)
