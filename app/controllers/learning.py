"""Keeping proposals up to date with the labels: the open clip at once, and then the library."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer

from app.jobs.threads import ThreadRunner
from app.state.session import Session
from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.learning.ends import motion_changes_s
from locate_core.project.project import Project
from locate_core.project.records import Proposal
from locate_core.workflows.learn import Snapshot, Update

_QUIET_MS = 1500  # the library waits for so long a pause in the annotator's work
_BATCH_S = 0.3  # an edit waits at most so long for the library


class _Result(NamedTuple):
    snapshot: Snapshot
    update: Update
    remaining: int
    motion_changes_s: dict[int, Floats]  # of the open clip's people
    unseen: list[str]


class ProposalUpdater(QObject):
    """A thread works the proposals out. They are stored from here, where the selection is known."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.snapshot: Snapshot | None = None  # the latest, with its learning done
        self.remaining = 0  # clips that are out of date
        self._thread, self._due = ThreadRunner(self), False
        self._library = QTimer(self, singleShot=True)
        self._library.timeout.connect(partial(self._run, whole_library=True))
        for signal in (session.edited, session.clip_changed, session.models.changed):
            signal.connect(self.request)
        session.library_changed.connect(lambda ids: self.request() if ids is None else None)
        self.request()

    @property
    def busy(self) -> bool:
        return self._thread.busy or self._library.isActive()

    def request(self) -> None:
        """Something may have changed. Requests that come during a run share the next one."""
        self._library.stop()
        self._due = self._thread.busy
        if not self._due:
            self._run(whole_library=False)

    def hurry(self) -> None:
        """Go on to the library without waiting for a pause."""
        if self._library.isActive():
            self._library.start(0)

    def _run(self, *, whole_library: bool) -> None:
        session = self._session
        clip_id = session.clip.id if session.clip else 0
        work = partial(
            _update,
            session.project.path,
            session.models.choice,
            self.snapshot,
            clip_id,
            whole_library,
        )
        self._thread.run(work, partial(self._store, whole_library), self._failed)

    def _store(self, whole_library: bool, result: _Result) -> None:
        session = self._session
        self.snapshot, update, self.remaining = result.snapshot, result.update, result.remaining
        session.annotations.motion_changes_s = result.motion_changes_s
        session.annotations.set_unseen(result.unseen)
        if update.clip_ids:
            held = {span.id for span in session.selection.spans if isinstance(span, Proposal)}
            try:
                update.store(session.project, held)
            except InputError as error:
                self._failed(error)
                return
            if session.clip and session.clip.id in update.clip_ids:
                session.annotations.read(
                    session.project, session.clip.id if session.media else None
                )
        if self._due:
            self.request()
        elif self.remaining:
            self._library.start(0 if whole_library else _QUIET_MS)

    def _failed(self, error: InputError) -> None:
        self._session.noticed.emit(f"Proposals are not up to date: {error}")
        if self._due:
            self.request()


def _update(
    path: Path, model: str, earlier: Snapshot | None, clip_id: int, whole_library: bool
) -> _Result:
    """The open clip's turn comes first, and then those after it."""
    with Project(path) as project, project.database.reading():
        snapshot = Snapshot(project, model, earlier=earlier)
        stale = sorted(snapshot.stale_clips(project), key=lambda other: other < clip_id)
        due = stale if whole_library else [other for other in stale[:1] if other == clip_id]
        update = snapshot.update(project, due, _BATCH_S)
        unseen = snapshot.wanted(project).named.unseen
        people = snapshot.people.get(clip_id, ())
        changes_s = {i: motion_changes_s(snapshot.observe(project, i).encoding) for i in people}
    return _Result(snapshot, update, len(stale) - len(update.clip_ids), changes_s, unseen)
