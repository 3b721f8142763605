"""Asking for files and folders, and acting on the answer."""

from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from app.session import Session
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.labels.formats import FORMATS, write_labels
from locate_core.motion.formats import READERS
from locate_core.project.project import SUFFIX, Project

_PROJECTS = f"LocATe Studio projects (*{SUFFIX})"
_Mode = QFileDialog.FileMode


class Files:
    def __init__(self, parent: QWidget, session: Session, settings: QSettings) -> None:
        self._parent, self._session, self._settings = parent, session, settings
        if folder := settings.value("bodies"):
            session.set_body_folder(Path(str(folder)))

    def open_paths(self, paths: list[Path]) -> None:
        projects = [path for path in paths if path.suffix.lower() == SUFFIX]
        if projects:
            self._session.switch_project(Project(projects[0]))
        if media := [path for path in paths if path not in projects]:
            self._session.add_paths(media)

    def open_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in READERS)
        self.open_paths(
            self._ask(
                self._dialog(
                    "Open takes", _Mode.ExistingFiles, f"Motion ({patterns})", "All files (*)"
                )
            )
        )

    def open_folder(self) -> None:
        self.open_paths(self._ask(self._dialog("Open a folder of takes", _Mode.Directory)))

    def open_project(self) -> None:
        self.open_paths(self._ask(self._dialog("Open a project", _Mode.ExistingFile, _PROJECTS)))

    def new_project(self) -> None:
        dialog = self._dialog("New project", _Mode.AnyFile, _PROJECTS)
        dialog.setDefaultSuffix(SUFFIX)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        for path in self._ask(dialog):
            if path.exists():
                raise InputError("already exists, and a new project never replaces a file", path)
            self._session.switch_project(Project(path, create=True))

    def export(self) -> None:
        project = self._session.project
        labels = project.label_set()
        if not labels.clips:
            raise InputError("Nothing to export yet. Accept a proposal or draw a label first")
        names = {f"{kind.title} (*{kind.suffix})": name for name, kind in FORMATS.items()}
        dialog = self._dialog("Export labels", _Mode.AnyFile, *names)
        dialog.filterSelected.connect(
            lambda shown: dialog.setDefaultSuffix(FORMATS[names[shown]].suffix)
        )
        dialog.selectNameFilter(str(self._settings.value("export_format", "")))
        dialog.filterSelected.emit(dialog.selectedNameFilter())
        dialog.selectFile(project.path.stem)
        for path in self._ask(dialog):
            refuse_inputs(path, project.files())
            name = names[dialog.selectedNameFilter()]
            typed_another = path.suffix.lower() in {kind.suffix for kind in FORMATS.values()} - {
                FORMATS[name].suffix
            }
            write_labels(path, labels, None if typed_another else name)
            self._settings.setValue("export_format", dialog.selectedNameFilter())
            self._session.noticed.emit(f"Exported {labels.summary()} to {path}")

    def choose_model(self) -> None:
        for path in self._ask(self._dialog("Choose a training run's folder", _Mode.Directory)):
            self._session.use_model(str(path))

    def choose_bodies(self) -> None:
        from locate_core.body.licensed import body_files  # a slow import

        for path in self._ask(
            self._dialog("Choose the folder with your SMPL files", _Mode.Directory)
        ):
            body_files(path)
            self.use_bodies(path)
            self._session.noticed.emit("Takes that have SMPL poses now play on your bodies")

    def use_bodies(self, folder: Path | None) -> None:
        self._settings.setValue("bodies", str(folder or ""))
        self._session.set_body_folder(folder)

    def _dialog(self, title: str, mode: QFileDialog.FileMode, *filters: str) -> QFileDialog:
        dialog = QFileDialog(self._parent, title, str(self._settings.value("folder", "")))
        dialog.setFileMode(mode)
        dialog.setNameFilters(filters)
        if mode == _Mode.AnyFile:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        return dialog

    def _ask(self, dialog: QFileDialog) -> list[Path]:
        paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
        dialog.deleteLater()
        if paths:
            self._settings.setValue("folder", str(paths[0].parent))
        return paths
