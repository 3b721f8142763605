"""Long work on the project itself, such as an import: on a thread, with progress and a way to stop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from threading import Event
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Signal

from app.jobs.background import Background
from app.jobs.job import Step
from locate_core.errors import InputError

Progress: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]
_Result = TypeVar("_Result")


class ThreadJob(QObject):
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.step: Step | None = None
        self._thread, self._stopped = Background(self), Event()

    def run(
        self,
        title: str,
        work: Callable[[Progress], _Result],
        done: Callable[[_Result], object],
        failed: Callable[[InputError], object],
    ) -> None:
        """`work` can be stopped wherever it goes through a list by way of its argument."""
        stopped = self._stopped

        def track(items: Sequence[Any]) -> Iterator[Any]:
            for count, item in enumerate(items):
                if stopped.is_set():
                    raise InputError("Stopped")
                if len(items) > 1 and not count % (len(items) // 100 + 1):
                    self._show(Step(title, count / len(items)))
                yield item

        def end(deliver: Callable[[Any], object], outcome: object) -> None:
            self._show(None)
            deliver(outcome)

        self._show(Step(title))
        self._thread.run(
            lambda: work(track), lambda result: end(done, result), lambda error: end(failed, error)
        )

    def cancel(self) -> None:
        self._stopped.set()
        self._stopped = Event()

    def forget(self) -> None:
        self.cancel()
        self._thread.forget()
        self._show(None)

    def close(self) -> None:
        self.cancel()
        self._thread.close()

    def _show(self, step: Step | None) -> None:
        self.step = step
        self.progressed.emit()
