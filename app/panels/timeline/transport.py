"""The bar above the timeline: playing, editing, and how sure a proposal must be to show."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QFontDatabase
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from app.state.playback import SPEEDS
from app.state.session import Session
from app.widgets.basic import clock_text, column, having, row, text_label, toolbar
from app.widgets.theme import icon
from locate_core.labels.span import WEAKEST_PROPOSAL

_PLAYING = ("start", "frame_back", "play", "frame_on", "end", "loop")
_EDITING = (
    "live",
    "mark_start",
    "mark_end",
    "split",
    "merge",
    "remove",
    None,
    "undo",
    "redo",
    None,
    "zoom_out",
    "zoom_in",
    "zoom_fit",
)


class Transport(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._play = session, actions["play"]
        self._icons = {False: icon("play"), True: icon("pause")}
        self.clock = text_label(wrap=False)
        self.clock.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.speed = having(
            QComboBox(), toolTip="Playback speed", focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.activated.connect(lambda index: session.playback.set_speed(SPEEDS[index]))
        self.confidence = having(
            QSlider(Qt.Orientation.Horizontal), minimum=round(100 * WEAKEST_PROPOSAL), maximum=95
        )
        self.confidence.setFixedWidth(110)
        self.confidence.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.confidence.setToolTip(
            "Hide proposals that are unlikely to be right. Each class has a threshold of its own, "
            "and this moves them all."
        )
        self.confidence.valueChanged.connect(self._slid)
        self.confidence.sliderReleased.connect(session.guarded(self._keep_confidence))
        self._level = text_label(style="hint", wrap=False)
        proposing = toolbar(actions[name] for name in ("propose", "accept_all", "finish"))
        proposing.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        playing = toolbar(actions[name] for name in _PLAYING)
        editing = toolbar(actions[name] if name else None for name in _EDITING)
        parts = (
            playing,
            self.speed,
            self.clock,
            None,
            editing,
            None,
            self._level,
            self.confidence,
            proposing,
        )
        column(self, row(*parts))

        session.playback.moved.connect(self._show_time)
        session.playback.changed.connect(self._show_state)
        session.annotations.changed.connect(self._show_confidence)
        self._show_state()
        self._show_confidence()

    def _slid(self, percent: int) -> None:
        annotations = self._session.annotations
        if percent != round(100 * annotations.confidence.level):
            annotations.set_confidence(replace(annotations.confidence, level=percent / 100))
            if not self.confidence.isSliderDown():
                self._session.guarded(self._keep_confidence)()

    def _keep_confidence(self) -> None:
        self._session.models.keep_confidence(self._session.annotations.confidence.level)

    def _show_confidence(self) -> None:
        level = self._session.annotations.confidence.level
        with QSignalBlocker(self.confidence):
            self.confidence.setValue(round(100 * level))
        self._level.setText(f"Confidence {level:.0%}")

    def _show_state(self) -> None:
        playback = self._session.playback
        self._play.setIcon(self._icons[playback.playing])
        self.speed.setCurrentIndex(SPEEDS.index(playback.speed))
        # A fixed size spares the whole window a new layout at every frame.
        widest = f"{clock_text(playback.duration_s)}  frame {playback.clock.frames}"
        self.clock.setFixedSize(self.clock.fontMetrics().horizontalAdvance(widest) + 6, 24)
        self._show_time()

    def _show_time(self) -> None:
        playback = self._session.playback
        self.clock.setText(f"{clock_text(playback.time_s)}  frame {playback.frame}")
