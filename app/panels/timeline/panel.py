"""The timeline's parts, put together."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from app.controllers.coding import Coder
from app.controllers.proposals import ProposalScheduler
from app.controllers.spans import SpanEditor
from app.panels.timeline.live_bar import LiveBar
from app.panels.timeline.mouse import TimelineMouse
from app.panels.timeline.overview import Overview
from app.panels.timeline.strips import Filmstrip, Waveform
from app.panels.timeline.transport import Transport
from app.panels.timeline.view import TimelineView
from app.state.recordings import Recordings
from app.state.session import Session
from app.widgets.basic import column, row

_MENU = (
    "accept",
    "remove",
    "relabel",
    "split",
    "merge",
    "copy",
    "paste",
    "give_to_actor",
    "set_start",
    "set_end",
    "loop",
    "more_like",
    "rename_subject",
)


class Timeline(QWidget):
    def __init__(
        self,
        session: Session,
        editor: SpanEditor,
        scheduler: ProposalScheduler,
        coder: Coder,
        recordings: Recordings,
        actions: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self.transport = Transport(session, actions)
        self.view = TimelineView(session, scheduler)
        self.view.setMinimumHeight(150)
        self.overview = Overview(session, self.view)
        lanes = row(self.view, self.view.scroll, spacing=0)
        self.filmstrip = Filmstrip(self.view, recordings)
        self.waveform = Waveform(self.view, session.playback, recordings)
        self.live_bar = LiveBar(session, coder)
        column(
            self, self.transport, self.live_bar, lanes, self.waveform, self.overview
        ).setStretchFactor(lanes, 1)

        self.menu = QMenu(self)
        self.menu.addActions([actions[name] for name in _MENU])
        self.mouse = TimelineMouse(self.view, session, editor)
        self.mouse.menu_wanted.connect(self.menu.popup)
        self.mouse.accept_wanted.connect(actions["accept"].trigger)
        self.mouse.relabel_wanted.connect(actions["relabel"].trigger)
