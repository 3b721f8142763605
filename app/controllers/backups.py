"""Backups as work goes on, and noticing what another window or command has done."""

from PySide6.QtCore import QObject, QTimer

from app.jobs.background import Background
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.project.backups import back_up

_BACKUP_MS = 5 * 60_000
_WATCH_MS = 1000


class BackupService(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._thread = session, Background(self)
        self._soon = QTimer(self, singleShot=True, interval=_BACKUP_MS)
        self._soon.timeout.connect(self.back_up)
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self._look)
        self._watch.start()
        session.edited.connect(lambda: self._soon.isActive() or self._soon.start())
        session.project_changed.connect(self.back_up)
        self.back_up()

    def back_up(self) -> None:
        path, noticed = self._session.project.path, self._session.noticed
        if self._session.project.revision():
            self._thread.run(
                lambda: back_up(path),
                lambda _: None,
                lambda error: noticed.emit(f"No backup was made. {error}"),
            )

    def close(self) -> None:
        self._watch.stop()
        if self._soon.isActive():
            self._soon.stop()
            self.back_up()
        self._thread.finish()

    def _look(self) -> None:
        try:
            if self._session.project.changed_elsewhere():
                self._session.models.follow()
                self._session.refresh()
        except InputError as error:
            self._session.noticed.emit(str(error))
