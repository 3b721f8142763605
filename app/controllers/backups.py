"""Backing the project up as work goes on."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QTimer

from app.jobs.threads import ThreadRunner
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.project.backups import back_up

_DELAY_MS = 5 * 60_000


class BackupService(QObject):
    """Makes a backup on opening, within five minutes of an edit, and on closing."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._thread = session, ThreadRunner(self)
        self._due = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._due.timeout.connect(self.back_up)
        session.edited.connect(lambda: self._due.isActive() or self._due.start())
        self.back_up()

    def back_up(self) -> None:
        project, noticed = self._session.project, self._session.noticed
        if project.revision():
            self._thread.run(
                partial(back_up, project.path),
                lambda _: None,
                lambda error: noticed.emit(f"No backup was made. {error}"),
            )

    def close(self) -> None:
        self._thread.close()
        if self._due.isActive():
            with suppress(
                InputError
            ):  # The work itself is saved, and the next opening tries again.
                back_up(self._session.project.path)
