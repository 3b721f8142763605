"""The page where a run is chosen, with a look at its data before it starts."""

from datetime import datetime
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.jobs import training_tasks
from app.jobs.processes import ProcessRunner
from app.jobs.reporter import JobStatus
from app.panels.training.form import Form
from app.panels.training.launch import Launch
from app.state.session import Session
from app.widgets.basic import (
    button,
    column,
    copy_button,
    fill_table,
    row,
    scrolling,
    table,
    text_label,
)
from locate_core.errors import InputError
from locate_core.text import counted
from locate_core.training.runs import runs_folder
from locate_core.workflows.requests import TrainRequest

_NAMED = 5


class Setup(QWidget):
    requested = Signal(object)  # Launch

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form = Form(session)
        self.about, self.problems = text_label(style="hint"), text_label(style="warning")
        self.counts = table("Class", "Training", "Validation")
        self.train = button("Train", lambda: self.requested.emit(self.launch()), "school-outline")
        self.copy = copy_button("Copy command", lambda: self.launch().command_line)
        page = QWidget()
        column(page, self.form, self.about, self.problems, self.counts, margin=8).addStretch()
        column(self, scrolling(page), row(self.copy, None, self.train, margin=8))

        self._check = ProcessRunner(self)
        self._soon = QTimer(self, singleShot=True, interval=400)
        self._soon.timeout.connect(self._look)
        self.form.data_changed.connect(self._stale)
        session.history.indexChanged.connect(self._project_changed)

    def stop_checking(self) -> None:
        self._soon.stop()
        self._check.release()

    def showEvent(self, event: QShowEvent) -> None:
        self._stale()

    def launch(self) -> Launch:
        request = self.form.request()
        assert request
        name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
        return Launch.new(request, runs_folder(self._session.project.path) / name)

    def _project_changed(self) -> None:
        if (request := self.form.request()) and request.project:
            self._stale()

    def _stale(self) -> None:
        self._check.stop()
        named = self.form.request() is not None
        for control in (self.train, self.copy):
            control.setEnabled(named)
        self.about.setText("Looking at the data…" if named else "Say where the data is.")
        if named and self.isVisible():
            self._soon.start()

    def _look(self) -> None:
        if request := self.form.request():
            if isinstance(request, TrainRequest):  # Only a change of data looks again.
                request = request.model_copy(update={"settings": (), "start": None})
            task = partial(training_tasks.describe, request)
            self._check.run(JobStatus("Looking at the data"), task, self._show, self._refuse)

    def _refuse(self, error: InputError) -> None:
        self.train.setEnabled(False)
        self.counts.hide()
        self.about.setText("")
        own = error.path == self._session.project.path
        self.problems.setText(f"This project: {error.cause}" if own else str(error))

    def _show(self, summary: dict[str, Any]) -> None:
        self.counts.setVisible(bool(summary.get("spans")))
        takes, unmatched = summary["takes"], summary.get("unmatched", {})
        scored = takes.get("validation")  # None for videos
        self.about.setText(
            f"{counted(takes['training'], 'video')} to learn from."
            if scored is None
            else f"{counted(takes['training'], 'take')} to train on, {scored or 'none'} to score on."
        )
        problems = [*summary.get("problems", ())]
        if scored == 0:
            problems.insert(0, "With fewer than 8 finished takes there is no score.")
        problems += [f"Left out {key}: {cause}" for key, cause in list(unmatched.items())[:_NAMED]]
        if len(unmatched) > _NAMED:
            problems.append(f"and {len(unmatched) - _NAMED} more")
        self.problems.setText("\n".join(problems))
        spans, held = summary["spans"], summary.get("validation_spans", {})
        fill_table(
            self.counts,
            [(name, spans.get(name, 0), held.get(name, 0)) for name in spans | held],
            fit=True,
        )
