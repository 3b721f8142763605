"""The status bar: notices, the model's progress, and which model it is."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from app.session import Session
from app.widgets import text_label, tooltip

_NOTICE_MS = 8000


class Status(QStatusBar):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setSizeGripEnabled(False)
        self.job, self.device = (
            text_label(style="hint", wrap=False),
            text_label(style="hint", wrap=False),
        )
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(140)
        self.cancel, self.model = QToolButton(), QToolButton(focusPolicy=Qt.FocusPolicy.NoFocus)
        self.cancel.setDefaultAction(actions["cancel"])
        self.model.clicked.connect(actions["model"].trigger)
        for widget in (self.job, self.progress, self.cancel, self.model, self.device):
            self.addPermanentWidget(widget)
        session.noticed.connect(self.notice)
        session.proposing.progressed.connect(self._show_progress)
        session.model_changed.connect(self._show_model)
        self._show_progress()
        self._show_model()

    def notice(self, text: str) -> None:
        self.showMessage(text, _NOTICE_MS)

    def _show_progress(self) -> None:
        proposing = self._session.proposing
        total = proposing.finished_count + proposing.remaining
        for widget in (self.job, self.progress, self.cancel):
            widget.setVisible(proposing.remaining > 0)
        self.job.setText(
            f"Proposing: {proposing.finished_count} of {total}" if total > 1 else "Proposing"
        )
        self.progress.setMaximum(total if proposing.finished_count else 0)
        self.progress.setValue(proposing.finished_count)
        self.device.setText(f"{proposing.device.upper()} ")

    def _show_model(self) -> None:
        card = self._session.card
        self.model.setText(
            f"Model: {card.name.replace('&', '&&')}{' (non-commercial)' * card.non_commercial}"
        )
        self.model.setToolTip(tooltip("\n".join(card.terms) or "Choose the model"))
