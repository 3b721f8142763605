"""What the annotator's keys do to the open clip."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from app.state.session import Session
from app.state.spans import order
from locate_core.errors import InputError
from locate_core.project import span_edits
from locate_core.project.records import Item, Proposal


class Review:
    def __init__(self, session: Session) -> None:
        self._session, self._spans, self._playback = session, session.spans, session.playback
        self._spans.selection_changed.connect(self._keep_loop)

    def visit_proposal(self, direction: int) -> None:
        """Select the next or previous proposal, and play it over and over."""
        if self._visit(self._spans.proposals, direction):
            self._playback.set_playing(True)
        else:
            self._session.noticed.emit("No proposals left. Ctrl+Enter finishes the clip")

    def visit_label(self, direction: int) -> None:
        self._visit(self._spans.labels, direction)

    def _visit(self, items: Sequence[Item], direction: int, origin: Item | None = None) -> bool:
        if not items:
            return False
        origin = origin or next(iter(self._spans.selection), None)
        here = order(origin) if origin else (self._playback.time_s, 0.0, 0)
        ahead = [i for i in items if (order(i) > here if direction > 0 else order(i) < here)]
        item = (ahead or items)[0 if direction > 0 else -1]
        self._spans.select([item])
        self._playback.set_loop(self._spans.extent_s())
        self._playback.seek_time(item.start_s)
        return True

    def accept(self) -> None:
        """Accept the selection and move on, so that Enter alone works through a clip."""
        chosen = self._spans.selection
        if self._session.edit(
            span_edits.accept, [item for item in chosen if isinstance(item, Proposal)]
        ):
            self._move_on(chosen[-1])

    def accept_all(self) -> None:
        if self._session.edit(span_edits.accept, self._spans.proposals):
            self._spans.select([])

    def remove(self) -> None:
        chosen = self._spans.selection
        if self._session.edit(span_edits.remove, chosen) and isinstance(chosen[-1], Proposal):
            self._move_on(chosen[-1])

    def _move_on(self, origin: Item) -> None:
        if not self._visit(self._spans.proposals, 1, origin):
            self._playback.set_playing(False)
            self._session.noticed.emit("No proposals left. Ctrl+Enter finishes the clip")

    def relabel(self, name: str) -> None:
        self._session.edit(span_edits.relabel, self._spans.selection, name)

    def mark_start(self) -> None:
        self._playback.set_loop(None)
        self._spans.set_mark(self._playback.time_s)

    def marked_span(self) -> tuple[float, float]:
        """From the mark to the playhead, in either order, with both of those frames."""
        if self._spans.mark_s is None:
            raise InputError("Press I where the span starts, then O where it ends")
        first, last = sorted((self._spans.mark_s, self._playback.time_s))
        return first, self._playback.snap(last, 1)

    def add(self, name: str, start_s: float, end_s: float) -> None:
        if self._session.clip and self._session.edit(
            span_edits.add, self._session.clip.id, name, start_s, end_s
        ):
            self._spans.set_mark(None)

    def set_start(self) -> None:
        self._set_edge(0, lambda _: self._playback.time_s)

    def set_end(self) -> None:
        self._set_edge(1, lambda _: self._playback.frame_end_s)  # the frame on screen is inside

    def nudge(self, frames: int) -> None:
        """Move the edge nearer the playhead, and show the frame just inside it."""
        playback, extent = self._playback, self._spans.extent_s()
        assert extent
        edge = int(playback.time_s + playback.frame_end_s >= sum(extent))
        playback.set_playing(False)
        self._set_edge(edge, lambda time_s: playback.snap(time_s, frames))
        if extent := self._spans.extent_s():
            playback.seek(playback.clock.edge(extent[edge]) - edge)

    def _set_edge(self, edge: int, moved: Callable[[float], float]) -> None:
        if chosen := self._spans.selection:
            self.retime(
                {
                    i: (i.start_s, moved(i.end_s)) if edge else (moved(i.start_s), i.end_s)
                    for i in chosen
                }
            )
        elif extent := self._spans.extent_s():
            self.trim(edge, moved(extent[edge]))
            self.finish_trimming()

    def trim(self, edge: int, time_s: float) -> None:
        """Move an edge of the moment that a search found, leaving it at least one frame."""
        moment, snap = self._spans.moment, self._playback.snap
        if moment and edge:
            self._spans.set_moment(
                replace(moment, end_s=max(snap(time_s), snap(moment.start_s, 1)))
            )
        elif moment:
            self._spans.set_moment(
                replace(moment, start_s=min(snap(time_s), snap(moment.end_s, -1)))
            )

    def finish_trimming(self) -> None:
        self._spans.trimmed.emit(self._spans.moment)

    def retime(self, times: dict[Item, tuple[float, float]]) -> None:
        snap = self._playback.snap
        self._session.edit(
            span_edits.retime, {item: (snap(a), snap(b)) for item, (a, b) in times.items()}
        )

    def split(self) -> None:
        self._session.edit(
            span_edits.split, self._spans.selection or self._spans.labels, self._playback.time_s
        )

    def merge(self) -> None:
        """With one span selected, merge it with the next of its class."""
        chosen = list(self._spans.selection)
        if len(chosen) == 1:
            later = [
                i
                for i in self._spans.items
                if i.class_id == chosen[0].class_id and order(i) > order(chosen[0])
            ]
            chosen += sorted(later, key=order)[:1]
        self._session.edit(span_edits.merge, chosen)

    def toggle_loop(self) -> None:
        if self._playback.loop:
            self._playback.set_loop(None)
        else:
            self._playback.play_loop(self._spans.extent_s() or (0, self._playback.duration_s))

    def clear(self) -> None:
        self._playback.set_loop(None)
        self._spans.select([])
        self._session.actors.select([])
        self._spans.set_mark(None)
        self._spans.set_moment(None)

    def _keep_loop(self) -> None:
        """A loop follows the selection as its edges move, and ends with it."""
        loop = self._playback.loop
        if loop and len(loop) < self._playback.clock.frames and not self._session.actors.selection:
            self._playback.set_loop(self._spans.extent_s())
