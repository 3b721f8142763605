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

from app.jobs.runner import Runner
from app.state.session import Session
from app.widgets.basic import having, text_label, tooltip
from app.widgets.theme import icon
from locate_core.workflows.propose import BatchResult

_NOTICE_MS = 10_000


class JobProgress(QWidget):
    """Shows a job while it runs, with a button that stops it."""

    def __init__(self, job: Runner, stop: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._job = job
        self.title, self.bar = text_label(style="hint", wrap=False), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(110)
        self.stop = having(
            QToolButton(), icon=icon("close"), toolTip="Stop", focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self.stop.clicked.connect(lambda: (stop or job.stop)())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.title, self.bar, self.stop):
            layout.addWidget(widget)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        job.progressed.connect(self.refresh)

    def refresh(self) -> None:
        status = self._job.status
        self.setVisible(status is not None)
        if status:
            self.title.setText(status.title)
            self.bar.setMaximum(0 if status.share is None else 1000)
            self.bar.setValue(round(1000 * (status.share or 0)))


class Status(QStatusBar):
    def __init__(
        self, session: Session, jobs: list[JobProgress], actions: Mapping[str, QAction]
    ) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self.jobs = session, jobs
        self.training, self.device = (text_label(style="hint", wrap=False) for _ in range(2))
        self.model = having(QToolButton(), focusPolicy=Qt.FocusPolicy.NoFocus)
        self.model.clicked.connect(actions["model"].trigger)
        for widget in (self.training, *jobs, self.model, self.device):
            self.addPermanentWidget(widget)
        for job in jobs:
            job.refresh()
        session.noticed.connect(self.notice)
        session.models.changed.connect(self._show_model)
        self._show_model()

    def notice(self, text: str) -> None:
        self.showMessage(text, _NOTICE_MS)

    def show_device(self, result: BatchResult) -> None:
        self.device.setText(f"{result.device.upper()} ")

    def _show_model(self) -> None:
        card = self._session.models.card
        name = f"{card.name} (non-commercial)" if card.non_commercial else card.name
        self.model.setText(f"Model: {name.replace('&', '&&')}")
        self.model.setToolTip(tooltip("\n".join(card.terms) or "Choose the model"))
