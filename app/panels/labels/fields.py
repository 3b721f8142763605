"""The selected labels' attributes and note, to read and to change."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from app.state.session import Session
from app.widgets.basic import combo, text_label
from app.widgets.fields import TypingGuard
from locate_core.project import label_edits
from locate_core.project.records import Label

_MOST_SHOWN = 4  # Further attributes are chosen by key, or in the table of all labels.


class LabelFields(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._labels: list[Label] = []
        self._form = QFormLayout(self)
        self._form.setContentsMargins(6, 0, 6, 6)
        self._form.setVerticalSpacing(3)
        self._choices: dict[str, tuple[str, ...]] = {}
        self.values: dict[str, QComboBox | QLineEdit] = {}
        self.note = self._line(None)
        self.note.setPlaceholderText("Note")
        self._form.addRow(self.note)
        session.selection.changed.connect(self._show)
        self._show()

    def _line(self, name: str | None) -> QLineEdit:
        field = QLineEdit(maxLength=label_edits.MAX_TEXT_LENGTH)
        TypingGuard(field)
        field.editingFinished.connect(partial(self._typed, name, field))
        return field

    def _typed(self, name: str | None, field: QLineEdit) -> None:
        if not field.isModified():
            return
        field.setModified(False)
        # The selection may have moved on, and those labels may have changed, while it was typed.
        labels = self._session.project.labels_with_ids(field.property("labels") or [])
        if labels and name is None:
            self._session.edit(label_edits.set_note, labels, field.text())
        elif labels and name:
            self._session.edit(label_edits.set_attribute, labels, name, field.text())

    def _chosen(self, name: str, box: QComboBox, _: int) -> None:
        self._session.edit(label_edits.set_attribute, self._labels, name, box.currentData())

    def _show(self) -> None:
        labels = self._session.selection.labels
        if [a.id for a in labels] != [a.id for a in self._labels]:
            for name, field in [(None, self.note), *self.values.items()]:
                if isinstance(field, QLineEdit):
                    self._typed(name, field)
        self._labels = labels = self._session.selection.labels
        choices = dict.fromkeys((name for label in labels[:100] for name in label.attributes), ())
        offered = {a.name: a.choices for a in self._session.annotations.attributes_of(labels)}
        self._lay_out(dict(list({**choices, **offered}.items())[:_MOST_SHOWN]))
        self._fill(self.note, {label.note for label in labels})
        for name, field in self.values.items():
            self._fill(field, {label.attributes.get(name, "") for label in labels})
        self.setVisible(bool(labels))

    def _lay_out(self, choices: dict[str, tuple[str, ...]]) -> None:
        if choices == self._choices:
            return
        for field in self.values.values():
            taken = self._form.takeRow(field)
            for item in (taken.labelItem, taken.fieldItem):
                if widget := item.widget():  # It may be the one whose signal led here.
                    widget.hide()
                    widget.deleteLater()
        self._choices, self.values = choices, {}
        for place, (name, offered) in enumerate(choices.items()):
            if offered:
                self.values[name] = box = combo({"": "", **{value: value for value in offered}})
                box.activated.connect(partial(self._chosen, name, box))
            else:
                self.values[name] = self._line(name)
            self._form.insertRow(place, text_label(name[:16], wrap=False), self.values[name])

    def _fill(self, field: QComboBox | QLineEdit, values: set[str]) -> None:
        value = values.pop() if len(values) == 1 else ""
        if isinstance(field, QComboBox):
            field.setPlaceholderText(value)
            field.setCurrentIndex(field.findData(value))
        elif not field.isModified():
            field.setProperty("labels", [label.id for label in self._labels])
            field.setText(value)
            field.setCursorPosition(0)
