"""Reading the clip that is wanted now, and prefetching the one that will be wanted next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.jobs.threads import ThreadRunner
from app.state.media import Loaded, load
from locate_core.motion.library import Kind
from locate_core.project.records import Clip
from locate_core.scan import stamp
from locate_core.video import first_picture


class ClipLoader(QObject):
    loaded = Signal(object)  # Loaded
    first_picture = Signal(object)  # of a video, before its frames are indexed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current = ThreadRunner(self)  # its jobs are discarded when another clip opens
        self._ahead = ThreadRunner(self)
        self._prefetching: Clip | None = None
        self._prefetched: tuple[Clip, Loaded] | None = None

    def open(self, clip: Clip | None) -> None:
        """The latest request wins."""
        self.current.discard()
        if not clip:
            return
        if self._prefetched and self.is_prefetched(clip):
            loaded, self._prefetched = self._prefetched[1], None
            self.loaded.emit(loaded)
            return
        if clip.kind == Kind.VIDEO:
            self.current.run(partial(first_picture, clip.path), self.first_picture.emit)
        _load_on(self.current, clip, self.loaded.emit)

    def prefetch(self, clip: Clip) -> None:
        under_way = self._ahead.busy and self._prefetching and self._prefetching.id == clip.id
        if not under_way and not self.is_prefetched(clip):
            self._ahead.discard()
            self._prefetching = clip
            _load_on(self._ahead, clip, partial(self._keep, clip))

    def is_prefetched(self, clip: Clip) -> bool:
        if not self._prefetched or self._prefetched[0].path != clip.path:
            return False
        scan = self._prefetched[1][0]
        return not scan.error and scan.stamp == stamp(clip.path, clip.options, scan.rig)

    def _keep(self, clip: Clip, loaded: Loaded) -> None:
        self._prefetched = (clip, loaded)


def _load_on(runner: ThreadRunner, clip: Clip, done: Callable[[Loaded], object]) -> None:
    runner.run(partial(load, clip, partial(runner.reporter().progress, "Reading")), done)
