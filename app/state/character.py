"""The project's character, loaded off the window's thread."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.jobs.threads import ThreadRunner
from locate_core.errors import InputError
from locate_core.motion.animation.character import Character, load_character
from locate_core.project import library_edits
from locate_core.project.project import Project


class ProjectCharacter(QObject):
    changed = Signal()
    noticed = Signal(str)
    failed = Signal(object)  # InputError

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._thread = project, ThreadRunner(self)
        self.loaded: Character | None = None
        if path := self.path:
            self._thread.run(
                partial(load_character, path, project.mappings()),
                self._use,
                lambda error: self.noticed.emit(f"Showing the built-in body. {error}"),
            )

    @property
    def path(self) -> Path | None:
        return library_edits.character_path(self._project)

    def choose(self, path: Path | None) -> None:
        """A file that cannot be a character changes nothing."""

        def chosen(character: Character | None) -> None:
            try:
                library_edits.set_character(self._project, path)
            except InputError as error:
                self.failed.emit(error)
                return
            self._use(character)
            notes = character.model.notes if character else ()
            name = path.name if path else "the built-in body"
            self.noticed.emit("; ".join([f"Takes now play and export on {name}", *notes]))

        self._thread.discard()
        if path:
            load = partial(load_character, path, self._project.mappings())
            self._thread.run(load, chosen, self.failed.emit)
        else:
            chosen(None)

    def _use(self, character: Character | None) -> None:
        self.loaded = character
        self.changed.emit()
