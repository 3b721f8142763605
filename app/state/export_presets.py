"""The export presets, each as the user last left it."""

from dataclasses import asdict, replace
from typing import Any

from app.state.preferences import Preferences
from locate_core.workflows.export_moments import PRESETS, ExportSettings


class ExportPresets:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences

    @property
    def current(self) -> str:
        name = self._preferences.text("export/preset")
        return name if name in PRESETS else next(iter(PRESETS))

    def settings(self, name: str) -> ExportSettings:
        stored: dict[str, Any] = {
            field: self._preferences.value(f"export/{name}/{field}", usual, type(usual))
            for field, usual in asdict(PRESETS[name]).items()
        }
        return replace(PRESETS[name], **stored)

    def remember(self, name: str, settings: ExportSettings) -> None:
        self._preferences.setValue("export/preset", name)
        for field, value in asdict(settings).items():
            self._preferences.setValue(f"export/{name}/{field}", value)
