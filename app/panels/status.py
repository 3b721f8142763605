"""The status bar: notices, the progress of long work, and which model is in use."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QSizePolicy,
    QStatusBar,
    QToolButton,
    QWidget,
)

from app.jobs.chores import ThreadJob
from app.jobs.job import Job
from app.state.session import Session
from app.widgets.basic import having, text_label, tooltip
from app.widgets.theme import icon

_NOTICE_MS = 10_000


class JobProgress(QWidget):
    """Shows a job while it runs, with a button that stops it."""

    def __init__(self, job: Job | ThreadJob, stop: Callable[[], object]) -> None:
        super().__init__()
        self._job = job
        self.title, self.bar = text_label(style="hint", wrap=False), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(110)
        self.stop = having(
            QToolButton(), icon=icon("close"), toolTip="Stop", focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self.stop.clicked.connect(lambda: stop())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.title, self.bar, self.stop):
            layout.addWidget(widget)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        job.progressed.connect(self.refresh)

    def refresh(self) -> None:
        step = self._job.step
        self.setVisible(step is not None)
        if step:
            self.title.setText(step.title)
            self.bar.setMaximum(0 if step.share is None else 1000)
            self.bar.setValue(round(1000 * (step.share or 0)))


class Status(QStatusBar):
    def __init__(
        self, session: Session, gauges: list[JobProgress], actions: Mapping[str, QAction]
    ) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self.gauges = session, gauges
        self.training, self.device = (text_label(style="hint", wrap=False) for _ in range(2))
        self.model = having(QToolButton(), focusPolicy=Qt.FocusPolicy.NoFocus)
        self.model.clicked.connect(actions["model"].trigger)
        for widget in (self.training, *gauges, self.model, self.device):
            self.addPermanentWidget(widget)
        for gauge in gauges:
            gauge.refresh()
        session.noticed.connect(self.notice)
        session.models.changed.connect(self._show_model)
        self._show_model()

    def notice(self, text: str) -> None:
        self.showMessage(text, _NOTICE_MS)

    def _show_model(self) -> None:
        card = self._session.models.card
        self.model.setText(
            f"Model: {card.name.replace('&', '&&')}{' (non-commercial)' * card.non_commercial}"
        )
        self.model.setToolTip(tooltip("\n".join(card.terms) or "Choose the model"))
