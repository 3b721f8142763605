"""Naming a person, an actor or a scene."""

from PySide6.QtWidgets import QInputDialog, QWidget

from app.state.session import Session
from locate_core.project import clip_edits


def ask_subject_name(parent: QWidget, session: Session) -> None:
    subject = session.selection.subject
    assert subject
    names = list(dict.fromkeys([subject.name, *session.project.actor_names()]))
    name, given = QInputDialog.getItem(parent, "Name", "Name, or one from another clip:", names)
    if given and name != subject.name:
        session.edit(clip_edits.rename_subject, subject.id, name)
