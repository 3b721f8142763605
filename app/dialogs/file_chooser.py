"""File dialogs that start where the last one ended."""

from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

Mode = QFileDialog.FileMode


class FileChooser:
    def __init__(self, parent: QWidget, settings: QSettings) -> None:
        self.parent, self.settings = parent, settings

    def paths(self, title: str, mode: QFileDialog.FileMode, *filters: str) -> list[Path]:
        return self.answer(self.dialog(title, mode, *filters))

    def to_save(self, title: str, kind: str, ending: str) -> list[Path]:
        dialog = self.dialog(title, Mode.AnyFile, f"{kind} (*.{ending})")
        dialog.setDefaultSuffix(ending)
        return self.answer(dialog)

    def dialog(self, title: str, mode: QFileDialog.FileMode, *filters: str) -> QFileDialog:
        dialog = QFileDialog(self.parent, title, str(self.settings.value("folder", "")))
        dialog.setFileMode(mode)
        dialog.setNameFilters(filters)
        if mode == Mode.AnyFile:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        return dialog

    def answer(self, dialog: QFileDialog) -> list[Path]:
        paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
        dialog.deleteLater()
        if paths:
            self.settings.setValue("folder", str(paths[0].parent))
        return paths
