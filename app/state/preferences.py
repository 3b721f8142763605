"""The user's own settings, which hold for every project."""

from pathlib import Path

from PySide6.QtCore import QSettings

from locate_core.workflows.find_actors import ActorOptions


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

    @property
    def actor_options(self) -> ActorOptions:
        searches = self.text("actors/source") == "selective-search"
        return ActorOptions(
            preset=self.text("actors/preset", "default"),
            source="selective-search" if searches else "detr",
            group=bool(self.value("actors/group", False, bool)),
            weights=self.weights_folder,
        )

    @actor_options.setter
    def actor_options(self, options: ActorOptions) -> None:
        self.setValue("actors/preset", options.preset)
        self.setValue("actors/source", options.source)
        self.setValue("actors/group", options.group)
        self.weights_folder = options.weights

    def _folder(self, name: str) -> Path | None:
        return Path(text) if (text := self.text(name)) else None
