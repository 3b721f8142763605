"""How the labelling is going."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from app.state.session import Session
from app.widgets.basic import column, fill_table, table, text_label
from app.widgets.theme import swatch
from locate_core.project.records import State
from locate_core.project.review_progress import Dashboard, dashboard
from locate_core.text import counted

_LONGEST_BAR = 24


class DashboardDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Progress")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(460, 540)
        self.clips, self.proposals = text_label(), text_label()
        self.bar, self.classes = QProgressBar(textVisible=False), table("Class", "Spans", "")
        column(self, self.clips, self.bar, self.proposals, self.classes, margin=12)
        session.edited.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._session.jobs.run_in_thread(dashboard, self._show, owner=self)

    def _show(self, figures: Dashboard) -> None:
        total = sum(figures.clips.values())
        self.clips.setText(
            f"{counted(total, 'clip')}: "
            + ", ".join(f"{n:,} {state}" for state, n in figures.clips.items())
        )
        self.bar.setMaximum(max(total, 1))
        self.bar.setValue(figures.clips[State.DONE])
        ruled = figures.unchanged + figures.changed + figures.rejected
        shares = "{:.0%} were accepted unchanged, {:.0%} changed and {:.0%} rejected.".format(
            *figures.shares()
        )
        self.proposals.setText(
            f"Of {counted(ruled, 'proposal')} reviewed, {shares}"
            if ruled
            else "No proposal has been reviewed yet."
        )
        classes, most = self._session.annotations.classes, max([1, *figures.spans.values()])
        counts = sorted(
            ((n, classes[i]) for i, n in figures.spans.items() if i in classes),
            key=lambda pair: -pair[0],
        )
        fill_table(
            self.classes,
            [(action.name, f"{n:,}", "▇" * -(-_LONGEST_BAR * n // most)) for n, action in counts],
        )
        for place, (_, action) in enumerate(counts):
            if item := self.classes.topLevelItem(place):
                item.setIcon(0, swatch(action.colour))
                item.setForeground(2, QColor(action.colour))
