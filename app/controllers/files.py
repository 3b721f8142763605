"""Opening media and projects, and mending a project's links to its files."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QInputDialog

from app.dialogs.file_chooser import FileChooser, Mode
from app.dialogs.recovery import open_project
from app.jobs.reporter import Reporter
from app.state.session import Session
from app.widgets.picker import Choice, pick
from locate_core.errors import InputError
from locate_core.motion.animation.character import CHARACTER_READERS
from locate_core.motion.formats import READERS
from locate_core.project import backups, clip_edits, relinking
from locate_core.project.project import SUFFIX, Project
from locate_core.text import counted
from locate_core.video.paths import MOVIE_SUFFIXES

_PROJECTS = f"LocATe Studio projects (*{SUFFIX})"


class Files(QObject):
    project_chosen = Signal(object, list)  # an open Project, and the media to add to it

    def __init__(self, session: Session, ask: FileChooser) -> None:
        super().__init__(session)
        self._session, self._ask = session, ask

    def open_paths(self, paths: list[Path]) -> None:
        projects = [path for path in paths if path.suffix.lower() == SUFFIX]
        media = [path for path in paths if path not in projects]
        if projects:
            self.project_chosen.emit(open_project(self._ask.parent, projects[0]), media)
        elif media:
            self._session.add_paths(media)

    def open_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*READERS, *MOVIE_SUFFIXES))
        kinds = f"Motion and video ({patterns})", "All files (*)"
        self.open_paths(self._ask.paths("Open takes or videos", Mode.ExistingFiles, *kinds))

    def open_folder(self) -> None:
        self.open_paths(self._ask.paths("Open a folder", Mode.Directory))

    def open_project(self) -> None:
        self.open_paths(self._ask.paths("Open a project", Mode.ExistingFile, _PROJECTS))

    def new_project(self) -> None:
        dialog = self._ask.dialog("New project", Mode.AnyFile, _PROJECTS)
        dialog.setDefaultSuffix(SUFFIX)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        for path in self._ask.answer(dialog):
            if path.exists():
                raise InputError("already exists, and a new project never replaces a file", path)
            self.project_chosen.emit(Project(path, create=True), [])

    def ask_author(self) -> None:
        project = self._session.project
        name, given = QInputDialog.getText(
            self._ask.parent, "Your name", "New labels are signed:", text=project.author
        )
        if given and name.strip():
            project.author = name.strip()
            self._ask.settings.setValue("author", project.author)

    def find_moved(self) -> None:
        for folder in self._ask.paths("Choose a folder that now holds the files", Mode.Directory):
            self.find_moved_in(folder)

    def find_moved_in(self, folder: Path) -> None:
        session = self._session

        def found(result: tuple[dict[int, Path], int]) -> None:
            moves, missing = result
            session.edit(clip_edits.relink, moves)
            session.noticed.emit(f"Found {len(moves):,} of {counted(missing, 'missing file')}")

        def look(project: Project, reporter: Reporter) -> tuple[dict[int, Path], int]:
            moves = relinking.search(project, folder, lambda _: reporter.progress("Looking", 0))
            return moves, len(relinking.missing(project))

        session.jobs.run_with_progress("Looking for the files", look, found)

    def restore_backup(self) -> None:
        session = self._session

        def restore(backup: backups.Backup) -> None:
            if session.edit(backups.restore, backup):
                session.noticed.emit("Restored. Ctrl+Z goes back to how it was just now")

        behind = session.project.revision()
        choices = [
            Choice(
                f"{backup.made:%a %d %b %Y, %H:%M:%S}",
                backup,
                aside=f"{counted(behind - backup.revision, 'edit')} ago",
            )
            for backup in backups.listed(session.project.path)
        ]
        if not choices:
            raise InputError("There is no backup yet. One is made within five minutes of an edit")
        pick(self._ask.parent, "Restore the work as it was at…", choices, restore)

    def choose_model(self) -> None:
        for path in self._ask.paths("Choose a training run's folder", Mode.Directory):
            self._session.models.use(str(path))

    def choose_character(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in CHARACTER_READERS)
        kinds = f"Rigged characters ({patterns})", "All files (*)"
        for path in self._ask.paths("Choose the project's character", Mode.ExistingFile, *kinds):
            self._session.character.choose(path)

    def choose_bodies(self) -> None:
        from locate_core.body.licensed import body_files  # a slow import

        for path in self._ask.paths("Choose the folder with your SMPL files", Mode.Directory):
            body_files(path)
            self._session.set_body_folder(path)
            self._session.noticed.emit("Takes that have SMPL poses now play on your bodies")
