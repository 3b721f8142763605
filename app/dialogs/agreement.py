"""How far two authors agree, and a way through the places where they do not."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from app.state.session import Session
from app.widgets.basic import button, clock_text, column, combo, fill_table, row, table, text_label
from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.metrics.agreement import Agreement, Disagreement
from locate_core.project.author_agreement import compare
from locate_core.text import counted


class AgreementDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        authors = sorted(session.project.authors(), key=lambda name: name != session.project.author)
        if len(authors) < 2:
            raise InputError("Only one person has worked here. Import a colleague's project first")
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Agreement")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(560, 480)
        self.authors = [combo({name: name for name in authors}) for _ in range(2)]
        self.authors[1].setCurrentIndex(1)
        self.summary = text_label()
        self.classes = table("Class", "First", "Second", "Span F1", "Kappa")
        self.places = table("Clip", "First", "Second")
        self._listed: list[Disagreement] = []
        self.next = button("Next", lambda: self._visit(self._place() + 1))
        hint = text_label("Each one plays in the window, where you can mend it.", "hint")
        column(
            self,
            row(*self.authors),
            self.summary,
            self.classes,
            self.places,
            row(hint, self.next),
            margin=10,
        )
        self.places.currentItemChanged.connect(self._play)
        for signal in (session.edited, *(box.activated for box in self.authors)):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        first, second = (box.currentText() for box in self.authors)
        self._session.jobs.run_in_thread(
            lambda project: (
                compare(project, first, second),
                {c.id: c.key for c in project.clips()},
            ),
            lambda found: self._show(*found),
            owner=self,
        )

    def _show(self, result: Agreement, keys: dict[int, str]) -> None:
        place, self._listed = self._place(), result.disagreements
        shared = counted(result.clip_count, "clip")
        left = counted(len(self._listed), "disagreement")
        self.summary.setText(
            f"{shared} in common: span F1 {result.f1:.2f}, {left}."
            if result.clip_count
            else "These two have no clip in common."
        )
        fill_table(
            self.classes,
            [
                (name, c.first_count, c.second_count, f"{c.f1:.2f}", f"{c.kappa:.2f}")
                for name, c in result.classes.items()
            ],
        )
        fill_table(
            self.places, [(keys[d.clip_id], _said(d.first), _said(d.second)) for d in self._listed]
        )
        if place >= 0:
            self.places.blockSignals(True)  # An edit must not move the playhead.
            self._visit(place)
            self.places.blockSignals(False)
        self.next.setEnabled(bool(self._listed))

    def _place(self) -> int:
        return self.places.currentIndex().row()

    def _visit(self, place: int) -> None:
        self.places.setCurrentIndex(self.places.model().index(place % max(len(self._listed), 1), 0))

    def _play(self) -> None:
        if self._place() >= 0:
            found = self._listed[self._place()]
            self._session.reveal(
                found.clip_id,
                lambda: self._session.playback.play_loop((found.start_s, found.end_s)),
            )


def _said(span: Span | None) -> str:
    return (
        f"{span.label}, {clock_text(span.start_s, 1)} to {clock_text(span.end_s, 1)}"
        if span
        else "nothing"
    )
