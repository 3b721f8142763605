"""One run's scores: each class's AP, and a confusion matrix whose cells list their spans."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSplitter, QTableWidget, QTableWidgetItem, QWidget

from app.state.session import Session
from app.widgets.basic import (
    button,
    clock_text,
    column,
    fill_table,
    row,
    table,
    text_label,
    tooltip,
)
from app.widgets.docks import close_temporary
from app.widgets.theme import ACCENT, WARNING
from locate_core.metrics.detection import NOTHING, Case
from locate_core.motion.library import TakeFile
from locate_core.project import clip_edits
from locate_core.project.project import Project
from locate_core.project.records import Moment
from locate_core.training.reports import Report, Scores
from locate_core.training.runs import Run


class RunDetails(QWidget):
    def __init__(self, session: Session, run: Run, report: Report, baseline: Scores | None) -> None:
        super().__init__()
        assert report.validation
        self._session, self._report = session, report

        self.classes = table("Class", "Spans", "AP", "In use")
        rows = [
            (
                name,
                report.validation_spans.get(name, 0),
                f"{ap:.0f}",
                f"{baseline.ap.get(name, 0):.0f}" if baseline else "",
            )
            for name, ap in report.validation.ap.items()
        ]
        fill_table(self.classes, rows)
        self._cells: dict[tuple[str, str], list[Case]] = defaultdict(list)
        for case in report.cases or ():
            self._cells[case.true, case.predicted].append(case)
        self._names = [
            *sorted({name for pair in self._cells for name in pair} - {NOTHING}),
            NOTHING,
        ]
        self.matrix = self._matrix()
        self.cases = table("Clip", "Time")
        self._listed: list[Case] = []
        self.matrix.cellClicked.connect(self._list)
        self.cases.currentItemChanged.connect(self._open)

        self.close_button = button("Close", lambda: close_temporary(self))

        parts = QSplitter()
        for part in (self.classes, self.matrix, self.cases):
            parts.addWidget(part)
        parts.setSizes([260, 820, 260])
        hint = (
            "True classes down, proposed ones across, at tIoU 0.5. Click a cell to play its spans."
        )
        column(
            self,
            parts,
            row(text_label(f"Run {run.folder.name}. {hint}", "hint"), self.close_button),
            margin=6,
        ).setStretchFactor(parts, 1)

    def _matrix(self) -> QTableWidget:
        count = len(self._names)
        matrix = QTableWidget(count, count)
        matrix.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        matrix.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        matrix.setVerticalHeaderLabels(
            [f"{number}  {name}" for number, name in enumerate(self._names, 1)]
        )
        matrix.setHorizontalHeaderLabels([*map(str, range(1, count)), "–"])
        matrix.horizontalHeader().setDefaultSectionSize(30)
        matrix.verticalHeader().setDefaultSectionSize(22)
        for down, true in enumerate(self._names):
            counts = [len(self._cells.get((true, predicted), ())) for predicted in self._names]
            for across in (index for index, found in enumerate(counts) if found):
                cell = QTableWidgetItem(str(counts[across]))
                colour = QColor(ACCENT if across == down else WARNING)
                colour.setAlphaF(0.1 + 0.5 * counts[across] / sum(counts))
                cell.setBackground(colour)
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                cell.setToolTip(tooltip(f"{true}, proposed as {self._names[across]}"))
                matrix.setItem(down, across, cell)
        return matrix

    def _list(self, down: int, across: int) -> None:
        self._listed = self._cells[self._names[down], self._names[across]]
        fill_table(self.cases, [(case.clip, clock_text(case.start_s, 1)) for case in self._listed])
        self.cases.setCurrentIndex(self.cases.model().index(0, 0))

    def _open(self) -> None:
        if 0 <= (place := self.cases.currentIndex().row()) < len(self._listed):
            case = self._listed[place]
            path = Path(self._report.validation_takes.get(case.clip) or case.clip)
            self._session.jobs.run_in_thread(partial(_moment_of, case, path), self._play, self)

    def _play(self, found: tuple[Moment, bool]) -> None:
        moment, added = found
        if added:
            self._session.library_changed.emit(None)
        self._session.play(moment)


def _moment_of(case: Case, path: Path, project: Project) -> tuple[Moment, bool]:
    """Where a case is in the project, and whether its take had to be added for that."""
    clip, subject = project.keyed_subjects().get(case.clip, (None, None))
    if clip and subject and (clip.path == path or not path.exists()):
        return Moment(clip.id, case.start_s, case.end_s, subject_id=subject.id), False
    [clip_id] = clip_edits.add(project, [TakeFile(case.clip, path)])
    return Moment(clip_id, case.start_s, case.end_s), True
