"""The current class's description, and whether the done clips are done for it too."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from app.state.session import Session
from app.widgets.basic import button, column, row, text_label
from app.widgets.fields import TypingGuard
from locate_core.project import class_edits, clip_edits
from locate_core.project.project import Project
from locate_core.project.records import ActionClass
from locate_core.project.store.edit import Edit


class ClassDetails(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._class: ActionClass | None = None
        self._unreviewed: list[int] = []  # the ids of subjects that are done, but not for it
        self.description = QLineEdit(maxLength=class_edits.MAX_DESCRIPTION_LENGTH)
        TypingGuard(self.description)
        self.description.editingFinished.connect(self._describe)
        self.extend = button("Mark done", self._mark_reviewed)
        self._gap = row(
            text_label("Some done clips are not yet done for this class.", "hint"), self.extend
        )
        self._gap.setToolTip(
            "They teach nothing about it yet. Once they are done for it, training takes it to be "
            "absent wherever they have no label of it."
        )
        self.unseen = text_label(
            "The model cannot see this class by its name. Describe what the body does, or label one.",
            "hint",
        )
        column(self, self.description, self.unseen, self._gap, margin=6)
        session.annotations.unseen_changed.connect(self._show_unseen)
        session.edited.connect(self._edited)

    def show_class(self, action: ActionClass | None) -> None:
        before, self._class = self._class, action
        self.description.setEnabled(action is not None)
        if action != before:
            self.description.setText(action.description if action else "")
            self.description.setPlaceholderText(f"Describe “{action.name}”" if action else "")
            self.description.setCursorPosition(0)
        if not (action and before and action.id == before.id):
            self._unreviewed = []
            self._show_gap()
        self._look_for_gap()
        self._show_unseen()

    def _show_unseen(self) -> None:
        self.unseen.setVisible(
            bool(self._class and self._class.name in self._session.annotations.unseen)
        )

    def _describe(self) -> None:
        if self._class and self.description.isModified():
            self.description.setModified(False)
            self._session.edit(class_edits.describe, self._class.id, self.description.text())

    def _edited(self, edit: Edit) -> None:
        if "reviews" in edit.tables():
            self._look_for_gap()

    def _look_for_gap(self) -> None:
        if action := self._class:
            self._session.jobs.run_in_thread(
                partial(_unreviewed_subjects, action.id), partial(self._found, action)
            )

    def _found(self, action: ActionClass, subject_ids: list[int]) -> None:
        if action == self._class:
            self._unreviewed = subject_ids
            self._show_gap()

    def _show_gap(self) -> None:
        self._gap.setVisible(bool(self._unreviewed))

    def _mark_reviewed(self) -> None:
        if self._class:
            self._session.edit(clip_edits.mark_reviewed, self._unreviewed, [self._class.id])


def _unreviewed_subjects(class_id: int, project: Project) -> list[int]:
    return [subject for subject, classes in project.reviews().items() if class_id not in classes]
