"""Which models a project uses, and how sure a proposal must be to show."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.state.confidence import Confidence
from locate_core.errors import InputError
from locate_core.labels.span import WEAKEST_PROPOSAL
from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL, SHIPPED, identity, read_card
from locate_core.locate.choice import check_allowed, choose_model, chosen_model, search_model
from locate_core.project.project import Project


class Models(QObject):
    changed = Signal()
    licence_changed = Signal()
    actor_runs_changed = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project

    def reload(self) -> InputError | None:
        """If the project's model is gone, the shipped one stands in, and the result says why."""
        try:
            self._load(chosen_model(self._project))
        except InputError as error:
            self._load(self.shipped)
            return error
        return None

    @property
    def shipped(self) -> str:
        """The shipped model that the project may run."""
        return OPEN_MODEL if self._project.commercial else DEFAULT_MODEL

    @property
    def earlier(self) -> str:
        return chosen_model(self._project, "earlier model")

    @property
    def family(self) -> str:
        """The shipped weights that search and fine-tuning run from: "default" or "open"."""
        return search_model(self._project).name

    def confidence(self) -> Confidence:
        """The slider's level and the classes' thresholds, as the user left them for this model."""
        own = self._project.thresholds(self.name)
        usual = own.get(None, self.card.threshold)
        level = self._project.setting(f"confidence {self.name}")
        known = isinstance(level, float) and WEAKEST_PROPOSAL <= level <= 1
        return Confidence(level if known else usual, usual, {i for i in own if i is not None})

    def follow(self) -> None:
        """Reload, if another window or a command has chosen other models."""
        if self._choices() != self._loaded:
            self.reload()

    def keep_confidence(self, level: float) -> None:
        self._project.set_setting(f"confidence {self.name}", level)

    def use(self, model: str) -> None:
        read_card(model)  # raises if there is no such model
        check_allowed(self._project, model)
        if model != self.choice:
            choose_model(self._project, self.choice, "earlier model")
        choose_model(self._project, model)
        self._load(model)

    def take_back(self) -> None:
        self.use(self.earlier)

    def actor_run(self, part: str) -> Path | None:
        """The folder of the run in use for that part of AC-HPL, if any."""
        chosen = chosen_model(self._project, part)
        return None if chosen in SHIPPED else Path(chosen)

    def use_actor_run(self, part: str, folder: Path | None) -> None:
        choose_model(self._project, str(folder or DEFAULT_MODEL), part)
        self.actor_runs_changed.emit()

    def set_commercial(self, commercial: bool) -> None:
        if commercial:
            self._project.make_commercial()
        else:
            self._project.allow_non_commercial()
        self.reload()
        self.licence_changed.emit()

    def _choices(self) -> tuple[object, ...]:
        return chosen_model(self._project), self.family, self._project.commercial

    def _load(self, model: str) -> None:
        self.card, self.name, self.choice = read_card(model), identity(model), model
        self._loaded = self._choices()
        self.changed.emit()
