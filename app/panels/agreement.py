"""How far two authors agree, and a way through the places where they do not."""

from PySide6.QtWidgets import QWidget

from app.state.session import Session
from app.widgets.basic import button, clock_text, column, combo, fill_table, row, table, text_label
from app.widgets.docks import close_temporary
from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.metrics.agreement import Agreement, Disagreement
from locate_core.project.author_agreement import compare
from locate_core.text import counted


class AgreementPanel(QWidget):
    def __init__(self, session: Session) -> None:
        authors = sorted(session.project.authors(), key=lambda name: name != session.project.author)
        if len(authors) < 2:
            raise InputError("Only one person has worked here. Import a colleague's project first")
        super().__init__()
        self._session = session
        self.authors = [combo({name: name for name in authors}) for _ in range(2)]
        self.authors[1].setCurrentIndex(1)
        self.summary = text_label()
        self.classes = table("Class", "Spans", "F1", "Kappa")
        self.places = table("First", "Second")
        self._listed: list[Disagreement] = []
        self.next = button("Next", lambda: self._visit(self._place() + 1))
        self.times = text_label("Each disagreement plays, so that you can mend it.", "hint")
        column(
            self,
            row(*self.authors),
            self.summary,
            self.classes,
            self.places,
            self.times,
            row(button("Close", lambda: close_temporary(self)), None, self.next),
            margin=6,
        )
        self.places.currentItemChanged.connect(self._play)
        for signal in (session.edited, *(box.activated for box in self.authors)):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        first, second = (box.currentText() for box in self.authors)
        self._session.jobs.run_in_thread(
            lambda project: compare(project, first, second),
            self._show,
            owner=self,
        )

    def _show(self, result: Agreement) -> None:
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
                (name, f"{c.first_count}, {c.second_count}", f"{c.f1:.2f}", f"{c.kappa:.2f}")
                for name, c in result.classes.items()
            ]
            + [(name, f"{share:.0%} same", "", "") for name, share in result.attributes.items()],
        )
        fill_table(self.places, [(_name(d.first), _name(d.second)) for d in self._listed])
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
            self.times.setText(
                f"First: {_describe(found.first)}\nSecond: {_describe(found.second)}"
            )
            self._session.reveal(
                found.clip_id,
                lambda: self._session.playback.play_loop((found.start_s, found.end_s)),
            )


def _name(span: Span | None) -> str:
    return span.label if span else "nothing"


def _describe(span: Span | None) -> str:
    return (
        f"{span.label}, {clock_text(span.start_s, 1)} to {clock_text(span.end_s, 1)}"
        if span
        else "nothing"
    )
