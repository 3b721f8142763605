"""The playhead. While playing it follows the clock, and skips frames if drawing is slow."""

from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal

SPEEDS = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0)


class Playback(QObject):
    moved = Signal()
    changed = Signal()  # playing, speed or loop

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.frames, self.fps = 1, 30.0
        self.frame = 0
        self.speed = 1.0
        self.loop: range | None = None
        self._position, self._ticked_s = 0.0, 0.0
        self._timer = QTimer(self, interval=15, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def time_s(self) -> float:
        return self.frame / self.fps

    @property
    def duration_s(self) -> float:
        return self.frames / self.fps

    def snap(self, time_s: float) -> float:
        """The nearest border between frames."""
        return min(max(round(time_s * self.fps), 0), self.frames) / self.fps

    def reset(self, frames: int, fps: float) -> None:
        self.frames, self.fps, self.loop = frames, fps, None
        self.frame, self._position = 0, 0.0
        self.changed.emit()

    def seek(self, frame: int) -> None:
        frame = min(max(frame, 0), self.frames - 1)
        if self.loop and frame not in self.loop:
            self.set_loop(None)
        self._ticked_s = perf_counter()
        self._move(frame)

    def seek_time(self, time_s: float) -> None:
        self.seek(round(time_s * self.fps))

    def step(self, frames: float) -> None:
        self.set_playing(False)
        self.seek(self.frame + round(frames))

    def set_playing(self, playing: bool) -> None:
        if playing == self.playing:
            return
        if playing:
            self.seek(0 if self.frame == self.frames - 1 and not self.loop else self.frame)
            self._timer.start()
        else:
            self._timer.stop()
        self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def shift_speed(self, notches: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)])

    def set_loop(self, span_s: tuple[float, float] | None) -> None:
        self.loop = (
            range(*(round(self.snap(time) * self.fps) for time in span_s)) or None
            if span_s
            else None
        )
        self.changed.emit()

    def _tick(self) -> None:
        last_s, self._ticked_s = self._ticked_s, perf_counter()
        position = self._position + (self._ticked_s - last_s) * self.speed * self.fps
        if self.loop:
            position = self.loop.start + (position - self.loop.start) % len(self.loop)
        elif position >= self.frames:
            position = self.frames - 1
            self.set_playing(False)
        self._move(position)

    def _move(self, position: float) -> None:
        self._position = position
        if int(position) != self.frame:
            self.frame = int(position)
            self.moved.emit()
