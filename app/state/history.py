"""Undo and redo of a project's edits."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from locate_core.errors import InputError
from locate_core.project.store.database import Database
from locate_core.project.store.edit import Edit


class History(QUndoStack):
    replayed = Signal(object)  # Edit, as it was applied
    failed = Signal(object)  # InputError

    def record(self, database: Database, edit: Edit) -> None:
        """`edit` is already on disk."""
        if edit.changes:
            self.push(_Step(self, database, edit))


class _Step(QUndoCommand):
    def __init__(self, history: History, database: Database, edit: Edit) -> None:
        super().__init__(edit.title)
        self._history, self._database, self._edit = history, database, edit
        self._in_effect = True

    def undo(self) -> None:
        self._bring(in_effect=False)

    def redo(self) -> None:
        self._bring(in_effect=True)

    def _bring(self, *, in_effect: bool) -> None:
        if in_effect == self._in_effect:
            return
        edit = self._edit if in_effect else self._edit.inverse()
        try:
            self._database.replay(edit)
        except InputError as error:
            self._history.failed.emit(error)
        else:
            self._in_effect = in_effect
            self._history.replayed.emit(edit)
