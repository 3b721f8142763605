"""Running functions in a worker process: for torch, which could stall the window or crash it."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from app.jobs.reporter import JobStatus, Send
from app.jobs.runner import OnError, Runner
from app.jobs.threads import ThreadRunner
from app.jobs.worker import Task, Worker, WorkerDiedError

_Result = TypeVar("_Result")


class ProcessRunner(Runner):
    """One task at a time. The process starts when first needed, and again after a crash."""

    _received = Signal(object, object)  # the Worker, and its message

    def __init__(self, parent: QObject, niceness: int = 5) -> None:
        """By default the process gives way to playback."""
        super().__init__(parent)
        self._niceness = niceness
        self._worker: Worker | None = None
        self._listener = ThreadRunner(self)
        self._on_message: Send | None = None
        self._received.connect(self._dispatch, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        status: JobStatus,
        task: Task[_Result],
        done: Callable[[_Result], object],
        failed: OnError,
        on_message: Send | None = None,
    ) -> None:
        """Stops any task that is running. `on_message` gets what the task sends, bar `JobStatus`."""
        self.stop()
        if not (self._worker and self._worker.alive):
            self._worker = Worker(self._niceness)
        worker, self._on_message = self._worker, on_message
        self._listener.run(
            lambda: worker.call(task, partial(self._received.emit, worker)),
            partial(self._end, done),
            partial(self._end, failed),
        )
        self._set_status(status)

    def stop(self) -> None:
        if self.status:
            self._kill()
            self._set_status(None)

    def release(self) -> None:
        """Stop, and end the process even if it is idle, which frees its memory."""
        self.stop()
        self._kill()

    def close(self) -> None:
        self._kill()
        self._listener.close()

    def _kill(self) -> None:
        self._listener.discard()
        if self._worker:
            self._worker.kill()
        self._worker = None

    def _end(self, deliver: Callable[[Any], object], outcome: object) -> None:
        if isinstance(outcome, WorkerDiedError):
            self._kill()  # If it is still there, its state cannot be trusted.
        self.status = None
        try:
            deliver(outcome)  # This may start the next task, and then the status never flickers.
        finally:
            self.progressed.emit()

    def _dispatch(self, worker: Worker, message: object) -> None:
        if worker is not self._worker or not self.status:
            return
        if isinstance(message, JobStatus):
            self._set_status(message)
        elif self._on_message:
            self._on_message(message)
