"""Reading the clip that is wanted now, and the one that will be wanted next."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from app.jobs.background import Background
from app.jobs.takes import Loaded, load
from locate_core.errors import InputError
from locate_core.motion.library import Kind
from locate_core.motion.scan import stamp
from locate_core.project.records import Clip
from locate_core.video import first_picture


class Loading(QObject):
    loaded = Signal(object)  # Loaded
    first_picture = Signal(object)  # a video's first picture, before its index is ready

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.thread_now, self._thread_next = Background(self), Background(self)
        self._wanted: dict[Background, Clip | None] = {}
        self._ready: tuple[Clip, Loaded] | None = None

    def open(self, clip: Clip | None) -> None:
        """The latest request wins."""
        self._want(self.thread_now, clip)
        if not clip:
            return
        if self.is_ready(clip):
            assert self._ready
            loaded, self._ready = self._ready[1], None
            self.loaded.emit(loaded)
            return
        if clip.kind == Kind.VIDEO:
            self.thread_now.run(
                lambda: first_picture(clip.path), self.first_picture.emit, lambda _: None
            )
        self._start(self.thread_now, clip, self.loaded.emit)

    def prepare(self, clip: Clip) -> None:
        wanted = self._wanted.get(self._thread_next)
        if not self.is_ready(clip) and not (
            wanted and wanted.id == clip.id and self._thread_next.busy
        ):
            self._want(self._thread_next, clip)
            self._start(
                self._thread_next, clip, lambda loaded: setattr(self, "_ready", (clip, loaded))
            )

    def is_ready(self, clip: Clip) -> bool:
        if not self._ready or self._ready[0].path != clip.path:
            return False
        scan = self._ready[1][0]
        return not scan.error and scan.stamp == stamp(clip.path, clip.options, scan.rig)

    def close(self) -> None:
        self._wanted.clear()
        for thread in (self.thread_now, self._thread_next):
            thread.close()

    def _want(self, thread: Background, clip: Clip | None) -> None:
        thread.forget()
        self._wanted[thread] = clip

    def _start(self, thread: Background, clip: Clip, done: Callable[[Loaded], object]) -> None:
        def still_wanted(_share: float) -> None:
            if self._wanted.get(thread) is not clip:
                raise InputError("no longer wanted")

        thread.run(lambda: load(clip, still_wanted), done, lambda _: None)
