"""Playing the open clip's sound in step with the playhead. With no audio device it is silent."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from time import perf_counter

import miniaudio
from PySide6.QtCore import QObject

from app.state.playback import Playback
from app.state.recordings import Recordings
from locate_core.video.mixer import AUDIBLE_SPEEDS, Mixer
from locate_core.video.sound import RATE

BACKENDS: Sequence[miniaudio.Backend] = ()  # With none, the system's own.
_PERIOD_MS, _PERIODS = 20, 3
LATENCY_S = _PERIOD_MS * (_PERIODS - 1) / 1000  # from a period's being asked for to its being heard


class Speaker(QObject):
    def __init__(self, playback: Playback, recordings: Recordings) -> None:
        super().__init__(recordings)
        self._playback, self._recordings = playback, recordings
        self.muted = False
        self._device: miniaudio.PlaybackDevice | None = None
        self._mixer: Mixer | None = None  # None while nothing is to be heard
        for signal in (playback.changed, playback.jumped, recordings.changed):
            signal.connect(self._follow)

    def toggle_mute(self) -> None:
        self.muted = not self.muted
        self._follow()

    def _follow(self) -> None:
        playback, sound = self._playback, self._recordings.sound
        audible = AUDIBLE_SPEEDS[0] <= playback.speed <= AUDIBLE_SPEEDS[1] and not self.muted
        self._mixer = Mixer(*sound) if sound and playback.playing and audible else None
        if self._mixer and not self._device:
            with suppress(miniaudio.MiniaudioError):
                device = miniaudio.PlaybackDevice(
                    nchannels=1, sample_rate=RATE, buffersize_msec=_PERIOD_MS,
                    callback_periods=_PERIODS, backends=list(BACKENDS), app_name="LocATe Studio",
                )  # fmt: skip
                next(stream := self._stream())
                device.start(stream)
                self._device = device
        elif self._device and not sound:
            self._device.close()
            self._device = None

    def _stream(self) -> Generator[bytes, int, None]:
        """It runs on the device's thread, and so touches nothing of Qt's."""
        playback = self._playback
        count = yield b""
        while True:
            if mixer := self._mixer:
                due_s = playback.position_s(perf_counter() + LATENCY_S)
                count = yield mixer.fill(count, due_s, playback.speed, playback.loop_s).tobytes()
            else:
                count = yield bytes(2 * count)
