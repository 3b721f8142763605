"""What the two ways of running work in the background have in common."""

from collections.abc import Callable
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from app.jobs.reporter import JobStatus
from locate_core.errors import InputError

OnError: TypeAlias = Callable[[InputError], object]


class Runner(QObject):
    """Runs work off the window's thread, and calls back on it."""

    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.status: JobStatus | None = None  # what the status bar shows

    def stop(self) -> None:
        """End the work that is under way, as the Stop button asks."""
        raise NotImplementedError

    def close(self) -> None:
        """Stop for good. No callback is called after this."""
        raise NotImplementedError

    def _set_status(self, status: JobStatus | None) -> None:
        self.status = status
        self.progressed.emit()


def close_runners(owner: QObject) -> None:
    """Close every runner that `owner` or one of its descendants has made."""
    for runner in owner.findChildren(Runner):
        runner.close()
