"""The models that a project runs: one that proposes, and a shipped one that indexes."""

from pathlib import Path

from locate_core.errors import InputError
from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL, SHIPPED, read_card
from locate_core.locate.text_model import TextModel, text_model
from locate_core.project.project import Project

_SEARCH_MODEL = "search_model"


def chosen_model(project: Project, setting: str = "model") -> str:
    """In a commercial project, the open model stands in for one that is non-commercial."""
    stored = str(project.setting(setting) or DEFAULT_MODEL)
    model = stored if stored in SHIPPED else str(project.path.parent / stored)
    return OPEN_MODEL if project.commercial and not _is_free(model) else model


def choose_model(project: Project, model: str, setting: str = "model") -> None:
    """A run in the project's folder is kept by its place there, so that the two can move."""
    if setting == "model":  # The others name an earlier choice, or a run that has no card.
        check_allowed(project, model)
    path, home = Path(model).resolve(), project.path.parent
    stored = f"./{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)
    project.set_setting(setting, model if model in SHIPPED else stored)
    if (setting, model) == ("model", OPEN_MODEL) and not project.setting(_SEARCH_MODEL):
        choose_search_model(project, OPEN_MODEL)  # One pass then proposes and indexes.


def search_model(project: Project) -> TextModel:
    """The model that indexes the project, reads its queries, and proposes classes by name."""
    if project.commercial:
        return text_model(OPEN_MODEL)
    return text_model(project.setting(_SEARCH_MODEL) or DEFAULT_MODEL)


def choose_search_model(project: Project, name: str) -> None:
    """If it is another, every take is then due to be indexed again."""
    check_allowed(project, text_model(name).name)
    project.set_setting(_SEARCH_MODEL, text_model(name).name)


def check_allowed(project: Project, model: str) -> None:
    if project.commercial and read_card(model).non_commercial:
        cause = f"is for commercial use, and the model {model!r} is non-commercial; use 'open'"
        raise InputError(cause, project.path)


def _is_free(model: str) -> bool:
    try:
        return not read_card(model).non_commercial
    except InputError:  # Whoever loads it will say what is wrong.
        return True
