"""Coding by a scheme's keys. In live coding they start and stop states while the clip plays on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from app.state.selection import RunningState
from app.state.session import Session
from locate_core.project import label_edits, span_edits
from locate_core.project.records import ActionClass, Attribute


class Coder(QObject):
    keys_changed = Signal()  # which keys the scheme claims from the window's actions

    def __init__(self, session: Session, label_as: Callable[[str], object], owner: QWidget) -> None:
        """`label_as` is what a class's key does outside live coding."""
        super().__init__(owner)
        self._session, self._label_as, self._owner = session, label_as, owner
        self._annotations, self._selection = session.annotations, session.selection
        self.live = False
        self._shortcuts: list[QShortcut] = []
        self._latest: int | None = None  # the class whose key was pressed last
        self._shown_s = (0.0, 0.0)  # the frame that the playhead was last on
        session.playback.moved.connect(self._follow_playhead)
        session.playback.changed.connect(self._stop_at_end)
        session.clip_changed.connect(self._stop_all)
        session.annotations.classes_changed.connect(self.keys_changed)

    @property
    def keys(self) -> set[str]:
        return {
            *self._annotations.keys,
            *(k for a in self._annotations.attributes for k in a.keys),
        } - {""}

    def bind(self, taken: set[str]) -> None:
        """Answer the scheme's keys, less those that the window's actions have."""
        for shortcut in self._shortcuts:
            shortcut.setEnabled(False)
            shortcut.deleteLater()
        self._shortcuts = []
        for key in self.keys - taken:
            self._shortcuts.append(shortcut := QShortcut(QKeySequence(key), self._owner))
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(self._session.guarded(partial(self.press, key)))

    def toggle_live(self) -> None:
        self._stop_all()
        self.live = not self.live
        self._session.playback.set_loop(None)
        self._selection.set_mark(None)
        self.keys_changed.emit()

    def press(self, key: str) -> None:
        if not self._session.media:
            return
        self._session.drag_interrupted.emit(True)
        action = self._annotations.keys.get(key)
        if action is None:
            self._choose_value(key)
        elif self.live or (
            action.is_point and self._selection.mark_s is None and not self._points_selected()
        ):
            self._code(action)
        else:
            self._label_as(action.name)

    def _points_selected(self) -> bool:
        """A point event's key relabels those that are at the playhead, and else drops a new one."""
        spans, time_s = self._selection.spans, self._session.playback.time_s
        return bool(spans) and all(span.start_s == span.end_s == time_s for span in spans)

    def _code(self, action: ActionClass) -> None:
        subject, playback = self._selection.subject, self._session.playback
        assert subject
        new = RunningState(subject.id, self._selection.actor, action, playback.time_s)
        self._latest, self._shown_s = action.id, (playback.time_s, playback.frame_end_s)
        if action.is_point:
            self._store([new], playback.time_s)
            return
        own = [
            s for s in self._selection.running if (s.subject_id, s.actor) == (subject.id, new.actor)
        ]
        same = [state for state in own if state.action.id == action.id]
        exclusive = self._annotations.tiers[action.tier_id].exclusive
        rivals = [state for state in own if exclusive and state.action.tier_id == action.tier_id]
        self._store(same or rivals, playback.time_s)
        if not same:
            self._selection.set_running([*self._selection.running, new])

    def _store(self, states: list[RunningState], end_s: float) -> None:
        """Make labels of states. Whoever is being coded stays current."""
        if not states:
            return
        session, selection = self._session, self._selection
        subject, actor = selection.subject, selection.actor
        selection.set_running([state for state in selection.running if state not in states])
        with session.history.grouped("Add label"):
            for state in states:
                action = self._annotations.classes.get(state.action.id)
                lasted = action and (action.is_point or state.start_s < end_s)
                if action and lasted and session.project.subject(state.subject_id):
                    session.edit(
                        span_edits.add, state.subject_id, action.name, state.start_s, end_s,
                        actor=state.actor, attributes=state.attributes,
                    )  # fmt: skip
        if subject and subject.id in self._annotations.subjects:
            selection.set_current(self._annotations.subjects[subject.id], actor)

    def _stop_all(self) -> None:
        self._store(self._selection.running, self._shown_s[1])

    def _follow_playhead(self) -> None:
        """Going back ends the states where they had got to."""
        playback = self._session.playback
        if playback.time_s < self._shown_s[0]:
            self._stop_all()
        self._shown_s = playback.time_s, playback.frame_end_s

    def _stop_at_end(self) -> None:
        playback = self._session.playback
        if not playback.playing and playback.frame == playback.clock.frames - 1:
            self._stop_all()

    def _choose_value(self, key: str) -> None:
        """For the latest state that is running and has such a value, or else for the selection."""
        keyed = [attribute for attribute in self._annotations.attributes if key in attribute.keys]

        def fitting(class_id: int) -> tuple[Attribute, str] | None:
            own = (a for a in keyed if a.applies_to(class_id))
            return next(((a, a.choices[a.keys.index(key)]) for a in own), None)

        running, spans = list(self._selection.running), self._selection.spans
        selected = next(filter(None, (fitting(span.class_id) for span in spans)), None)
        just_coded = selected and spans[-1].class_id == self._latest
        for index in reversed(range(len(running))):
            state = running[index]
            found = fitting(state.action.id)
            if found and (state.action.id == self._latest or not just_coded):
                attributes = {**state.attributes, found[0].name: found[1]}
                running[index] = replace(state, attributes=attributes)
                self._selection.set_running(running)
                return
        if selected:
            self._session.edit(label_edits.set_attribute, spans, selected[0].name, selected[1])
