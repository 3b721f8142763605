"""Undo and redo of a project's edits."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from locate_core.errors import InputError
from locate_core.project.store.database import Database
from locate_core.project.store.edit import Edit


class History(QUndoStack):
    replayed = Signal(object)  # Edit, as it was applied
    failed = Signal(object)  # InputError

    def __init__(self, database: Database, parent: QObject) -> None:
        super().__init__(parent)
        self._database = database
        self._group: Edit | None = None
        self._replaying = False

    def record(self, edit: Edit) -> None:
        """Add an edit that is already on disk as the next undo step."""
        if self._group:
            self._group.changes += edit.changes
        elif edit.changes and self._replaying:  # Pushing now would delete the step that is running.
            QTimer.singleShot(0, self, lambda: self.record(edit))
        elif edit.changes:
            self.push(_Step(self, self._database, edit))

    def announce(self, edit: Edit) -> None:
        """Showing it may lead to an edit, as when it opens a clip and that ends a running state."""
        self._replaying = True
        try:
            self.replayed.emit(edit)
        finally:
            self._replaying = False

    @contextmanager
    def grouped(self, title: str) -> Iterator[None]:
        """The edits that are recorded meanwhile become one step."""
        group = self._group = Edit(title)
        try:
            yield
        finally:
            self._group = None
            self.record(group)


class _Step(QUndoCommand):
    def __init__(self, history: History, database: Database, edit: Edit) -> None:
        super().__init__(edit.title)
        self._history, self._database, self._edit = history, database, edit
        self._in_effect = True

    def undo(self) -> None:
        self._replay(in_effect=False)

    def redo(self) -> None:
        self._replay(in_effect=True)

    def _replay(self, *, in_effect: bool) -> None:
        if in_effect == self._in_effect:
            return
        edit = self._edit if in_effect else self._edit.inverse()
        try:
            self._database.replay(edit)
        except InputError as error:
            self._history.failed.emit(error)
        else:
            self._in_effect = in_effect
            self._history.announce(edit)
