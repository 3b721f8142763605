"""What the model sees in each frame of the open video. It is not stored."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from app.jobs.video_tasks import FrameDetections
from app.state.playback import Playback


class Detections(QObject):
    """While they arrive, the playhead keeps up with them, until the user moves it."""

    changed = Signal()

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._playback = playback
        self.by_frame: dict[int, FrameDetections] = {}
        self._led_to = 0

    @property
    def leading(self) -> bool:
        """Whether the playhead is still where the detections put it."""
        return self._playback.frame == self._led_to and not self._playback.playing

    def reset(self) -> None:
        self.by_frame, self._led_to = {}, 0

    def lead_from_playhead(self) -> None:
        self._led_to = self._playback.frame

    def add(self, by_frame: Mapping[int, FrameDetections]) -> None:
        self.by_frame |= by_frame
        if self.leading:
            self._playback.seek(max(by_frame))
            self.lead_from_playhead()
        self.changed.emit()

    def settle(self) -> None:
        """The chosen boxes are now stored as tracks, so they are offered like any other."""
        for frame, seen in self.by_frame.items():
            if seen.chosen:
                self.by_frame[frame] = replace(seen, chosen=[], others=seen.chosen + seen.others)
        self.changed.emit()
