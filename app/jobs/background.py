"""Running a function on a thread, and getting its result back on the window's."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from locate_core.errors import InputError

_Result = TypeVar("_Result")
_Replies: TypeAlias = tuple[Callable[[Any], object], Callable[[InputError], object]]


class Background(QObject):
    """Does one job at a time, in order."""

    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._jobs: dict[Future[Any], _Replies] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def run(
        self,
        work: Callable[[], _Result],
        done: Callable[[_Result], object],
        failed: Callable[[InputError], object],
    ) -> None:
        job = self._thread.submit(work)
        self._jobs[job] = (done, failed)
        job.add_done_callback(self._finished.emit)

    def forget(self) -> None:
        """Skip the jobs that are waiting, and ignore the result of the one that is running."""
        jobs, self._jobs = self._jobs, {}
        for job in jobs:
            job.cancel()

    def close(self) -> None:
        self.forget()
        self._thread.shutdown()

    def _deliver(self, job: Future[Any]) -> None:
        if job in self._jobs:
            done, failed = self._jobs.pop(job)
            if isinstance(error := job.exception(), InputError):
                failed(error)
            else:
                done(job.result())

    def finish(self) -> None:
        """Wait for the jobs, but drop their results."""
        self._jobs = {}
        self._thread.shutdown()
