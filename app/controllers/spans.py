"""Making spans and changing their times, for any subject."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from app.controllers.review import AskClass
from app.state.annotations import by_time
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.project import class_edits, label_edits, span_edits
from locate_core.project.records import MAIN, Item, Label
from locate_core.project.store.edit import Edit

START, END = 0, 1  # a span's edges


class SpanEditor:
    def __init__(self, session: Session, ask_class: AskClass, ask_text: AskClass) -> None:
        self._ask_text = ask_text
        self._session, self._ask_class = session, ask_class
        self._annotations, self._selection = session.annotations, session.selection
        self._playback = session.playback

    def mark_start(self) -> None:
        """The selected spans are let go, so that the next class key names the new one."""
        self._playback.set_loop(None)
        self._selection.select(self._selection.tracks)
        self._selection.set_mark(self._playback.time_s)

    def mark_end(self) -> None:
        self.ask_to_add(*self.marked_s())

    def marked_s(self) -> tuple[float, float]:
        """From the mark to the playhead, in either order, with both of those frames."""
        if self._selection.mark_s is None:
            raise InputError("Press I where the span starts, then O where it ends")
        first_s, last_s = sorted((self._selection.mark_s, self._playback.time_s))
        start_s, end_s = self._edge_at(START, first_s), self._edge_at(END, last_s)
        return (start_s, end_s) if start_s < end_s else (first_s, self._playback.snap(last_s, 1))

    def ask_to_add(self, start_s: float, end_s: float, *, on_lane: bool = False) -> None:
        """Ask for a class, or on a text tier for text. `on_lane` keeps it on the current tier."""
        self._playback.set_playing(False)
        subject, actor = self._selection.subject, self._selection.actor
        tier = self._annotations.tiers.get(self._selection.tier_id, MAIN)

        def add(value: str) -> None:
            if not subject or subject.id not in self._annotations.subjects:  # The clip has closed.
                return
            if tier.kind == "text":
                times_s = start_s, end_s
                self._add(label_edits.add_text, subject.id, tier.id, value, times_s, actor)
                return
            names = {action.name.casefold() for action in self._annotations.classes.values()}
            with self._session.history.grouped("Add label"):
                if tier.id and value.casefold() not in names:
                    self._session.edit(class_edits.add, value, tier_id=tier.id)
                self._add(
                    span_edits.add, subject.id, value, start_s, end_s,
                    actor=actor, tier_id=tier.id if on_lane else None,
                )  # fmt: skip

        (self._ask_text if tier.kind == "text" else self._ask_class)(add)

    def add(self, name: str, start_s: float, end_s: float) -> None:
        """Give the current subject a label, and select it."""
        if subject := self._selection.subject:
            self._add(span_edits.add, subject.id, name, start_s, end_s, actor=self._selection.actor)

    def _add(self, change: Callable[..., Edit], *arguments: Any, **options: Any) -> None:
        if edit := self._session.edit(change, *arguments, **options):
            self._selection.select_labels(edit.ids("labels")[:1])
            self._selection.set_mark(None)

    def set_edge(self, edge: int) -> None:
        """Move the selection's start or end to the frame on screen."""
        time_s = self._edge_at(edge, self._playback.time_s, *self._selection.spans)
        self._move_edge(edge, lambda _: time_s)

    def _edge_at(self, edge: int, frame_s: float, *moving: Item) -> float:
        """The start or end of a span whose first or last frame begins at `frame_s`.

        If the subject has a label that ends or starts with that same frame, the two meet.
        """
        clock, subject = self._playback.clock, self._selection.subject
        frame = clock.edge(frame_s)
        inside, meeting = (frame, frame + 1) if edge == START else (frame + 1, frame)
        table = self._annotations.label_table
        facing = (
            label.end_s if edge == START else label.start_s
            for label in table.items[table.touching(frame_s - 1, frame_s + 1)]
            if subject and label.subject_id == subject.id and label not in moving
            if not label.is_point
        )
        near = (time_s for time_s in facing if abs(time_s - frame_s) < 1)
        return clock.time_s(meeting if meeting in map(clock.edge, near) else inside)

    def nudge(self, frames: int) -> None:
        """Move the edge nearer the playhead, and show the frame just inside it."""
        playback, extent = self._playback, self._selection.extent_s()
        assert extent
        edge = END if playback.time_s + playback.frame_end_s >= sum(extent) else START
        playback.set_playing(False)
        self._move_edge(edge, lambda time_s: playback.snap(time_s, frames))
        if extent := self._selection.extent_s():
            playback.seek(playback.clock.edge(extent[edge]) - edge)

    def _move_edge(self, edge: int, moved: Callable[[float], float]) -> None:
        if spans := self._selection.spans:
            self.retime({span: _with_edge(span, edge, moved) for span in spans})
        elif extent := self._selection.extent_s():
            self.trim(edge, moved(extent[edge]))
            self.finish_trimming()

    def trim(self, edge: int, time_s: float) -> None:
        """Move an edge of the moment that a search found, leaving it at least one frame."""
        moment, snap = self._selection.moment, self._playback.snap
        if moment and edge == END:
            moment = replace(moment, end_s=max(snap(time_s), snap(moment.start_s, 1)))
        elif moment:
            moment = replace(moment, start_s=min(snap(time_s), snap(moment.end_s, -1)))
        self._selection.set_moment(moment)

    def finish_trimming(self) -> None:
        self._selection.moment_trimmed.emit(self._selection.moment)

    def retime(self, times: dict[Item, tuple[float, float]]) -> None:
        snap = self._playback.snap
        self._session.edit(
            span_edits.retime, {span: (snap(a), snap(b)) for span, (a, b) in times.items()}
        )

    def split(self) -> None:
        """Split the selected spans, or else the current subject's labels, at the playhead."""
        subject = self._selection.subject
        table, time_s = self._annotations.label_table, self._playback.time_s
        own = [
            label
            for label in table.items[table.touching(time_s, time_s)]
            if subject and (label.subject_id, label.actor) == (subject.id, self._selection.actor)
        ]
        self._session.edit(span_edits.split, self._selection.spans or own, self._playback.time_s)

    def merge(self) -> None:
        """With one span selected, merge it with its subject's next of that class."""
        chosen = list(self._selection.spans)
        if len(chosen) == 1:
            [first] = chosen
            later = [
                span
                for span in self._annotations.spans
                if (span.subject_id, span.class_id) == (first.subject_id, first.class_id)
                and (_lane_of(span) == _lane_of(first) or None in (_lane_of(span), _lane_of(first)))
                and by_time(span) > by_time(first)
            ]
            chosen += sorted(later, key=by_time)[:1]
        self._session.edit(span_edits.merge, chosen)


def _with_edge(span: Item, edge: int, moved: Callable[[float], float]) -> tuple[float, float]:
    """A point event moves as a whole."""
    if span.start_s == span.end_s:
        return moved(span.start_s), moved(span.start_s)
    return (span.start_s, moved(span.end_s)) if edge == END else (moved(span.start_s), span.end_s)


def _lane_of(span: Item) -> tuple[str, int] | None:
    return (span.actor, span.tier_id) if isinstance(span, Label) else None
