"""What an import would do, shown before it does it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QWidget

from app.widgets.basic import column, fill_table, table, text_label
from locate_core.project.exchange.import_preview import Preview
from locate_core.text import counted

_LISTED = 2000


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, preview: Preview) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {preview.path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(680, 440)
        self.summary = text_label(f"This adds {preview.summary()}.")
        new = ", ".join(preview.new_classes[:30])
        classes = [f"New classes: {new}"] if new else []
        self.clips = table("In the file", "Becomes")
        left_out = [(name, f"left out: {cause}") for name, cause in preview.unmatched.items()]
        matched = [
            (a.name, f"{counted(len(a.labels), 'label')} in {a.clip.key}") for a in preview.matched
        ]
        fill_table(self.clips, left_out[:_LISTED] + matched[:_LISTED])
        self.done_too = QCheckBox("These clips are labelled in full, so mark them done")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setEnabled(bool(preview.matched))
        self.go.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        notes = text_label("\n".join([*classes, *preview.notes]), "warning")
        column(self, self.summary, notes, self.clips, self.done_too, buttons, margin=12)
        notes.setVisible(bool(notes.text()))
        self.done_too.setVisible(any(arrival.complete for arrival in preview.matched))
