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
    """When each click is heard, each flash is shown, and each jump is shown."""

    def __init__(self, workspace):
        self.clicks, self.flashes, self.jumps = [], [], []
        frames, (take,) = workspace.video_view.frames, workspace.linked.pictures.values()
        heights = take.stage.take.motion.joints[:, 0, 1]

        def see(moments, happening):
            if happening:
                moments.append(time.perf_counter())

        frames.changed.connect(lambda: see(self.flashes, frames.image.pixelColor(9, 9).red() > 200))
        take.stage.changed.connect(
            lambda: see(self.jumps, heights[take.stage.frame] > heights[0] + 0.1)
        )
        clicks = self.clicks

        class HeardMixer(Mixer):
            def fill(self, *arguments):
                heard_s, samples = time.perf_counter() + speaker.LATENCY_S, super().fill(*arguments)
                loud = np.flatnonzero(np.abs(samples) > 8000)
                if len(loud) and (not clicks or heard_s > clicks[-1] + 0.1):
                    clicks.append(heard_s + loud[0] / RATE)
                return samples

        speaker.Mixer = HeardMixer

    def report(self, title):
        """A flash or a jump whose one frame was skipped is not among those seen."""
        print(f"{title}: {len(self.clicks)} clicks")
        for name, moments in (("flashes", self.flashes), ("jumps", self.jumps)):
            gaps_ms = 1000 * np.abs(np.subtract.outer(moments, self.clicks)).min(1)
            print(
                f"  {len(moments)} {name}, from their clicks by {np.median(gaps_ms):.0f} ms at the "
                f"median ({np.median(gaps_ms[-20:]):.0f} in the last 20) and {gaps_ms.max():.0f} at "
                f"most; {np.mean(gaps_ms <= 1000 / FPS):.1%} within a frame",
                flush=True,
            )
        for moments in (self.clicks, self.flashes, self.jumps):
            moments.clear()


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
        witness = Witness(workspace)
        playback.set_playing(True)
        for clap in np.random.default_rng(0).choice(times[3:-5], 20):
            playback.seek(int(clap) - LEAD - 8)
            wait(0.6)
        witness.report("After 20 seeks")
        playback.seek(0)
        wait(seconds)
        witness.report(f"Through {seconds} s")
        window.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 600)
