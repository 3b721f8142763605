"""Changing the boxes of the open video's actors."""

from collections.abc import Sequence

from app.state.session import Session
from locate_core.errors import InputError
from locate_core.labels.boxes import Box
from locate_core.labels.tracks import Track
from locate_core.project import track_edits
from locate_core.project.records import Tracked


class TrackEditor:
    def __init__(self, session: Session) -> None:
        self._session, self._selection, self._playback = (
            session,
            session.selection,
            session.playback,
        )

    def split(self) -> None:
        item = self._current()
        parts = item.track.split(self._playback.frame, self._playback.time_s)
        if not all(part.keyframes for part in parts):
            raise InputError("Put the playhead inside the track to split it")
        self.change([item], parts, "Split track")

    def merge(self) -> None:
        if len(self._selection.tracks) < 2:
            raise InputError("Select two or more tracks to merge: Shift+click their boxes")
        first, *others = self._selection.tracks
        merged = first.track
        for other in others:
            merged = merged.merged(other.track)
        self.change([first, *others], [merged], "Merge tracks")

    def swap(self) -> None:
        if len(self._selection.tracks) != 2:
            raise InputError("Select the two tracks to swap: Shift+click their boxes")
        one, other = self._selection.tracks
        swapped = one.track.swapped(other.track, self._playback.frame, self._playback.time_s)
        self.change([one, other], swapped, "Swap tracks")

    def set_box(self, item: Tracked | None, box: Box) -> None:
        """Set a keyframe on this frame: of `item`, or with None of a new actor."""
        track = (item.track if item else Track()).with_box(self._playback.frame, box)
        self.change([item] if item else [], [track], "Set box" if item else "Add actor")

    def toggle_keyframe(self) -> None:
        """Pin the box where it is, or take away a keyframe that a person set here."""
        item, frame = self._current(), self._playback.frame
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
        """Mark the actor absent from the mark to here, or else from here to the next set box."""
        item, frame, mark_s = self._current(), self._playback.frame, self._selection.mark_s
        if mark_s is None:
            start, end = frame, item.track.next_manual(frame)
        else:
            start, last = sorted((self._playback.clock.edge(mark_s), frame))
            end = last + 1
        self.change([item], [item.track.with_absence(start, end)], "Mark absent")
        self._selection.set_mark(None)

    def visit_keyframe(self, direction: int) -> None:
        frame = self._playback.frame
        ahead = [
            k.frame for k in self._current().track.keyframes if (k.frame - frame) * direction > 0
        ]
        if ahead:
            self._playback.step(ahead[0 if direction > 0 else -1] - frame)

    def change(self, old: Sequence[Tracked], new: Sequence[Track], title: str) -> None:
        if self._session.clip:
            self._session.edit(track_edits.replace, self._session.clip.id, old, new, title)

    def _current(self) -> Tracked:
        if not self._selection.tracked_subject:
            raise InputError("Click an actor's box first")
        return self._selection.tracked_subject
