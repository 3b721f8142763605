"""The page where a run is chosen, with a look at its data before it starts."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.jobs.command import Command, command_line
from app.panels.training.form import Form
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
from locate_core.text import counted
from locate_core.training.runs import runs_folder

_NAMED = 5


class Setup(QWidget):
    requested = Signal(list)  # the command's arguments

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form = Form(session)
        self.about, self.problems = text_label(style="hint"), text_label(style="warning")
        self.counts = table("Class", "Training", "Validation")
        self.train = button(
            "Train", lambda: self.requested.emit(self._arguments()), "school-outline"
        )
        self.copy = copy_button("Copy command", lambda: command_line(self._arguments()))
        page = QWidget()
        column(page, self.form, self.about, self.problems, self.counts, margin=8).addStretch()
        column(self, scrolling(page), row(self.copy, None, self.train, margin=8))

        self._check = Command(self)
        self._check.ended.connect(self._checked)
        self._soon = QTimer(self, singleShot=True, interval=400)
        self._soon.timeout.connect(self._look)
        self.form.data_changed.connect(self._stale)
        session.history.indexChanged.connect(self._project_changed)

    def shut_down(self) -> None:
        self._soon.stop()
        self._check.kill()

    def showEvent(self, event: QShowEvent) -> None:
        self._stale()

    def _arguments(self) -> list[str]:
        return self.form.arguments(self._new_folder()) or []

    def _new_folder(self) -> Path:
        return runs_folder(self._session.project.path) / f"{datetime.now():%Y-%m-%d_%H-%M-%S}"

    def _project_changed(self) -> None:
        if "--project" in (self.form.data_arguments() or ()):
            self._stale()

    def _stale(self) -> None:
        self._check.kill()
        named = self.form.data_arguments() is not None
        for control in (self.train, self.copy):
            control.setEnabled(named)
        self.about.setText("Looking at the data…" if named else "Say where the data is.")
        if named and self.isVisible():
            self._soon.start()

    def _look(self) -> None:
        if data := self.form.data_arguments():
            self._check.start([*data, "--out", str(self._new_folder()), "--dry-run"])

    def _checked(self, fault: str) -> None:
        summary: dict[str, Any] = {} if fault else json.loads(self._check.output)
        self.train.setEnabled(not fault)
        self.counts.setVisible(bool(summary.get("spans")))
        if fault:
            self.about.setText("")
            self.problems.setText(fault.replace(f"{self._session.project.path}:", "This project:"))
            return
        takes, unmatched = summary["takes"], summary.get("unmatched", {})
        scored = takes.get("validation")  # None for videos
        self.about.setText(
            f"{counted(takes['training'], 'video')} to learn from."
            if scored is None
            else f"{counted(takes['training'], 'take')} to train on, {scored or 'none'} to score on."
        )
        left_out = [f"Left out {key}: {cause}" for key, cause in list(unmatched.items())[:_NAMED]]
        more = [f"and {len(unmatched) - _NAMED} more"] * (len(unmatched) > _NAMED)
        unscored = ["With fewer than 8 finished takes there is no score."] * (scored == 0)
        self.problems.setText(
            "\n".join([*unscored, *summary.get("problems", ()), *left_out, *more])
        )
        spans, held = summary["spans"], summary.get("validation_spans", {})
        fill_table(
            self.counts,
            [(name, spans.get(name, 0), held.get(name, 0)) for name in spans | held],
            fit=True,
        )
