"""In live coding, a line that says who is being coded and which states are running."""

from PySide6.QtWidgets import QWidget

from app.controllers.coding import Coder
from app.state.selection import RunningState
from app.state.session import Session
from app.widgets.basic import column, text_label

_HINT = "A class's key starts it and stops it. P changes the actor. Ctrl+K leaves"


class LiveBar(QWidget):
    def __init__(self, session: Session, coder: Coder) -> None:
        super().__init__()
        self._session, self._coder = session, coder
        self.text = text_label(style="warning")
        self.text.setFixedHeight(self.fontMetrics().height() + 6)
        self.text.setStyleSheet("padding: 0 8px")
        column(self, self.text)
        session.selection.changed.connect(self._show)
        coder.keys_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        selection = self._session.selection
        self.setVisible(self._coder.live)
        if self._coder.live:
            who = selection.actor or (selection.subject.name if selection.subject else "")
            running = ", ".join(map(_described, selection.running))
            self.text.setText(f"● Live coding {who}.  {running or _HINT}")


def _described(state: RunningState) -> str:
    return " ".join(filter(None, [state.actor, state.action.name, *state.attributes.values()]))
