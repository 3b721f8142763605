"""The model that a project proposes with."""

from pathlib import Path

from locate_core.locate.card import DEFAULT_MODEL
from locate_core.project.project import Project


def chosen_model(project: Project, setting: str = "model") -> str:
    stored = str(project.setting(setting) or DEFAULT_MODEL)
    return stored if stored == DEFAULT_MODEL else str(project.path.parent / stored)


def choose_model(project: Project, model: str, setting: str = "model") -> None:
    """A run in the project's folder is kept by its place there, so that the two can move."""
    path, home = Path(model).resolve(), project.path.parent
    stored = f"./{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)
    project.set_setting(setting, model if model == DEFAULT_MODEL else stored)
