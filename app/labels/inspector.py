"""The panel that shows the selected span in numbers."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QPushButton, QWidget

from app.review import Review
from app.session import Session
from app.theme import icon, swatch
from app.widgets import TypingGuard, column, text_label
from locate_core.project.records import Item, Proposal


class Inspector(QWidget):
    def __init__(self, session: Session, review: Review, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._review = session, review
        self.about = text_label(style="hint")
        self.action, self.accept, self.remove = QPushButton(), QPushButton("Accept"), QPushButton()
        self.accept.setIcon(icon("check"))
        self.remove.setIcon(icon("close"))
        for button, name in (
            (self.action, "relabel"),
            (self.accept, "accept"),
            (self.remove, "remove"),
        ):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setToolTip(actions[name].toolTip())
            button.clicked.connect(actions[name].trigger)
        self.start, self.end = (
            QDoubleSpinBox(decimals=3, suffix=" s", keyboardTracking=False, toolTip=tip)
            for tip in ("Start", "End")
        )
        for field in (self.start, self.end):
            TypingGuard(field)
            field.valueChanged.connect(self._typed)

        self._form = QWidget()
        grid = QGridLayout(self._form)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.action, 0, 0, 1, 2)
        for place, widget in enumerate((self.start, self.end, self.accept, self.remove), 2):
            grid.addWidget(widget, *divmod(place, 2))
        self.action.setMinimumWidth(1)
        column(self, self._form, self.about, margin=8).addStretch()
        self.setMinimumHeight(self.sizeHint().height() + 20)
        session.spans.selection_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        spans, playback = self._session.spans, self._session.playback
        extent, chosen = spans.extent_s(), spans.selection
        self._form.setVisible(extent is not None)
        if extent is None:
            self.about.setText("Click a span in the timeline, or press Tab for the next proposal.")
            return
        action, alike = (
            spans.classes[chosen[0].class_id],
            len({item.class_id for item in chosen}) == 1,
        )
        self.action.setText(action.name.replace("&", "&&") if alike else "Several classes")
        self.action.setIcon(swatch(action.colour) if alike else icon("tag-multiple"))
        proposed = any(isinstance(item, Proposal) for item in chosen)
        self.accept.setEnabled(proposed)
        self.remove.setText("Reject" if proposed else "Delete")
        for field, time_s in zip((self.start, self.end), extent, strict=True):
            field.blockSignals(True)
            field.setRange(0, playback.duration_s)
            field.setSingleStep(1 / playback.fps)
            field.setValue(time_s)
            field.setEnabled(len(chosen) == 1)
            field.blockSignals(False)
        self.about.setText(
            _describe(chosen[0], playback.fps) if len(chosen) == 1 else f"{len(chosen)} spans"
        )

    def _typed(self) -> None:
        self._review.retime(
            dict.fromkeys(self._session.spans.selection[:1], (self.start.value(), self.end.value()))
        )


def _describe(item: Item, fps: float) -> str:
    frames = f"Frames {round(item.start_s * fps)} to {round(item.end_s * fps) - 1}"
    if isinstance(item, Proposal):
        return f"{frames}\nProposal, {item.score:.0%} likely right"
    return f"{frames}\nLabel, {'from a proposal' if item.origin_model else 'drawn'}"
