"""Opening a project, with a way out if it is damaged."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.dialogs.messages import question
from locate_core.errors import InputError
from locate_core.project import backups
from locate_core.project.project import Project
from locate_core.project.store.database import NOT_A_PROJECT, DamagedError


def open_project(parent: QWidget | None, path: Path) -> Project:
    """Open or create a project. If it is damaged, offer its newest backup."""
    try:
        return Project(path, create=True)
    except InputError as error:
        newest = next(iter(backups.listed(path)), None)
        # A file with backups was once a project, even if no trace of that is left.
        if not (newest and (isinstance(error, DamagedError) or error.cause == NOT_A_PROJECT)):
            raise
        text = (
            f"{error}\n\nOpen its backup of {newest.made:%d %b %Y, %H:%M}? "
            "The file as it is now will be kept beside it."
        )
        box, answers = question(parent, text, "Open the backup"), []
        box.accepted.connect(lambda: answers.append(True))
        box.exec()
        if not answers:
            raise
        backups.recover(path, newest)
        return Project(path)
