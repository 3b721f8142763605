"""The playhead. While playing it follows the clock, and skips frames if drawing is slow."""

from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from locate_core.labels.clock import Clock

SPEEDS = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0)


class Playback(QObject):
    moved = Signal()
    jumped = Signal()  # by a seek
    changed = Signal()  # playing, speed or loop

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.clock = Clock(1, 30)
        self.frame = 0
        self.speed = 1.0
        self.loop: range | None = None
        self._anchor = (0.0, 0.0)  # a position, and when the playhead was there
        self._timer = QTimer(self, interval=15, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def time_s(self) -> float:
        return self.clock.time_s(self.frame)

    @property
    def frame_end_s(self) -> float:
        return self.clock.time_s(self.frame + 1)

    @property
    def duration_s(self) -> float:
        return self.clock.duration_s

    @property
    def loop_s(self) -> tuple[float, float] | None:
        loop = self.loop
        return (self.clock.time_s(loop.start), self.clock.time_s(loop.stop)) if loop else None

    def position_s(self, when_s: float) -> float:
        """Where it will be at a time of `perf_counter`, if it plays on. Any thread may ask."""
        position_s, then_s = self._anchor
        position_s += (when_s - then_s) * self.speed
        if loop := self.loop_s:
            position_s = loop[0] + (position_s - loop[0]) % (loop[1] - loop[0])
        return position_s

    def snap(self, time_s: float, frames: int = 0) -> float:
        """The nearest border between frames, or the one so many `frames` on from it."""
        return self.clock.time_s(self.clock.edge(time_s) + frames)

    def reset(self, clock: Clock) -> None:
        self.clock, self.loop = clock, None
        self.frame, self._anchor = 0, (0.0, perf_counter())
        self.changed.emit()

    def seek(self, frame: int) -> None:
        frame = min(max(frame, 0), self.clock.frames - 1)
        if self.loop and frame not in self.loop:
            self.set_loop(None)
        self._move(self.clock.time_s(frame), perf_counter())
        self.jumped.emit()

    def seek_time(self, time_s: float) -> None:
        self.seek(self.clock.edge(time_s))

    def step(self, frames: int) -> None:
        self.set_playing(False)
        self.seek(self.frame + frames)

    def skip(self, seconds: float) -> None:
        self.step(self.clock.edge(self.time_s + seconds) - self.frame)

    def play_loop(self, span_s: tuple[float, float]) -> None:
        self.set_loop(span_s)
        self.seek_time(span_s[0])
        self.set_playing(True)

    def set_playing(self, playing: bool) -> None:
        if playing == self.playing:
            return
        if playing:
            self.seek(0 if self.frame == self.clock.frames - 1 and not self.loop else self.frame)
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
        self.loop = range(*map(self.clock.edge, span_s)) or None if span_s else None
        self.changed.emit()

    def _tick(self) -> None:
        position_s = self.position_s(now_s := perf_counter())
        self._move(position_s, now_s)
        if position_s >= self.duration_s:
            self.set_playing(False)

    def _move(self, position_s: float, now_s: float) -> None:
        self._anchor, edge = (position_s, now_s), self.clock.edge(position_s)
        frame = min(edge - (self.clock.time_s(edge) > position_s), self.clock.frames - 1)
        if frame != self.frame:
            self.frame = frame
            self.moved.emit()
