"""Labelling with one key: the annotator says what is happening, and the model where it ends."""

from dataclasses import dataclass
from functools import partial

from app.controllers.learning import ProposalUpdater
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.project import span_edits
from locate_core.project.records import Label
from locate_core.workflows.review import ends_for


@dataclass
class _Offer:
    label_id: int
    name: str
    ends_s: list[tuple[float, float]]  # best first
    taken: int = 0


class QuickLabeller:
    def __init__(self, session: Session, updater: ProposalUpdater) -> None:
        self._session, self._updater = session, updater
        self._offer: _Offer | None = None

    def press(self, name: str) -> bool:
        """Act on a class's key, unless it is meant for the selection. Returns whether it did.

        The label that the last key made stays selected, for its edges to be moved. It is let go
        once the playhead has left it, so that the next key labels the next action.
        """
        session, offer = self._session, self._offer
        match session.selection.items:
            case []:
                self._add(name)
            case [Label() as label] if offer and label.id == offer.label_id:
                if not label.start_s <= session.playback.time_s < label.end_s:
                    self._add(name)
                elif name == offer.name == session.annotations.class_of(label).name:
                    self._offer_next(label, offer)
                else:
                    return False
            case _:
                return False
        return True

    def _add(self, name: str) -> None:
        session, snapshot = self._session, self._updater.snapshot
        subject = session.selection.subject
        if not (subject and snapshot and snapshot.holds(session.project, subject.id)):
            raise InputError("The model has not read this clip. Press I and O at the action's ends")
        ends_s = ends_for(session.project, snapshot, subject.id, name, session.playback.time_s)
        session.playback.set_loop(None)
        add = partial(span_edits.add, actor=session.selection.actor)
        if ends_s and (edit := session.edit(add, subject.id, name, *ends_s[0])):
            self._offer = _Offer(edit.ids("labels")[0], name, ends_s)
            session.selection.select_labels([self._offer.label_id])
            session.noticed.emit(f"Labelled as {name}. Press the key again for other ends")

    def _offer_next(self, label: Label, offer: _Offer) -> None:
        offer.taken = (offer.taken + 1) % len(offer.ends_s)
        if self._session.edit(span_edits.retime, {label: offer.ends_s[offer.taken]}):
            self._session.noticed.emit(f"Ends {offer.taken + 1} of {len(offer.ends_s)}")
