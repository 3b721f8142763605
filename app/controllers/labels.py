"""Copying labels, and asking what they say besides their class and times."""

from collections.abc import Callable

from PySide6.QtWidgets import QInputDialog, QWidget

from app.state.session import Session
from app.widgets.picker import Choice, pick
from app.widgets.theme import icon
from locate_core.errors import InputError
from locate_core.project import label_edits, scheme_edits
from locate_core.project.records import Label


class LabelEditor:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._selection, self._parent = session, session.selection, parent
        self.copied: list[Label] = []

    def copy(self) -> None:
        self.copied = self._selection.labels
        self._session.noticed.emit("Copied. Ctrl+V pastes at the playhead, in any clip")

    def paste(self) -> None:
        session, subject = self._session, self._selection.subject
        annotations = session.annotations
        assert subject
        for label in self.copied:
            known = label.text is not None or label.class_id in annotations.classes
            gone = label.clip_id == subject.clip_id and label.subject_id not in annotations.subjects
            if not known or gone or label.tier_id not in annotations.tiers:
                raise InputError("The class, tier or actor of what was copied is gone")
        at_s, actor = session.playback.time_s, self._selection.actor
        session.edit(label_edits.paste, self.copied, at_s, subject.id, actor)

    def ask_text(self, chosen: Callable[[str], object], text: str = "") -> None:
        text, given = QInputDialog.getText(self._parent, "Text", "Text:", text=text)
        if given:
            chosen(text)

    def edit_text(self) -> None:
        labels = self._selection.labels
        self.ask_text(
            lambda text: self._session.edit(label_edits.set_text, labels, text),
            labels[0].text or "",
        )

    def ask_value(self) -> None:
        """Offer every choice of the selection's attributes."""
        spans = self._selection.spans
        values = {
            f"{a.name}: {choice}": (a.name, choice, "".join(a.keys[place : place + 1]))
            for a in self._session.annotations.attributes_of(spans)
            for place, choice in enumerate(a.choices)
        }
        pick(
            self._parent,
            "Type a value",
            [Choice(text, (name, value), aside=key) for text, (name, value, key) in values.items()],
            lambda pair: self._session.edit(label_edits.set_attribute, spans, *pair),
            at_side=True,
        )

    def ask_actor(self) -> None:
        """Choose whom new labels are of."""
        self._pick_actor("Code as…", self._code_as)

    def give_to_actor(self) -> None:
        labels = self._selection.labels

        def give(name: str) -> None:
            with self._session.history.grouped("Change actor"):
                if self._know(name):
                    self._session.edit(label_edits.set_actor, labels, name)

        self._pick_actor("Give the labels to…", give)

    def _pick_actor(self, prompt: str, chosen: Callable[[str], object]) -> None:
        subjects = [s.name for s in self._session.annotations.named_subjects]
        names = dict.fromkeys([*self._session.project.actor_names(), *subjects])
        pick(
            self._parent,
            prompt,
            [Choice(name, name) for name in names],
            chosen,
            lambda name: Choice(name, name, icon("plus"), "new: Shift+Enter", deliberate=True),
            at_side=True,
        )

    def _know(self, name: str) -> bool:
        subjects = (s.name for s in self._session.annotations.named_subjects)
        return name in subjects or bool(self._session.edit(scheme_edits.add_actor, name))

    def _code_as(self, name: str) -> None:
        if self._session.media and self._know(name):
            self._selection.choose_actor(name)
