"""Keeping every take's proposals and search index up to date, in the background."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from app.jobs.proposal_queue import ProposalQueue
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.motion.library import Kind
from locate_core.project.records import Clip, State
from locate_core.project.store.edit import Edit
from locate_core.workflows.propose import BatchResult, pending_clips


class ProposalScheduler(QObject):
    indexed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.queue = ProposalQueue(self)
        self.queue.finished.connect(self._store)
        self.queue.failed.connect(session.alerted)
        session.models.changed.connect(self._start_over)
        session.clip_changed.connect(self._hurry_open_clip)
        session.library_changed.connect(lambda ids: self.catch_up() if ids is None else None)
        session.edited.connect(self._edited)
        self._start_over()

    def catch_up(self) -> None:
        """Queue the takes that are due. Finding them touches every file, so a thread does it."""
        name = self._session.models.name
        self._session.jobs.run_in_thread(
            lambda project: pending_clips(project, name), self.queue.request
        )

    def again(self, clips: Sequence[Clip]) -> None:
        takes = [replace(clip, state=State.NEW) for clip in clips if clip.kind == Kind.MOTION]
        self.queue.request(takes, first=len(takes) == 1)

    def _start_over(self) -> None:
        self.queue.use(self._session.models.choice, self._session.models.family)
        self._hurry_open_clip()
        self.catch_up()

    def _hurry_open_clip(self) -> None:
        clip = self._session.clip
        if clip and self._session.take and clip.needs_proposals(self._session.models.name):
            self.queue.request([clip], first=True)

    def _edited(self, edit: Edit) -> None:
        """A clip may now be read another way, or from another place."""
        rows = ((c.before, c.after) for c in edit.changes if c.table == "clips")
        if any(old and new and old["status"] == new["status"] for old, new in rows):
            self.catch_up()
        self._hurry_open_clip()

    def _store(self, findings: BatchResult) -> None:
        session = self._session
        try:
            findings.store(session.project)
        except InputError as error:
            self.queue.cancel()
            session.failed.emit(error)
        session.refresh(findings.scans)
        self.indexed.emit()
