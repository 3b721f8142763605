"""What the annotator's keys do to the open clip."""

from collections.abc import Sequence

from app.session import Session
from locate_core.project import span_edits
from locate_core.project.records import Item, Proposal


def _order(item: Item) -> tuple[float, float, int]:
    return item.start_s, item.end_s, item.id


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
        here = _order(origin) if origin else (self._playback.time_s, 0.0, 0)
        ahead = [i for i in items if (_order(i) > here if direction > 0 else _order(i) < here)]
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

    def relabel_as(self, position: int) -> None:
        for action in list(self._spans.classes.values())[position : position + 1]:
            self.relabel(action.name)

    def mark_start(self) -> None:
        self._playback.set_loop(None)
        self._spans.set_mark(self._playback.time_s)

    def marked_span(self) -> tuple[float, float] | None:
        """From the mark to the playhead, in either order, with both of those frames."""
        if self._spans.mark_s is None:
            self._session.noticed.emit("Press I where the span starts, then O where it ends")
            return None
        first, last = sorted((self._spans.mark_s, self._playback.time_s))
        return first, self._playback.snap(last + 1 / self._playback.fps)

    def add(self, name: str, start_s: float, end_s: float) -> None:
        if self._session.clip and self._session.edit(
            span_edits.add, self._session.clip.id, name, start_s, end_s
        ):
            self._spans.set_mark(None)

    def set_start(self) -> None:
        self.retime({item: (self._playback.time_s, item.end_s) for item in self._spans.selection})

    def set_end(self) -> None:
        end_s = (self._playback.frame + 1) / self._playback.fps  # the frame on screen is inside
        self.retime({item: (item.start_s, end_s) for item in self._spans.selection})

    def nudge(self, frames: int) -> None:
        """Move the edge nearer the playhead, and show the frame just inside it."""
        playback, extent = self._playback, self._spans.extent_s()
        assert extent
        at_end = playback.time_s >= sum(extent) / 2 - 0.5 / playback.fps
        start_s, end_s = (0, frames / playback.fps) if at_end else (frames / playback.fps, 0)
        playback.set_playing(False)
        self.retime(
            {item: (item.start_s + start_s, item.end_s + end_s) for item in self._spans.selection}
        )
        if extent := self._spans.extent_s():
            playback.seek(round(extent[at_end] * playback.fps) - at_end)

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
                if i.class_id == chosen[0].class_id and _order(i) > _order(chosen[0])
            ]
            chosen += sorted(later, key=_order)[:1]
        self._session.edit(span_edits.merge, chosen)

    def toggle_loop(self) -> None:
        extent = (
            None
            if self._playback.loop
            else self._spans.extent_s() or (0, self._playback.duration_s)
        )
        self._playback.set_loop(extent)
        if extent:
            self._playback.seek_time(extent[0])
            self._playback.set_playing(True)

    def clear(self) -> None:
        self._playback.set_loop(None)
        self._spans.select([])
        self._spans.set_mark(None)

    def _keep_loop(self) -> None:
        """A loop follows the selection as its edges move, and ends with it."""
        if self._playback.loop and len(self._playback.loop) < self._playback.frames:
            self._playback.set_loop(self._spans.extent_s())
