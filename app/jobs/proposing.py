"""The queue of clips that wait for the model's proposals."""

from collections.abc import Iterable
from itertools import islice

from PySide6.QtCore import QObject, Signal

from app.jobs.background import Background
from app.jobs.worker import Reply, Worker, WorkerDiedError
from locate_core.errors import InputError
from locate_core.motion.scan import Scan
from locate_core.project.records import Clip

_BATCH_CLIPS = 24


class Proposing(QObject):
    scanned = Signal(object)  # dict[int, Scan], by clip id
    progressed = Signal()
    failed = Signal(object)  # InputError

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.model = ""
        self.device = ""
        self.finished_count = 0
        self._waiting: dict[int, Clip] = {}
        self._running: list[Clip] = []
        self._singly = 0  # how many batches must still be of one clip
        self._worker: Worker | None = None
        self._thread = Background(self)

    @property
    def remaining(self) -> int:
        return len(self._waiting) + len(self._running)

    def expects(self, clip_id: int) -> bool:
        return clip_id in self._waiting or any(clip.id == clip_id for clip in self._running)

    def use(self, model: str) -> None:
        self.cancel()
        if model != self.model:
            self._stop_worker()
        self.model = model

    def request(self, clips: Iterable[Clip], *, first: bool = False) -> None:
        """A clip that comes `first` also goes alone, so that its proposals show at once."""
        new = {clip.id: clip for clip in clips if clip not in self._running}
        self._waiting = new | self._waiting | new if first else self._waiting | new
        self._singly = max(self._singly, len(new) if first else 0)
        self._next()

    def cancel(self) -> None:
        if self._running:
            self._stop_worker()
        self._thread.forget()
        self._waiting, self._running, self._singly = {}, [], 0
        self._next()

    def close(self) -> None:
        self.cancel()
        self._stop_worker()
        self._thread.close()

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def _next(self) -> None:
        if self._waiting and not self._running:
            ids = list(islice(self._waiting, 1 if self._singly else _BATCH_CLIPS))
            self._singly = max(0, self._singly - 1)
            self._running = [self._waiting.pop(clip_id) for clip_id in ids]
            files = [(clip.path, clip.options) for clip in self._running]
            worker = self._worker = self._worker or Worker(self.model)
            self._thread.run(lambda: worker.propose(files), self._answered, self._refused)
        elif not self._running:
            self.finished_count = 0
        self.progressed.emit()

    def _answered(self, reply: Reply) -> None:
        clips, self._running, self.device = self._running, [], reply.device
        self.finished_count += len(clips)
        self.scanned.emit({clip.id: scan for clip, scan in zip(clips, reply.scans, strict=True)})
        self._next()

    def _refused(self, error: InputError) -> None:
        if (
            not isinstance(error, WorkerDiedError) or not self.device
        ):  # the model itself is at fault
            self.cancel()
            self.failed.emit(error)
            return
        self._stop_worker()
        if len(self._running) == 1:
            self._answered(Reply([Scan("", error=error)], self.device))
        else:  # One at a time, to find the clip that it died of.
            suspects, self._running = self._running, []
            self.request(suspects, first=True)
