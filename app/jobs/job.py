"""One long piece of work at a time, in a worker process, with progress and a way to stop it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from app.jobs.background import Background
from app.jobs.worker import Send, Task, Worker
from locate_core.errors import InputError

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Step:
    """News that the status bar shows."""

    title: str
    share: float | None = None


class Job(QObject):
    progressed = Signal()
    _told = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.step: Step | None = None  # None while there is nothing to do
        self._worker: Worker | None = None
        self._thread = Background(self)
        self._heard: Send | None = None
        self._told.connect(self._hear, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        step: Step,
        task: Task[_Result],
        done: Callable[[_Result], object],
        failed: Callable[[InputError], object],
        heard: Send | None = None,
    ) -> None:
        """Work that is under way is dropped. A worker that has died is replaced."""
        self.cancel()
        if not (self._worker and self._worker.alive):
            self._worker = Worker()
        worker, self._heard = self._worker, heard

        def then(deliver: Callable[[Any], object]) -> Callable[[Any], None]:
            def end(outcome: Any) -> None:
                self.step = None
                deliver(outcome)
                self.progressed.emit()

            return end

        self._thread.run(
            lambda: worker.call(task, lambda news: self._told.emit(worker, news)),
            then(done),
            then(failed),
        )
        self._show(step)

    def cancel(self) -> None:
        if self.step:
            self.restart()
            self._show(None)

    def restart(self) -> None:
        self._thread.forget()
        if self._worker:
            self._worker.stop()
        self._worker = None

    def close(self) -> None:
        self.restart()
        self._thread.close()

    def _hear(self, worker: Worker, news: object) -> None:
        if worker is self._worker and self.step:
            if isinstance(news, Step):
                self._show(news)
            elif self._heard:
                self._heard(news)

    def _show(self, step: Step | None) -> None:
        self.step = step
        self.progressed.emit()
