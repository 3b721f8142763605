"""Naming a person, an actor or a scene."""

from PySide6.QtWidgets import QInputDialog, QWidget

from app.state.session import Session
from locate_core.project import clip_edits


def ask_subject_name(parent: QWidget, session: Session) -> None:
    subject = session.selection.subject
    assert subject
    name, given = QInputDialog.getText(parent, "Name", "Name, in this clip:", text=subject.name)
    if given and name != subject.name:
        session.edit(clip_edits.rename_subject, subject.id, name)
