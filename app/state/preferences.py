"""The user's own settings, which hold for every project."""

from pathlib import Path

from PySide6.QtCore import QSettings


class Preferences(QSettings):
    def __init__(self, path: Path) -> None:
        super().__init__(str(path), QSettings.Format.IniFormat)

    def text(self, name: str, default: str = "") -> str:
        return str(self.value(name) or default)

    @property
    def body_folder(self) -> Path | None:
        """Where the user's SMPL files are."""
        return self._folder("bodies")

    @body_folder.setter
    def body_folder(self, folder: Path | None) -> None:
        self.setValue("bodies", str(folder or ""))

    @property
    def weights_folder(self) -> Path | None:
        """Where the video networks' weights are, if they are not to be downloaded."""
        return self._folder("weights")

    @weights_folder.setter
    def weights_folder(self, folder: Path | None) -> None:
        self.setValue("weights", str(folder or ""))

    def _folder(self, name: str) -> Path | None:
        return Path(text) if (text := self.text(name)) else None
