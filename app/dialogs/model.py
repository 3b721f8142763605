"""Choosing the models, with the terms that come with them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from app.dialogs.messages import confirm
from app.state.session import Session
from app.widgets.basic import button, column, row, text_label

_COMMERCIAL = "This project is for commercial use: run only models that allow it"
_TAKE_BACK = (
    "Non-commercial models will run in this project again, and their terms may bind its labels."
)


class ModelDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, choose_folder: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        self._session, self._models = session, session.models
        models = session.models
        self.setWindowTitle("Model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.name, self.terms, self.classes = (text_label(style=s) for s in ("", "warning", "hint"))
        self.shipped = button(
            "Use the shipped model", session.guarded(lambda: models.use(models.shipped))
        )
        trained = button("Use a training run…", session.guarded(choose_folder))
        self.commercial = QCheckBox(_COMMERCIAL)
        self.commercial.clicked.connect(self._switch)
        buttons = row(self.shipped, trained, None, button("Close", self.accept))
        column(self, self.name, self.terms, self.classes, self.commercial, buttons, margin=14)
        models.changed.connect(self._show)
        self._show()

    def _switch(self, commercial: bool) -> None:
        switch = self._session.guarded(partial(self._models.set_commercial, commercial))
        if commercial:
            switch()
        else:
            confirm(self, _TAKE_BACK, "Allow them", switch)
        self._show()

    def _show(self) -> None:
        card, shipped = self._models.card, self._models.choice == self._models.shipped
        self.name.setText(
            f"Proposals come from {'the shipped model' if shipped else self._models.choice}."
        )
        self.terms.setText("\n\n".join(card.terms) or "It carries no terms from its training data.")
        self.classes.setText(
            f"It knows {len(card.classes)} classes: {', '.join(card.classes[:60])}."
        )
        self.shipped.setEnabled(not shipped)
        self.commercial.setChecked(self._session.project.commercial)
