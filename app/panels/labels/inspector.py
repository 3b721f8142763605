"""The panel that shows what is selected, in numbers."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from app.controllers.spans import SpanEditor
from app.state.session import Session
from app.widgets.basic import button, column, having, row, text_label
from app.widgets.fields import TypingGuard
from app.widgets.theme import icon, swatch
from locate_core.project.records import UNNAMED, Item, Label, Proposal, Tracked, Tube
from locate_core.text import counted

_HEIGHT = 150


class Inspector(QWidget):
    def __init__(
        self, session: Session, editor: SpanEditor, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._session, self._editor = session, editor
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
        session.selection.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        session, selection = self._session, self._session.selection
        chosen = selection.items
        proposed = any(isinstance(item, Proposal | Tube) for item in chosen)
        self.action.setVisible(bool(chosen))
        self._verdicts.setVisible(bool(chosen))
        self._times.setVisible(len(selection.spans) == 1)
        self.accept.setEnabled(proposed)
        self.remove.setText("Reject" if proposed else "Delete")
        if selection.spans:
            self._show_spans(selection.spans)
        elif selection.tracks:
            self._show_tracks(selection.tracks)
        elif selection.moment:
            self.about.setText("Trim this moment by its ends above the lanes, or with [ and ].")
        elif session.video:
            self.about.setText("Click a box, or drag a new one round an actor.")
        else:
            self.about.setText("Click a span in the timeline, or press Tab for the next proposal.")

    def _show_spans(self, chosen: list[Item]) -> None:
        clock, first = self._session.playback.clock, chosen[0]
        action = self._session.annotations.class_of(first)
        alike = all(item.class_id == first.class_id for item in chosen)
        name = "Name this movement…" if action is UNNAMED else action.name.replace("&", "&&")
        self.action.setText(name if alike else "Several classes")
        self.action.setIcon(swatch(action.colour) if alike else icon("tag-multiple"))
        for field, time_s in ((self.start, first.start_s), (self.end, first.end_s)):
            field.blockSignals(True)
            field.setRange(0, max(clock.duration_s, first.end_s))
            field.setSingleStep(1 / clock.fps)
            field.setValue(time_s)
            field.blockSignals(False)
        subjects = self._session.annotations.subjects
        who = subjects[first.subject_id].name if len(subjects) > 1 else ""
        who = first.actor or who if isinstance(first, Label) else who
        start, end = clock.edge(first.start_s), clock.edge(first.end_s)
        frames = f"frames {start} to {end - 1}" if start < end else f"frame {start}"
        frames = f"{who}, {frames}" if who else frames.capitalize()
        self.about.setText(
            f"{frames}\n{_origin(first)}" if len(chosen) == 1 else f"{len(chosen):,} spans"
        )

    def _show_tracks(self, chosen: list[Tracked]) -> None:
        track = chosen[0].track
        doing = ", ".join(
            dict.fromkeys(span.label for item in chosen for span in item.track.actions)
        )
        self.action.setText(doing.replace("&", "&&") or "Name the action…")
        self.action.setIcon(icon("tag-outline"))
        keys = counted(sum(not key.absent for key in track.keyframes), "keyframe")
        title = chosen[0].name
        self.about.setText(f"{title}, {keys}" if len(chosen) == 1 else f"{len(chosen)} tracks")

    def _typed(self) -> None:
        times = self.start.value(), self.end.value()
        for span in self._session.selection.spans[:1]:
            if span.start_s == span.end_s:  # A point event follows whichever field was changed.
                time_s = max(times, key=lambda typed_s: abs(typed_s - span.start_s))
                times = time_s, time_s
        self._editor.retime(dict.fromkeys(self._session.selection.spans[:1], times))


def _origin(item: Item) -> str:
    if isinstance(item, Proposal):
        return f"Proposal, {item.score:.0%} likely right"
    return f"By {item.author}, from a proposal" if item.origin_model else f"By {item.author}"
