"""Feeding a recording to an audio device, whose clock is never quite the playhead's."""

import numpy as np
from numpy.typing import NDArray

from locate_core.video.sound import RATE, Sound

AUDIBLE_SPEEDS = (0.5, 2.0)  # least and most; the pitch follows the speed
_JUMP_S = 0.25  # So far out, it has stalled, and jumps.
_SETTLING_S = 0.5  # How long a smaller error takes to fall by two thirds, ...
_MOST_BEND = 0.02  # ... with the speed changed by no more than this share.
_SMOOTHING = 0.1  # of the error, as the device asks early or late


class Mixer:
    """Sound runs on without a break, and its speed is bent a little to keep it with the playhead."""

    def __init__(self, sound: Sound, offset_s: float) -> None:
        """`offset_s` is where on the playhead's clock the sound starts."""
        self._sound, self._offset_s = sound, offset_s
        self._cursor_s: float | None = None
        self._error_s = 0.0

    def fill(
        self, count: int, due_s: float, speed: float, loop_s: tuple[float, float] | None = None
    ) -> NDArray[np.int16]:
        """The next samples. `due_s` is where the playhead will be when the first is heard."""
        error_s = np.inf if self._cursor_s is None else due_s - self._cursor_s
        if loop_s and self._cursor_s is not None:
            half_s = (loop_s[1] - loop_s[0]) / 2
            error_s = (error_s + half_s) % (2 * half_s) - half_s
        if self._cursor_s is None or abs(error_s) > _JUMP_S:
            self._cursor_s, self._error_s = due_s, 0.0
        else:
            self._error_s += _SMOOTHING * (error_s - self._error_s)
        bend = np.clip(self._error_s / _SETTLING_S, -_MOST_BEND, _MOST_BEND)
        times_s = self._cursor_s + np.arange(count + 1) * speed * (1 + bend) / RATE
        if loop_s:
            times_s = loop_s[0] + (times_s - loop_s[0]) % (loop_s[1] - loop_s[0])
        self._cursor_s = float(times_s[-1])
        mixed = self._sound.at(times_s[:-1] - self._offset_s)
        return (mixed * (2**15 - 1)).astype(np.int16)
