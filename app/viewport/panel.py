"""The viewer: the picture, the actions going on in it, and what to do when there is none."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QStackedLayout, QVBoxLayout, QWidget

from app.session import Session
from app.viewport import opengl
from app.viewport.captions import Captions
from app.viewport.sketch_view import SketchView
from app.viewport.stage import Stage
from app.widgets import column, text_label, toolbar
from locate_core.motion.formats.options import MissingRateError

_BUTTONS = (
    "view_home",
    "view_front",
    "view_side",
    "view_top",
    None,
    "follow",
    "body",
    "skeleton",
    "trail",
)


class Viewer(QWidget):
    def __init__(self, session: Session, stage: Stage, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._stage, self._actions = session, stage, actions
        self.warning = text_label(style="warning")
        self.warning.setMargin(6)
        self.warning.hide()
        self.message, self.remedy = text_label(style="hint"), QPushButton()
        self._remedy_action = actions["open_files"]
        self.remedy.clicked.connect(lambda: self._remedy_action.trigger())
        self._pages = QStackedLayout()
        self._pages.addWidget(self._empty_page())
        bar = toolbar(actions[name] if name else None for name in _BUTTONS)
        column(self, bar, self.warning).addLayout(self._pages, 1)

        self.picture: QWidget = QWidget()
        if reason := opengl.prepare() or self._draw_mesh():
            self._draw_sketch(reason)
        session.clip_changed.connect(self._show_clip)
        session.body_changed.connect(self._show_clip)
        session.playback.moved.connect(self._follow_playback)
        session.playback.changed.connect(self._follow_playback)
        self._show_clip()

    def _empty_page(self) -> QWidget:
        page = QWidget()
        layout = QVBoxLayout(page)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout.addStretch()
        layout.addWidget(self.message)
        layout.addSpacing(10)
        layout.addWidget(self.remedy, alignment=Qt.AlignmentFlag.AlignCenter)
        layout.addStretch()
        return page

    def _draw_mesh(self) -> str | None:
        try:
            from app.viewport.mesh_view import MeshView  # This import loads the GL library.
        except (ImportError, AttributeError, OSError) as error:
            return f"the OpenGL library did not load ({error})"
        view = MeshView(self._stage)
        view.failed.connect(self._draw_sketch, Qt.ConnectionType.QueuedConnection)
        self._use(view)
        return None

    def _draw_sketch(self, reason: str) -> None:
        self.warning.setText(f"Showing a skeleton, because {reason}. Labelling works as usual.")
        self.warning.show()
        self._use(SketchView(self._stage))
        self._show_clip()

    def _use(self, picture: QWidget) -> None:
        self.picture.deleteLater()
        self.picture = picture
        picture.installEventFilter(self._stage)
        picture.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        Captions(self._session, picture)
        self._pages.addWidget(picture)

    def _show_clip(self) -> None:
        session = self._session
        if session.clip and not session.take and not session.fault:
            return  # Keep the last picture while the next loads, rather than flash.
        self._stage.set_take(session.take)
        self._pages.setCurrentWidget(self.picture if session.take else self.message.parentWidget())
        if session.clip and session.fault:
            self.message.setText(f"{session.clip.path}\n\n{session.fault.cause}")
            remedy = "frame_rate" if isinstance(session.fault, MissingRateError) else "reload"
        else:
            self.message.setText("Drop BVH or AMASS files here, or a whole folder of them.")
            remedy = "open_files"
        self._remedy_action = self._actions[remedy]
        self.remedy.setText(self._remedy_action.text())

    def _follow_playback(self) -> None:
        playback, take = self._session.playback, self._session.take
        self._stage.playing = playback.playing
        if take and take is self._stage.take:
            self._stage.set_frame(playback.frame)
