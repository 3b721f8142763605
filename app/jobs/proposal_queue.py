"""The queue of takes that wait for the model's proposals and for the search index."""

from collections.abc import Iterable
from functools import partial
from itertools import islice

from PySide6.QtCore import QObject, Signal

from app.jobs.motion_tasks import propose_and_index
from app.jobs.processes import ProcessRunner
from app.jobs.runner import JobStatus
from app.jobs.worker import WorkerDiedError
from locate_core.errors import InputError
from locate_core.project.records import Clip
from locate_core.scan import Scan, stamp
from locate_core.workflows.propose import BatchResult

_BATCH_CLIPS = 24


class ProposalQueue(QObject):
    finished = Signal(object)  # Findings
    failed = Signal(object)  # InputError

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = ProcessRunner(self)
        self.device = ""
        self._models = ("", "")
        self._finished = 0
        self._waiting: dict[int, Clip] = {}
        self._running: dict[int, Clip] = {}
        self._alone = 0  # how many of the next batches hold a single clip
        self._retried: set[int] = set()  # the clips that were running when the worker died
        self._given_up: set[int] = set()  # and those that were when it died again

    @property
    def remaining(self) -> int:
        return len(self._waiting) + len(self._running)

    def expects(self, clip_id: int) -> bool:
        return clip_id in self._waiting or clip_id in self._running

    def use(self, model: str, search_model: str) -> None:
        self.cancel()
        self._models = (model, search_model)
        self._retried, self._given_up = set(), set()

    def request(self, clips: Iterable[Clip], *, first: bool = False) -> None:
        """A clip that comes `first` also goes alone, so that its proposals show at once."""
        running = {(clip.id, clip.path, clip.options) for clip in self._running.values()}
        new = {clip.id: clip for clip in clips if (clip.id, clip.path, clip.options) not in running}
        new = {clip_id: clip for clip_id, clip in new.items() if clip_id not in self._given_up}
        self._waiting = new | self._waiting | new if first else self._waiting | new
        self._alone = max(self._alone, len(new) if first else 0)
        self._next()

    def cancel(self) -> None:
        self._waiting, self._running, self._alone, self._finished = {}, {}, 0, 0
        self.job.stop()

    def _next(self) -> None:
        if self._running:
            return
        if not self._waiting:
            self._finished = 0
            return
        total = self._finished + self.remaining
        ids = list(islice(self._waiting, 1 if self._alone else _BATCH_CLIPS))
        self._alone = max(0, self._alone - 1)
        self._running = {clip_id: self._waiting.pop(clip_id) for clip_id in ids}
        title = f"Proposing: {self._finished:,} of {total:,}" if total > 1 else "Proposing"
        task = partial(propose_and_index, *self._models, list(self._running.values()))
        self.job.run(
            JobStatus(title, self._finished / total or None), task, self._succeeded, self._failed
        )

    def _succeeded(self, result: BatchResult) -> None:
        self._finished += len(self._running)
        self._running, self.device = {}, result.device
        self._next()  # The worker need not wait while the results are stored.
        self.finished.emit(result)

    def _failed(self, error: InputError) -> None:
        """After a crash the clips go again one at a time. One that crashes it twice is marked."""
        suspects, self._running = self._running, {}
        if not isinstance(error, WorkerDiedError):
            self.cancel()
            self.failed.emit(error)
            return
        if not suspects.keys() <= self._retried:
            self._retried |= suspects.keys()
            self.request(suspects.values(), first=True)
        elif self.device:
            self._running = suspects
            self._given_up |= suspects.keys()
            scans = {
                c.id: Scan(stamp(c.path, c.options, c.rig), error=error) for c in suspects.values()
            }
            self._succeeded(BatchResult(scans, device=self.device))
        else:  # It has never worked, so the clip is not at fault.
            self.cancel()
            self.failed.emit(
                InputError(f"No proposals: {error.cause}. Labelling by hand still works")
            )
