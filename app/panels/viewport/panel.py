"""The viewer: the picture, warnings about the clip, and what to do when there is none."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedLayout, QToolButton, QWidget

from app.panels.video.view import VideoView
from app.panels.viewport.captions import Captions
from app.panels.viewport.pictures import draw_stage
from app.panels.viewport.stage import Stage
from app.state.session import Session
from app.widgets.basic import button, column, row, text_label, toolbar
from locate_core.motion.formats.humanml3d import ASSUMED_RATE
from locate_core.project.records import Clip
from locate_core.scan import Fault

_FOR_TAKES = (
    "view_home",
    "view_front",
    "view_side",
    "view_top",
    None,
    "follow",
    "body",
    "skeleton",
    "trail",
    "character",
    None,
    "next_subject",
)
_FOR_VIDEOS = (
    "fit_picture",
    "heat",
    None,
    "next_subject",
    "keyframe",
    "absent",
    "swap",
    "retrack",
    None,
    "groups",
)
_REMEDIES = {
    Fault.MISSING: "relink",
    Fault.NEEDS_RATE: "frame_rate",
    Fault.NEEDS_MAPPING: "map_rig",
    Fault.UNREADABLE: "reload",
}


class Viewer(QWidget):
    def __init__(
        self, session: Session, stage: Stage, video_view: VideoView, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._session = session
        self._stage = stage
        self._actions = actions
        self.video_view = video_view
        self._gl_note = ""
        self.warning, self.answer = text_label(style="warning"), QToolButton()
        self.answer.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self._banner = row(self.warning, self.answer, margin=6)
        self.message = text_label(style="hint")
        self._remedy_action = actions["open_files"]
        self.remedy = button("", lambda: self._remedy_action.trigger())
        self._pages = QStackedLayout()
        self._pages.addWidget(self._empty_page())
        self._bars = [
            toolbar(actions[name] if name else None for name in names)
            for names in (_FOR_TAKES, _FOR_VIDEOS)
        ]
        column(self, *self._bars, self._banner).addLayout(self._pages, 1)

        self._add_page(video_view)
        self.picture: QWidget = QWidget()
        draw_stage(stage, self._use, self)
        session.clip_changed.connect(self._show_clip)
        session.body_changed.connect(self._show_clip)
        session.library_changed.connect(self._show_warnings)
        session.loader.first_picture.connect(lambda: self._pages.setCurrentWidget(video_view))
        session.selection.changed.connect(self._follow_subject)
        session.playback.moved.connect(self._follow_playback)
        session.playback.changed.connect(self._follow_playback)
        self._show_clip()

    def _empty_page(self) -> QWidget:
        page = QWidget()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(page, self.message, row(None, self.remedy, None), margin=16)
        layout.insertStretch(0)
        layout.addStretch()
        return page

    def _use(self, picture: QWidget, no_gl_reason: str) -> None:
        self.picture.deleteLater()
        self.picture = picture
        picture.installEventFilter(self._stage)
        self._add_page(picture)
        if no_gl_reason:
            self._gl_note = f"Showing a skeleton, because {no_gl_reason}. Labelling works as usual."
            self._show_clip()

    def _add_page(self, picture: QWidget) -> None:
        picture.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        Captions(self._session, picture)
        self._pages.addWidget(picture)

    def _show_clip(self) -> None:
        session = self._session
        if session.clip and not session.media and not session.fault:
            return  # Keep the last picture while the next loads, rather than flash.
        self._stage.set_take(session.take)
        self._follow_subject()
        self._bars[0].setVisible(not session.video)
        self._bars[1].setVisible(bool(session.video))
        shown = self.video_view if session.video else self.picture
        self._pages.setCurrentIndex(self._pages.indexOf(shown) if session.media else 0)
        if session.clip and session.fault:
            self.message.setText(f"{session.clip.path}\n\n{session.fault.cause}")
            remedy = _REMEDIES[session.clip.fault or Fault.UNREADABLE]
        else:
            self.message.setText("Drop mocap or videos here, or a whole folder of them.")
            remedy = "open_files"
        self._remedy_action = self._actions[remedy]
        self.remedy.setText(self._remedy_action.text())
        self._show_warnings()

    def _show_warnings(self) -> None:
        clip, take = self._session.clip, self._session.take
        lines, answer = [self._gl_note] if take and self._gl_note else [], ""
        if clip and self._session.media:
            lines += [f"{doubt[0].upper()}{doubt[1:]}" for doubt in clip.doubts]
            answer = _remedy_for_doubts(clip) if clip.doubts and take else ""
            if clip.changed:
                lines.append("This file has changed since it was labelled. Check the labels.")
                answer = "accept_change"
        self.warning.setText("\n".join(lines))
        self._banner.setVisible(bool(lines))
        self.answer.setVisible(bool(answer))
        if answer:
            self.answer.setDefaultAction(self._actions[answer])

    def _follow_subject(self) -> None:
        take, performer = self._stage.take, self._session.performer
        if take and performer in take.performers:
            self._stage.set_person(take.performers.index(performer))

    def _follow_playback(self) -> None:
        playback, take = self._session.playback, self._session.take
        self._stage.playing = playback.playing
        if take and take is self._stage.take:
            self._stage.set_frame(playback.frame)


def _remedy_for_doubts(clip: Clip) -> str:
    """The name of the action that answers the doubts about how a take was read."""
    if ASSUMED_RATE in clip.doubts:
        return "frame_rate"
    return "map_rig" if clip.rig else "up_axis"
