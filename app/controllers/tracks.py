"""What the annotator's keys and mouse do to the open video's tracks."""

from collections.abc import Sequence
from dataclasses import replace

from app.state.actors import Actors
from app.state.session import Session
from app.state.spans import Spans
from locate_core.errors import InputError
from locate_core.labels.boxes import Box
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.project import track_edits
from locate_core.project.records import Tracked, Tube


class Tracking:
    """It answers to the same names as `Review`, which has the keys while a span is selected."""

    def __init__(self, session: Session) -> None:
        self._session, self._actors, self._playback = session, session.actors, session.playback
        self._actors.selection_changed.connect(lambda: self._only(self._actors, session.spans))
        session.spans.selection_changed.connect(lambda: self._only(session.spans, self._actors))

    def _only(self, chosen: Actors | Spans, other: Actors | Spans) -> None:
        """Spans and tracks are never selected together, so a key has one meaning."""
        if chosen.selection and other.selection:
            other.select([])

    def visit_proposal(self, direction: int) -> None:
        """Select the next tube, or the next actor if there are none, and play it over and over."""
        items: Sequence[Tracked] = self._actors.tubes or self._actors.actors
        if not items:
            raise InputError("No tubes. Press Propose, or drag a box round an actor")
        current = self._actors.current
        place = items.index(current) + direction if current in items else min(direction, 0)
        self._actors.select([item := items[place % len(items)]])
        clock = self._playback.clock
        if runs := item.track.runs(clock.frames):
            self._playback.play_loop((clock.time_s(runs[0][0]), clock.time_s(runs[-1][1])))

    def accept(self) -> None:
        self._session.edit(
            track_edits.accept, [i for i in self._actors.selection if isinstance(i, Tube)]
        )

    def accept_all(self) -> None:
        self._session.edit(track_edits.accept, self._actors.tubes)

    def remove(self) -> None:
        rejecting = isinstance(self._actors.current, Tube)
        if (
            self._session.edit(track_edits.remove, self._actors.selection)
            and rejecting
            and self._actors.tubes
        ):
            self.visit_proposal(1)

    def relabel(self, name: str) -> None:
        self._session.edit(track_edits.label, self._actors.selection, name)

    def add(self, name: str, start_s: float, end_s: float) -> None:
        """An action of the selected track."""
        item = self._chosen()
        actions = (*item.track.actions, Span(name, start_s, end_s))
        self.change([item], [replace(item.track, actions=actions)], "Add label")
        self._session.spans.set_mark(None)

    def split(self) -> None:
        item = self._chosen()
        parts = item.track.split(self._playback.frame, self._playback.time_s)
        if not all(part.keyframes for part in parts):
            raise InputError("Put the playhead inside the track to split it")
        self.change([item], parts, "Split track")

    def merge(self) -> None:
        if len(self._actors.selection) < 2:
            raise InputError("Select two or more tracks to merge: Shift+click their boxes")
        first, *others = self._actors.selection
        merged = first.track
        for other in others:
            merged = merged.merged(other.track)
        self.change([first, *others], [merged], "Merge tracks")

    def swap(self) -> None:
        if len(self._actors.selection) != 2:
            raise InputError("Select the two tracks to swap: Shift+click their boxes")
        one, other = self._actors.selection
        swapped = one.track.swapped(other.track, self._playback.frame, self._playback.time_s)
        self.change([one, other], swapped, "Swap tracks")

    def set_box(self, item: Tracked | None, box: Box) -> None:
        """A keyframe on this frame, of `item` or else of a new actor."""
        track = (item.track if item else Track()).with_box(self._playback.frame, box)
        self.change([item] if item else [], [track], "Set box" if item else "Add actor")

    def toggle_keyframe(self) -> None:
        """Pin the box where it is, or take away a keyframe that a person set here."""
        item, frame = self._chosen(), self._playback.frame
        key = item.track.keyframe_at(frame)
        if key and key.manual:
            self.change([item], [item.track.without_keyframe(frame)], "Remove keyframe")
        else:
            nearest = min(
                (k for k in item.track.keyframes if k.box), key=lambda k: abs(k.frame - frame)
            )
            box = item.track.box_at(frame) or nearest.box
            assert box
            self.set_box(item, box)

    def mark_absent(self) -> None:
        """From the mark to this frame if there is a mark, or else to the next box that was set."""
        item, frame, mark_s = self._chosen(), self._playback.frame, self._session.spans.mark_s
        if mark_s is None:
            start, end = frame, item.track.next_manual(frame)
        else:
            start, last = sorted((self._playback.clock.edge(mark_s), frame))
            end = last + 1
        self.change([item], [item.track.with_absence(start, end)], "Mark absent")
        self._session.spans.set_mark(None)

    def visit_keyframe(self, direction: int) -> None:
        frame = self._playback.frame
        ahead = [
            k.frame for k in self._chosen().track.keyframes if (k.frame - frame) * direction > 0
        ]
        if ahead:
            self._playback.step(ahead[0 if direction > 0 else -1] - frame)

    def change(self, old: Sequence[Tracked], new: Sequence[Track], title: str) -> None:
        if self._session.clip:
            self._session.edit(track_edits.replace, self._session.clip.id, old, new, title)

    def _chosen(self) -> Tracked:
        if not self._actors.current:
            raise InputError("Click an actor's box first")
        return self._actors.current
