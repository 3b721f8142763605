"""One-off background work on the open project, for any panel or dialog."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject
from shiboken6 import isValid

from app.jobs.processes import ProcessRunner
from app.jobs.reporter import JobStatus, Reporter
from app.jobs.runner import OnError
from app.jobs.threads import ThreadRunner
from app.jobs.worker import Task
from locate_core.errors import InputError
from locate_core.project.project import Project

_Result = TypeVar("_Result")


class ProjectJobs(QObject):
    """In each method, `done` is skipped if its `owner` has been deleted meanwhile."""

    def __init__(
        self, project: Project, failed: OnError, alerted: OnError, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._project, self._failed, self._alerted = project, failed, alerted
        self._quick = ThreadRunner(self)  # apart, so that a long import never holds up a list
        self.long = ThreadRunner(self)
        self.process = ProcessRunner(self)

    def run_in_thread(
        self,
        work: Callable[[Project], _Result],
        done: Callable[[_Result], object],
        owner: QObject | None = None,
    ) -> None:
        """`work` gets a connection of its own to the project."""
        deliver = partial(self._deliver, done, owner)
        self._quick.run(partial(self._with_connection, work), deliver, self._failed)

    def run_with_progress(
        self,
        title: str,
        work: Callable[[Project, Reporter], _Result],
        done: Callable[[_Result], object],
    ) -> None:
        """Like `run_in_thread`, with a progress bar and a Stop button."""
        reporter = self.long.reporter()
        self.long.run(
            lambda: self._with_connection(lambda project: work(project, reporter)),
            partial(self._deliver, done, None),
            self._failed,
            title,
        )

    def run_in_process(
        self,
        title: str,
        task: Task[_Result],
        done: Callable[[_Result], object],
        owner: QObject | None = None,
    ) -> None:
        """One at a time: a second is refused."""
        if self.process.status:
            self._failed(busy_error(self.process.status))
        else:
            deliver = partial(self._deliver, done, owner)
            self.process.run(JobStatus(title), task, deliver, self._alerted)

    def _with_connection(self, work: Callable[[Project], _Result]) -> _Result:
        with Project(self._project.path) as project:
            project.author = self._project.author
            return work(project)

    def _deliver(
        self, done: Callable[[_Result], object], owner: QObject | None, result: _Result
    ) -> None:
        if owner is None or isValid(owner):
            try:
                done(result)
            except InputError as error:
                self._failed(error)


def busy_error(status: JobStatus) -> InputError:
    return InputError(f"Wait for this to end, or stop it: {status.title}")
