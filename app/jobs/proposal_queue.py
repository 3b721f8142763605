"""Clips that wait for a model's proposals, and the worker process that goes through them."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any, TypeAlias

from PySide6.QtCore import QObject, Signal

from app.jobs.processes import ProcessRunner
from app.jobs.reporter import JobStatus
from app.jobs.worker import Task, WorkerDiedError
from locate_core.errors import InputError
from locate_core.project.records import Clip

MakeTask: TypeAlias = Callable[[list[Clip], str], Task[Any]]  # from a batch, and its job's title


class ProposalQueue(QObject):
    finished = Signal(object)  # a task's result
    received = Signal(object, object)  # a batch's first Clip, and a message from its task
    gave_up = Signal(object, object)  # a Clip that killed the worker twice, and the InputError
    failed = Signal(object)  # an InputError that has emptied the queue

    def __init__(self, title: str, batch_size: int, make_task: MakeTask, parent: QObject) -> None:
        super().__init__(parent)
        self.job = ProcessRunner(self)
        self._title, self._batch_size, self._make_task = title, batch_size, make_task
        self._waiting: dict[int, Clip] = {}
        self._running: dict[int, Clip] = {}
        self._done_count = 0
        self._alone = 0  # how many of the next batches hold a single clip
        self._has_worked = False
        self._retried: set[int] = set()  # the clips that were running when the worker died
        self._given_up: set[int] = set()  # and those that were when it died again

    @property
    def remaining(self) -> int:
        return len(self._waiting) + len(self._running)

    def expects(self, clip_id: int) -> bool:
        return clip_id in self._waiting or clip_id in self._running

    def request(self, clips: Iterable[Clip], *, first: bool = False) -> None:
        """A clip that comes `first` also goes alone, so that its proposals show at once."""
        running = {(clip.id, clip.path, clip.options) for clip in self._running.values()}
        new = {
            clip.id: clip
            for clip in clips
            if (clip.id, clip.path, clip.options) not in running and clip.id not in self._given_up
        }
        self._waiting = new | self._waiting | new if first else self._waiting | new
        self._alone = max(self._alone, len(new) if first else 0)
        self._next()

    def forgive(self, clip_ids: Iterable[int] | None = None) -> None:
        """Forget the crashes of those clips, or of all, so that they can be tried again."""
        ids = set(self._retried if clip_ids is None else clip_ids)
        self._retried -= ids
        self._given_up -= ids

    def cancel(self) -> None:
        self._waiting, self._running, self._alone, self._done_count = {}, {}, 0, 0
        self.job.stop()

    def _next(self) -> None:
        if self._running:
            return
        if not self._waiting:
            self._done_count = 0
            return
        total = self._done_count + self.remaining
        ids = list(islice(self._waiting, 1 if self._alone else self._batch_size))
        self._alone = max(0, self._alone - 1)
        self._running = {clip_id: self._waiting.pop(clip_id) for clip_id in ids}
        clips = list(self._running.values())
        title = f"{self._title}: {self._done_count:,} of {total:,}" if total > 1 else self._title
        self.job.run(
            JobStatus(title, self._done_count / total or None),
            self._make_task(clips, title),
            self._succeeded,
            self._failed,
            partial(self.received.emit, clips[0]),
        )

    def _succeeded(self, result: object) -> None:
        self._done_count += len(self._running)
        self._running, self._has_worked = {}, True
        self._next()  # The worker need not wait while the result is stored.
        self.finished.emit(result)

    def _failed(self, error: InputError) -> None:
        """After a crash the batch's clips go again one at a time, to find the one at fault."""
        suspects, self._running = self._running, {}
        if not isinstance(error, WorkerDiedError):
            self.cancel()
            self.failed.emit(error)
        elif len(suspects) > 1 or not suspects.keys() <= self._retried:
            self._retried |= suspects.keys()
            self.request(suspects.values(), first=True)
        elif self._has_worked:
            self._given_up |= suspects.keys()
            self._next()
            self.gave_up.emit(*suspects.values(), error)
        else:  # The model has never run, so the clip is not at fault.
            self.cancel()
            self.failed.emit(
                InputError(f"No proposals: {error.cause}. Labelling by hand still works")
            )
