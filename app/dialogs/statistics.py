"""Counts, durations and time budgets as a table, and one clip's labels as an ethogram plot."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QSplitter, QWidget

from app.dialogs.file_chooser import FileChooser
from app.state.session import Session
from app.widgets.basic import button, column, combo, fill_table, row, table, text_label
from app.widgets.theme import DEEP, MUTED
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.project import statistics
from locate_core.project.project import Project
from locate_core.project.statistics import Figures, Observation

_TITLES = (
    "Clip", "Actor", "Tier", "Class", "Count", "Per minute",
    "Total s", "Mean s", "SD s", "Shortest s", "Longest s", "% of time",
)  # fmt: skip
_NAMING: tuple[statistics.Grouping, ...] = ("clip", "actor", "class", "class")  # the first columns
_LISTED = 1000


class Ethogram(pg.PlotWidget):
    """A row for each actor and class, with a bar for each state and a mark for each point event."""

    def __init__(self) -> None:
        super().__init__(background=DEEP, enableMenu=False)
        self.invertY()
        self.setMouseEnabled(y=False)
        self.setLabel("bottom", "seconds")
        self.showGrid(x=True, alpha=0.15)

    def show_clip(self, clip: Observation | None, colours: Mapping[str, str]) -> None:
        self.clear()
        rows = defaultdict(list)
        for a in clip.annotations if clip else ():
            rows[a.actor, a.tier, a.value].append((a.start_s, a.end_s))
        names = []
        for y, ((actor, _, name), own) in enumerate(sorted(rows.items())):
            times, colour = np.array(own), colours.get(name, MUTED)
            spans, points = times[times[:, 0] < times[:, 1]], times[times[:, 0] == times[:, 1], 0]
            if len(spans):
                x0, x1 = spans.T
                self.addItem(
                    pg.BarGraphItem(x0=x0, x1=x1, y=y, height=0.7, brush=colour, pen=colour)
                )
            self.addItem(
                pg.ScatterPlotItem(points, [y] * len(points), symbol="d", brush=colour, size=11)
            )
            names.append((y, f"{actor}: {name}"[:40] if actor else name[:40]))
        self.getAxis("left").setTicks([names])
        self.setRange(xRange=(0, clip.duration_s if clip else 1), yRange=(-0.6, len(names) - 0.4))


class StatisticsDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, ask: FileChooser) -> None:
        super().__init__(parent)
        self._session, self._ask = session, ask
        self.setWindowTitle("Statistics")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000, 620)
        self.rows: list[Figures] = []
        self._observed: list[Observation] = []
        self.by = {name: QCheckBox(name.capitalize()) for name in statistics.GROUPINGS}
        for name, box in self.by.items():
            box.setChecked(name != "clip")
            box.toggled.connect(self._work_out)
        self.author = combo({"Everyone": None} | {name: name for name in session.project.authors()})
        self.author.setToolTip("For everyone, an action that two authors labelled counts once")
        self.author.activated.connect(self._work_out)
        self.clip, self.plot, self.table = combo({}), Ethogram(), table(*_TITLES)
        self.table.header().setSectionResizeMode(0, self.table.header().ResizeMode.ResizeToContents)
        self.clip.activated.connect(self._draw)
        for chooser in (self.author, self.clip):
            chooser.setMinimumContentsLength(14)
        self.about = text_label(style="hint")
        self.save = button("Save the table…", session.guarded(self._save))
        self.save_plot = button("Save the plot…", session.guarded(self._save_plot))
        plotted = QWidget()
        column(
            plotted,
            row(text_label("Ethogram of", wrap=False), self.clip, None, self.save_plot, margin=4),
            self.plot,
        )
        parts = QSplitter(Qt.Orientation.Vertical)
        parts.addWidget(self.table)
        parts.addWidget(plotted)
        parts.setSizes([260, 320])
        top = row(
            text_label("By", wrap=False), *self.by.values(), self.author, self.about, self.save
        )
        column(self, top, parts, margin=10).setStretchFactor(parts, 1)
        session.edited.connect(self._work_out)
        self._work_out()

    def _work_out(self) -> None:
        by = [name for name, box in self.by.items() if box.isChecked()]
        work = partial(_figures, self.author.currentData(), by)
        self._session.jobs.run_in_thread(work, self._show, self)

    def _show(self, result: tuple[list[Observation], list[Figures]]) -> None:
        self._observed, self.rows = result
        fill_table(self.table, [statistics.cells(figures) for figures in self.rows[:_LISTED]])
        for place, name in enumerate(_NAMING):
            self.table.setColumnHidden(place, not self.by[name].isChecked())
        cut = f"The first {_LISTED:,} rows; saving gives all" if len(self.rows) > _LISTED else ""
        self.about.setText(cut if self.rows else "There are no labels yet")
        keys, clip = [each.key for each in self._observed], self._session.clip
        wanted = self.clip.currentText() or (clip.key if clip else "")
        self.clip.clear()
        self.clip.addItems(keys)
        self.clip.setCurrentText(wanted)
        self._draw()

    def _draw(self) -> None:
        colours = {c.name: c.colour for c in self._session.annotations.classes.values()}
        shown = self._observed[self.clip.currentIndex()] if self._observed else None
        self.plot.show_clip(shown, colours)

    def _save(self) -> None:
        for path in self._ask.to_save("Save the statistics", "CSV", "csv"):
            refuse_inputs(path, self._session.project.files())
            statistics.save(path, self.rows)

    def _save_plot(self) -> None:
        for path in self._ask.to_save("Save the plot", "PNG image", "png"):
            refuse_inputs(path, self._session.project.files())
            if not self.plot.grab().save(str(path)):
                raise InputError("cannot be written as a picture", path)


def _figures(
    author: str | None, by: list[statistics.Grouping], project: Project
) -> tuple[list[Observation], list[Figures]]:
    observed = statistics.observations(project, author)
    return observed, statistics.summarise(observed, by)
