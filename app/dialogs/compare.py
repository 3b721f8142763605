"""Up to four moments side by side, played in step."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel, QSlider, QWidget

from app.jobs.threads import ThreadRunner
from app.panels.search.tiles import distinguished
from app.panels.viewport.pictures import StageView
from app.state.media import Take, clip_as_read_for, previewed
from app.state.playback import Playback
from app.state.session import Session
from app.widgets.basic import button, clock_text, column, having, row, text_label
from locate_core.errors import InputError
from locate_core.labels.clock import Clock
from locate_core.motion.animation.character import Character
from locate_core.motion.export import ExportOptions
from locate_core.motion.export.clip import make_clip
from locate_core.motion.formats import read_motion
from locate_core.project.records import Clip, Moment

MOST = 4
_FPS = 30


class CompareDialog(QDialog):
    """All start together from the origin, and are seen from one side. Shorter ones hold their end."""

    def __init__(self, parent: QWidget, session: Session, moments: Sequence[Moment]) -> None:
        if not 2 <= len(moments) <= MOST:
            raise InputError(f"Select two to {MOST} hits first, with Ctrl and a click")
        super().__init__(parent)
        self.setWindowTitle("Compare")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(min(420 * len(moments), parent.width() - 40), 560)
        self.playback, thread = Playback(self), ThreadRunner(self)
        self.views = [StageView() for _ in moments]
        found = [(clip, m) for m in moments if (clip := clip_as_read_for(session.project, m))]
        panes, titles = [], distinguished([clip.key for clip, _ in found])
        for view, title, (clip, moment) in zip(self.views, titles, found, strict=False):
            caption = text_label(f"{title} · {clock_text(moment.start_s, 1)}")
            panes.append(pane := QWidget())
            column(pane, view, row(caption, margin=4)).setStretch(0, 1)
            view.stage.changed.connect(partial(self._share_camera, view))
            thread.run(
                partial(_posed, clip, moment, session.character.loaded),
                view.stage.set_take,
                partial(_show_error, caption),
            )

        frames = max(round(max(m.end_s - m.start_s for m in moments) * _FPS), 1)
        self.slider = having(QSlider(Qt.Orientation.Horizontal), maximum=frames - 1)
        self.slider.actionTriggered.connect(self._scrub)
        pause = button("Play or pause", self._toggle, "play-pause")
        pause.setShortcut("Space")
        column(self, row(*panes), row(pause, self.slider), margin=8).setStretch(0, 1)
        self.finished.connect(thread.close)
        self.finished.connect(lambda: self.playback.set_playing(False))
        self.playback.moved.connect(self._show_frame)
        self.playback.reset(Clock(frames, _FPS))
        self.playback.play_loop((0, frames / _FPS))

    def _toggle(self) -> None:
        self.playback.set_playing(not self.playback.playing)

    def _scrub(self) -> None:
        self.playback.step(self.slider.sliderPosition() - self.playback.frame)

    def _show_frame(self) -> None:
        self.slider.setValue(self.playback.frame)
        for view in self.views:
            if take := view.stage.take:
                view.stage.set_frame(min(self.playback.frame, take.motion.frames - 1))

    def _share_camera(self, moved: StageView) -> None:
        own = moved.stage.camera
        for view in self.views:
            camera = view.stage.camera
            camera.yaw, camera.pitch, camera.distance_m = own.yaw, own.pitch, own.distance_m
            view.picture.update()


def _show_error(caption: QLabel, error: InputError) -> None:
    caption.setText(str(error))


def _posed(clip: Clip, moment: Moment, character: Character | None) -> Take:
    options = ExportOptions(moment.start_s, moment.end_s, _FPS, origin=True)
    return previewed(make_clip("", read_motion(clip.path, clip.options), options, character).played)
