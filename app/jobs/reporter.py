"""How a job talks to the window while it runs, from a thread or a process alike."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from locate_core.workflows.feedback import Feedback

Send: TypeAlias = Callable[[Any], object]
_EVERY_S = 0.05


@dataclass(frozen=True)
class JobStatus:
    title: str
    share: float | None = None  # how much is done, from 0 to 1; None if that is unknown


class Reporter(Feedback):
    """Sends progress as a `JobStatus`, and notes and warnings as strings."""

    def __init__(self, send: Send, check_stopped: Callable[[], None] = lambda: None) -> None:
        self.send, self._check_stopped = send, check_stopped
        self._title, self._sent_s = "", 0.0

    def note(self, text: str) -> None:
        self.send(text)

    def warn(self, text: str) -> None:
        self.send(text)

    def progress(self, title: str, share: float) -> None:
        self._check_stopped()
        if title != self._title or time.monotonic() > self._sent_s + _EVERY_S:
            self._title, self._sent_s = title, time.monotonic()
            self.send(JobStatus(title, share or None))
