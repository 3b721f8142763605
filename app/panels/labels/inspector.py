"""The panel that shows what is selected, in numbers."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from app.controllers.review import Review
from app.state.session import Session
from app.widgets.basic import TypingGuard, button, column, having, row, text_label
from app.widgets.theme import icon, swatch
from locate_core.labels.clock import Clock
from locate_core.project.records import Item, Proposal, Tracked, Tube
from locate_core.text import counted

_HEIGHT = 150


class Inspector(QWidget):
    def __init__(self, session: Session, review: Review, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._review = session, review
        self.about = text_label(style="hint")
        self.action = button("", actions["relabel"].trigger)
        self.accept = button("Accept", actions["accept"].trigger, "check")
        self.remove = button("", actions["remove"].trigger, "close")
        for made, name in (
            (self.action, "relabel"),
            (self.accept, "accept"),
            (self.remove, "remove"),
        ):
            made.setToolTip(actions[name].toolTip())
            made.setMinimumWidth(1)
        self.start, self.end = (
            having(QDoubleSpinBox(), decimals=3, suffix=" s", keyboardTracking=False, toolTip=tip)
            for tip in ("Start", "End")
        )
        for field in (self.start, self.end):
            TypingGuard(field)
            field.valueChanged.connect(self._typed)
        self._times, self._verdicts = row(self.start, self.end), row(self.accept, self.remove)
        column(self, self.action, self._times, self._verdicts, self.about, margin=6).addStretch()
        self.setFixedHeight(_HEIGHT)
        session.spans.selection_changed.connect(self._show)
        session.actors.selection_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        session, spans = self._session, self._session.spans
        chosen = [*spans.selection, *session.actors.selection]
        proposed = any(isinstance(item, Proposal | Tube) for item in chosen)
        self.action.setVisible(bool(chosen))
        self._verdicts.setVisible(bool(chosen))
        self._times.setVisible(len(spans.selection) == 1)
        self.accept.setEnabled(proposed)
        self.remove.setText("Reject" if proposed else "Delete")
        if spans.selection:
            self._show_spans(spans.selection)
        elif session.actors.selection:
            self._show_tracks(session.actors.selection)
        elif spans.moment:
            self.about.setText("Trim this moment by its ends above the lanes, or with [ and ].")
        elif session.video:
            self.about.setText("Click a box, or drag a new one round an actor.")
        else:
            self.about.setText("Click a span in the timeline, or press Tab for the next proposal.")

    def _show_spans(self, chosen: list[Item]) -> None:
        clock, first = self._session.playback.clock, chosen[0]
        action = self._session.spans.classes[first.class_id]
        alike = all(item.class_id == first.class_id for item in chosen)
        self.action.setText(action.name.replace("&", "&&") if alike else "Several classes")
        self.action.setIcon(swatch(action.colour) if alike else icon("tag-multiple"))
        for field, time_s in ((self.start, first.start_s), (self.end, first.end_s)):
            field.blockSignals(True)
            field.setRange(0, max(clock.duration_s, first.end_s))
            field.setSingleStep(1 / clock.fps)
            field.setValue(time_s)
            field.blockSignals(False)
        self.about.setText(
            _describe(first, clock) if len(chosen) == 1 else f"{len(chosen):,} spans"
        )

    def _show_tracks(self, chosen: list[Tracked]) -> None:
        track = chosen[0].track
        doing = ", ".join(
            dict.fromkeys(span.label for item in chosen for span in item.track.actions)
        )
        self.action.setText(doing.replace("&", "&&") or "Name the action…")
        self.action.setIcon(icon("tag-outline"))
        keys = counted(sum(not key.absent for key in track.keyframes), "keyframe")
        title = self._session.actors.title(chosen[0])
        self.about.setText(f"{title}, {keys}" if len(chosen) == 1 else f"{len(chosen)} tracks")

    def _typed(self) -> None:
        times = self.start.value(), self.end.value()
        self._review.retime(dict.fromkeys(self._session.spans.selection[:1], times))


def _describe(item: Item, clock: Clock) -> str:
    frames = f"Frames {clock.edge(item.start_s)} to {clock.edge(item.end_s) - 1}"
    if isinstance(item, Proposal):
        return f"{frames}\nProposal, {item.score:.0%} likely right"
    return f"{frames}\nBy {item.author}{', from a proposal' * bool(item.origin_model)}"
