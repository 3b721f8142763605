"""Running functions on a thread: for reading files and the project, which needs no torch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any, NamedTuple, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from app.jobs.runner import JobStatus, OnError, Runner
from locate_core.errors import InputError

_Result = TypeVar("_Result")
# Iterates over a list while it reports progress, and raises once the user has pressed Stop.
Tracker: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]


class _Job(NamedTuple):
    done: Callable[[Any], object]
    failed: OnError
    title: str


class ThreadRunner(Runner):
    """One thread, which runs its jobs in order."""

    _finished = Signal(object)  # Future
    _advanced = Signal(object)  # JobStatus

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

    def stop_check(self) -> Callable[[], None]:
        """For a job that is about to be run: a function that raises once it has been stopped."""
        stopped = self._stopped

        def check() -> None:
            if stopped.is_set():
                raise InputError("Stopped")

        return check

    def tracker(self, title: str) -> Tracker:
        """For a job that is about to be run. It can be stopped wherever it uses this."""
        check = self.stop_check()

        def track(items: Sequence[Any]) -> Iterator[Any]:
            for count, item in enumerate(items):
                check()
                if len(items) > 1 and not count % (len(items) // 100 + 1):
                    self._advanced.emit(JobStatus(title, count / len(items)))
                yield item

        return track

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

    def _advance(self, status: JobStatus) -> None:
        if self.status:
            self._set_status(status)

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
