"""Choosing the model, with the terms that come with it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from app.session import Session
from app.widgets import column, text_label
from locate_core.errors import InputError
from locate_core.locate.card import DEFAULT_MODEL


class ModelDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, choose_folder: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self.name, self.terms, self.classes = (
            text_label(),
            text_label(style="warning"),
            text_label(style="hint"),
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        self.shipped = buttons.addButton("Use the shipped model", role)
        self.shipped.clicked.connect(lambda: self._try(lambda: session.use_model(DEFAULT_MODEL)))
        buttons.addButton("Use a training run…", role).clicked.connect(
            lambda: self._try(choose_folder)
        )
        column(self, self.name, self.terms, self.classes, buttons, margin=14)
        session.model_changed.connect(self._show)
        self._show()

    def _try(self, choose: Callable[[], None]) -> None:
        try:
            choose()
        except InputError as error:
            self._session.failed.emit(error)

    def _show(self) -> None:
        card, shipped = self._session.card, self._session.proposing.model == DEFAULT_MODEL
        self.name.setText(
            f"Proposals come from {'the shipped model' if shipped else self._session.proposing.model}."
        )
        self.terms.setText("\n\n".join(card.terms) or "It carries no terms from its training data.")
        self.classes.setText(
            f"It knows {len(card.classes)} classes: {', '.join(card.classes[:60])}."
        )
        self.shipped.setEnabled(not shipped)
