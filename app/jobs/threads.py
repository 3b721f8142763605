"""Running functions on a thread: for reading files and the project, which needs no torch."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from app.jobs.reporter import JobStatus, Reporter
from app.jobs.runner import OnError, Runner
from locate_core.errors import InputError

_Result = TypeVar("_Result")


class _Job(NamedTuple):
    done: Callable[[Any], object]
    failed: OnError
    title: str


class ThreadRunner(Runner):
    """One thread, which runs its jobs in order."""

    _finished = Signal(object)  # Future
    _advanced = Signal(object)  # what a Reporter sent

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._jobs: dict[Future[Any], _Job] = {}
        self._stopped, self._closed = Event(), False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._advanced.connect(self._advance, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def run(
        self,
        work: Callable[[], _Result],
        done: Callable[[_Result], object],
        failed: OnError = lambda _: None,
        title: str = "",
    ) -> None:
        """A job with a `title` shows in the status bar."""
        if self._closed:
            return
        future = self._thread.submit(work)
        self._jobs[future] = _Job(done, failed, title)
        future.add_done_callback(self._finished.emit)
        if title and not self.status:
            self._set_status(JobStatus(title))

    def reporter(self) -> Reporter:
        """For a job that is about to be run. The job can be stopped wherever it reports progress."""
        stopped = self._stopped

        def check() -> None:
            if stopped.is_set():
                raise InputError("Stopped")

        return Reporter(self._advanced.emit, check)

    def stop(self) -> None:
        """A job that runs to its end all the same is still delivered: it may have made an edit."""
        self._stopped.set()
        self._stopped = Event()

    def discard(self) -> None:
        """Skip the jobs that are waiting, stop the one that is running, and ignore its result."""
        self.stop()
        jobs, self._jobs = self._jobs, {}
        for future in jobs:
            future.cancel()

    def close(self) -> None:
        self._closed = True
        self.discard()
        self._thread.shutdown()

    def _advance(self, message: object) -> None:
        if self.status and isinstance(message, JobStatus):
            self._set_status(replace(self.status, share=message.share))

    def _deliver(self, future: Future[Any]) -> None:
        if not (job := self._jobs.pop(future, None)):
            return
        if job.title:
            waiting = (JobStatus(other.title) for other in self._jobs.values() if other.title)
            self._set_status(next(waiting, None))
        if isinstance(error := future.exception(), InputError):
            job.failed(error)
        else:
            job.done(future.result())
