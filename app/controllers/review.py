"""Going through the open clip's proposals and labels, and ruling on them.

A proposal is a span or a tube. Both are visited, accepted and rejected with the same keys.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from app.state.annotations import by_time
from app.state.selection import Selectable
from app.state.session import Session
from locate_core.project import span_edits, track_edits
from locate_core.project.records import UNNAMED, Item, Proposal, Tube

AskClass: TypeAlias = Callable[[Callable[[str], object]], object]
_Place: TypeAlias = tuple[float, ...]


class Review:
    def __init__(self, session: Session, ask_class: AskClass) -> None:
        self._session, self._ask_class = session, ask_class
        self._annotations, self._selection = session.annotations, session.selection
        self._playback = session.playback
        self._selection.changed.connect(self._follow_with_loop)

    @property
    def pending(self) -> list[Proposal | Tube]:
        return [*self._annotations.tubes, *self._annotations.proposals]

    def visit_proposal(self, direction: int) -> None:
        """Select the next or previous proposal, and play it over and over."""
        if self._visit(self.pending, direction, self._here()):
            self._playback.set_playing(True)
        else:
            self._tell_none_left()

    def visit_label(self, direction: int) -> None:
        table, here = self._annotations.label_table, self._here()
        near: list[Item] = []
        for subject_id in self._annotations.subjects:  # Each one's nearest, first and last will do.
            own = np.flatnonzero(table.keys["subject_id"] == subject_id)
            starts_s = table.times[own, 0]
            first, last = starts_s.searchsorted(here[1]), starts_s.searchsorted(here[1], "right")
            near += table.items[[*own[:1], *own[max(first - 1, 0) : last + 1], *own[-1:]]].tolist()
        self._visit(near, direction, here)

    def visit_subject(self) -> None:
        """Make the next person, actor or scene current."""
        selection = self._selection
        everyone = [
            (subject, actor)
            for subject in self._annotations.subjects.values()
            for actor in selection.coded_under(subject)
        ]
        if everyone:
            current = (selection.subject, selection.actor)
            place = everyone.index(current) + 1 if current in everyone else 0
            selection.select_subject(*everyone[place % len(everyone)])

    def accept(self) -> None:
        """A span's successor is selected next, so that Enter alone works through a clip.

        A tube stays selected, for its action to be named.
        """
        session, selection, here = self._session, self._selection, self._here()
        proposals = [span for span in selection.spans if isinstance(span, Proposal)]
        if selection.tracks:
            session.edit(track_edits.accept, [t for t in selection.tracks if isinstance(t, Tube)])
        elif proposals and all(proposal.class_id == UNNAMED.id for proposal in proposals):
            self._ask_class(partial(self._name_and_move_on, here))
        elif session.edit(span_edits.accept, proposals):
            self._move_on(here)

    def accept_all(self) -> None:
        """Accept all that is shown, less the unnamed proposals, which each need a class."""
        session = self._session
        with session.history.grouped("Accept"):
            if tubes := self._annotations.tubes:
                session.edit(track_edits.accept, tubes)
            if proposals := self._annotations.proposals:
                session.edit(span_edits.accept, proposals)
                self._selection.select([])

    def remove(self) -> None:
        """Delete labels or actors, and reject proposals or tubes."""
        session, selection, here = self._session, self._selection, self._here()
        rejecting = isinstance(selection.items[-1], Proposal | Tube)
        if selection.tracks:
            edit = session.edit(track_edits.remove, selection.tracks)
        else:
            edit = session.edit(span_edits.remove, selection.spans)
        if edit and rejecting:
            self._move_on(here)

    def relabel(self, name: str) -> bool:
        """Give spans that class, or name what tracks do throughout. Returns whether it worked."""
        session, selection = self._session, self._selection
        if selection.tracks:
            return bool(session.edit(track_edits.label, selection.tracks, name))
        return bool(selection.spans and session.edit(span_edits.relabel, selection.spans, name))

    def toggle_loop(self) -> None:
        if self._playback.loop:
            self._playback.set_loop(None)
        else:
            self._playback.play_loop(self._selection.extent_s() or (0, self._playback.duration_s))

    def clear(self) -> None:
        self._playback.set_loop(None)
        self._selection.clear()
        self._selection.set_mark(None)
        self._selection.set_moment(None)

    def _here(self) -> _Place:
        """The selection's place in the order of review, or else the playhead's."""
        selection, lanes = self._selection, self._lane_numbers()
        if selection.items:
            return _place(selection.items[-1], lanes)
        return (lanes[selection.subject.id] if selection.subject else 0, self._playback.time_s)

    def _lane_numbers(self) -> dict[int, int]:
        return {subject_id: number for number, subject_id in enumerate(self._annotations.subjects)}

    def _visit(self, items: Sequence[Selectable], direction: int, origin: _Place) -> bool:
        """Select the next item after `origin`, or the last before it. It wraps round."""
        if not items:
            return False
        lanes = self._lane_numbers()
        places = {_place(item, lanes): item for item in items}
        ahead = [p for p in places if (p > origin if direction > 0 else p < origin)]
        self._selection.select([places[(min if direction > 0 else max)(ahead or places)]])
        if extent_s := self._selection.extent_s():
            self._playback.set_loop(extent_s)
            self._playback.seek_time(extent_s[0])
        return True

    def _move_on(self, origin: _Place) -> None:
        # A rejected tube's lane is gone, and the next one has taken its number.
        if not self._visit(self.pending, 1, origin[:1] if origin[1] < 0 else origin):
            self._playback.set_playing(False)
            self._tell_none_left()

    def _name_and_move_on(self, origin: _Place, name: str) -> None:
        if self.relabel(name):
            self._move_on(origin)

    def _tell_none_left(self) -> None:
        self._session.noticed.emit("No proposals left. Ctrl+Enter finishes the clip")

    def _follow_with_loop(self) -> None:
        """A loop follows the selection as its edges move, and ends with it."""
        loop = self._playback.loop
        if loop and len(loop) < self._playback.clock.frames:
            self._playback.set_loop(self._selection.extent_s())


def _place(item: Selectable, lanes: dict[int, int]) -> _Place:
    """Review goes subject by subject: first a subject's track, and then their spans by time."""
    if isinstance(item, Item):
        return (lanes[item.subject_id], *by_time(item))
    return (lanes[item.id], -1)
