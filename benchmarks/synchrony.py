"""How far picture, sound and linked mocap are apart, after seeks and through ten minutes' play.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.synchrony [SECONDS]

A video flashes and clicks at known times, and a linked take jumps then. Sound goes to miniaudio's
null device, which keeps real time, so a real device's own delay is not measured.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import miniaudio
import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.controllers import speaker
from app.start import open_window
from app.widgets.theme import apply_theme
from locate_core.project import link_edits
from locate_core.video.mixer import Mixer
from locate_core.video.sound import RATE
from tests.video import claps
from tests.video.claps import FPS

LEAD = 30  # frames by which the take starts before the video


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


class Witness:
    """When each click is heard and each frame is shown, with its time in the recording."""

    def __init__(self, workspace, clap_frames):
        self._clicks, self._shown = [], {"picture": [], "mocap": []}
        self._late_ms = {name: [] for name in self._shown}
        self.wrong = 0  # frames that flash or jump when they should not, or fail to
        frames, (take,) = workspace.video_view.frames, workspace.linked.pictures.values()
        heights, claps_s = take.stage.take.motion.joints[:, 0, 1], clap_frames / FPS

        def see(name, frame, clapping):
            self._shown[name].append((time.perf_counter(), frame / FPS))
            self.wrong += clapping != (frame in clap_frames)

        frames.changed.connect(
            lambda: see("picture", frames.frame, frames.image.pixelColor(9, 9).red() > 200)
        )
        take.stage.changed.connect(
            lambda: see(
                "mocap", take.stage.frame - LEAD, heights[take.stage.frame] > heights[0] + 0.1
            )
        )
        clicks = self._clicks

        class HeardMixer(Mixer):
            def fill(self, count, due_s, *rest):
                heard_s, samples = (
                    time.perf_counter() + speaker.LATENCY_S,
                    super().fill(count, due_s, *rest),
                )
                loud = np.flatnonzero(np.abs(samples) > 8000)
                if len(loud) and (not clicks or heard_s > clicks[-1][0] + 0.1):
                    clicks.append(
                        (heard_s + loud[0] / RATE, claps_s[np.abs(claps_s - due_s).argmin()])
                    )
                return samples

        speaker.Mixer = HeardMixer

    def end_stretch(self):
        """Time each frame against the nearest click since the last seek."""
        clicks = np.array(self._clicks[:]).reshape(-1, 2)
        for name, shown in self._shown.items():
            for when_s, at_s in shown if len(clicks) else ():
                heard_s, click_s = clicks[np.abs(clicks[:, 0] - when_s).argmin()]
                self._late_ms[name].append(1000 * ((when_s - at_s) - (heard_s - click_s)))
            shown.clear()
        self._clicks.clear()

    def report(self, title):
        print(f"{title}, with {self.wrong} wrong frames")
        for name, late_ms in self._late_ms.items():
            apart_ms = np.abs(late_ms)
            print(
                f"  {len(late_ms):,} frames of {name}: after the sound by {np.median(late_ms):.0f} ms "
                f"at the median, and {np.median(late_ms[-100:]):.0f} in the last 100; "
                f"{np.mean(apart_ms <= 1000 / FPS):.1%} within a frame, at most {apart_ms.max():.0f}",
                flush=True,
            )
            late_ms.clear()


def main(seconds):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    apply_theme(QApplication([]))
    speaker.BACKENDS = [miniaudio.Backend.NULL]
    times, frames = claps.clap_frames(seconds + 4), (seconds + 2) * FPS
    with TemporaryDirectory() as name:
        folder = Path(name)
        take = claps.write_take(folder / "a.npz", times, frames + LEAD)
        window = open_window([claps.write_video(folder / "a.mp4", times, frames, LEAD)], folder)
        window.show()
        workspace, playback = window.workspace, window.workspace.playback
        while not workspace.recordings.sound:
            wait(0.1)
        workspace.session.edit(link_edits.add, workspace.session.clip.id, take, -LEAD / FPS)
        while not workspace.linked.pictures:
            wait(0.1)
        witness = Witness(workspace, times - LEAD)
        for clap in np.random.default_rng(0).choice(times[3:-5], 20):
            playback.seek(int(clap) - LEAD - 8)
            playback.set_playing(True)
            wait(1.5)
            playback.set_playing(False)
            wait(0.3)
            witness.end_stretch()
        witness.report("After 20 seeks")
        playback.seek(0)
        playback.set_playing(True)
        wait(seconds)
        witness.end_stretch()
        witness.report(f"Through {seconds} s")
        window.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 600)
