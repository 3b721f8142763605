"""The page that lists a project's runs."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.dialogs.messages import confirm
from app.panels.training.launch import Launch
from app.panels.training.results import RunDetails
from app.state.session import Session
from app.widgets.basic import button, column, fill_table, row, scrolling, table, text_label
from locate_core.training.reports import UNFINISHED, ActorReport, Report, Scores, read_report
from locate_core.training.runs import Run, runs_folder

_IN_USE = "in use"


class RunList(QWidget):
    resumed = Signal(object)  # Launch
    details_requested = Signal(object)  # the widget to show

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._models = session, session.models
        self.runs: list[tuple[Run, Report | ActorReport]] = []
        self.busy = False  # whether a run is under way
        self.list = table("Run", "mAP", "")
        self.list.setFixedHeight(110)
        self.list.currentItemChanged.connect(self._show)
        self.verdict, self.about = text_label(), text_label(style="hint")
        self.use = button("Use this model", session.guarded(self._use))
        self.details = button("Details…", self._details)
        self.resume = button("Resume", session.guarded(self._resume))
        self.back = button("Go back", session.guarded(self._go_back))
        self.back.setToolTip("To the model that was in use before")
        page = QWidget()
        column(page, self.verdict, self.about, margin=8).addStretch()
        buttons = row(self.details, None, self.back, self.resume, self.use, margin=8)
        column(self, self.list, scrolling(page), buttons)
        for signal in (self._models.changed, self._models.actor_runs_changed):
            signal.connect(self.refresh)

    def refresh(self, chosen: Run | None = None) -> None:
        chosen = chosen or (self._current()[0] if self.runs else None)
        folders = sorted(runs_folder(self._session.project.path).glob("*/"), reverse=True)
        self.runs = [(run, report) for run in map(Run, folders) if (report := read_report(run))]
        scores = [
            report.score_text if isinstance(report, Report) else "" for _, report in self.runs
        ]
        fill_table(
            self.list,
            [
                (run.folder.name, score, self._state(run, report))
                for (run, report), score in zip(self.runs, scores, strict=True)
            ],
        )
        listed = [run.folder for run, _ in self.runs]
        place = listed.index(chosen.folder) if chosen and chosen.folder in listed else 0
        self.list.setCurrentIndex(self.list.model().index(place, 0))
        self._show()

    def _current(self) -> tuple[Run, Report | ActorReport]:
        return self.runs[max(0, self.list.currentIndex().row())]

    def _state(self, run: Run, report: Report | ActorReport) -> str:
        used = (
            self._models.choice
            if isinstance(report, Report)
            else self._models.actor_run(report.part)
        )
        return _IN_USE if str(run.folder) == str(used) else "" if run.finished else "unfinished"

    def _baseline(self, report: Report) -> Scores | None:
        """The scores of the model in use on this run's validation takes, if they are known."""
        spans = [(run, other) for run, other in self.runs if isinstance(other, Report)]
        used = next((other for run, other in spans if self._state(run, other) == _IN_USE), None)
        return None if used is report else report.rival_of(self._models.name, used)

    def _show(self) -> None:
        run, report = self._current() if self.runs else (None, None)
        state = self._state(run, report) if run and report else "none"
        self.use.setVisible(state == "")
        self.resume.setVisible(state == "unfinished" and not self.busy)
        self.back.setVisible(state == _IN_USE)
        self.details.setVisible(isinstance(report, Report) and report.validation is not None)
        self.about.setText(report.description() if report else "")
        if isinstance(report, Report):
            self.verdict.setText(report.verdict(self._baseline(report)))
        else:
            self.verdict.setText(
                report.outcome or UNFINISHED if report else "No runs yet. Start one under Train."
            )

    def _use(self) -> None:
        run, report = self._current()
        if isinstance(report, ActorReport):
            self._models.use_actor_run(report.part, run.folder)
            return

        def adopt() -> None:
            self._models.use(str(run.folder))
            self._session.noticed.emit(
                "Proposing again for the clips that are not done. Your labels stay as they are"
            )

        ours, theirs = report.validation, self._baseline(report)
        if ours and theirs and ours.map >= theirs.map:
            adopt()
        else:
            verdict = report.verdict(theirs)
            if ours and not theirs:
                verdict += " The model in use was not scored on the same takes."
            question = f"{verdict}\n\nUse it all the same?"
            confirm(self, question, "Use it", self._session.guarded(adopt))

    def _go_back(self) -> None:
        report = self._current()[1]
        if isinstance(report, ActorReport):
            self._models.use_actor_run(report.part, None)
        else:
            self._models.take_back()

    def _details(self) -> None:
        run, report = self._current()
        assert isinstance(report, Report)
        self.details_requested.emit(RunDetails(self._session, run, report, self._baseline(report)))

    def _resume(self) -> None:
        self.resumed.emit(Launch.resuming(*self._current()))
