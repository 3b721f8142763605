"""Choosing the models, with the terms that come with them."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from app.state.session import Session
from app.widgets.basic import button, column, row, text_label
from locate_core.locate.card import DEFAULT_MODEL

_OPEN = "Search and fine-tune from the open model, which has seen no BABEL label and may be used commercially"


class ModelDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, choose_folder: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        self._models = models = session.models
        self.setWindowTitle("Model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.name, self.terms, self.classes = (text_label(style=s) for s in ("", "warning", "hint"))
        self.shipped = button(
            "Use the shipped model", session.guarded(lambda: models.use(DEFAULT_MODEL))
        )
        trained = button("Use a training run…", session.guarded(choose_folder))
        self.open_family = QCheckBox(_OPEN)
        self.open_family.clicked.connect(session.guarded(self._choose_family))
        buttons = row(self.shipped, trained, None, button("Close", self.accept))
        column(self, self.name, self.terms, self.classes, self.open_family, buttons, margin=14)
        models.changed.connect(self._show)
        self._show()

    def _choose_family(self) -> None:
        self._models.use_family("open" if self.open_family.isChecked() else DEFAULT_MODEL)

    def _show(self) -> None:
        card, shipped = self._models.card, self._models.choice == DEFAULT_MODEL
        self.name.setText(
            f"Proposals come from {'the shipped model' if shipped else self._models.choice}."
        )
        self.terms.setText("\n\n".join(card.terms) or "It carries no terms from its training data.")
        self.classes.setText(
            f"It knows {len(card.classes)} classes: {', '.join(card.classes[:60])}."
        )
        self.shipped.setEnabled(not shipped)
        self.open_family.setChecked(self._models.family == "open")
