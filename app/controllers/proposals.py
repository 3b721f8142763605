"""Getting clips their proposals in the background: spans for takes, and tubes for videos.

Takes are proposed for and indexed unasked. Finding actors is slow, so videos wait to be asked for,
in a queue of their own.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.jobs import motion_tasks, video_tasks
from app.jobs.proposal_queue import ProposalQueue
from app.jobs.video_tasks import FoundTubes, FrameDetections
from app.jobs.worker import Task
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.motion.library import Kind
from locate_core.project.records import Clip, State
from locate_core.project.store.edit import Edit
from locate_core.scan import Scan, stamp
from locate_core.text import counted
from locate_core.training.runs import Run
from locate_core.workflows.actor_examples import videos
from locate_core.workflows.propose import BatchResult, pending_clips

_TAKES_AT_ONCE = 24


class ProposalScheduler(QObject):
    progressed = Signal()
    indexed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.takes = ProposalQueue("Proposing", _TAKES_AT_ONCE, self._task_for_takes, self)
        self.videos = ProposalQueue("Finding actors", 1, self._task_for_video, self)
        self._queues = {Kind.MOTION: self.takes, Kind.VIDEO: self.videos}
        for queue in self._queues.values():
            queue.finished.connect(partial(self._store, queue))
            queue.gave_up.connect(self._mark_faulty)
            queue.failed.connect(session.alerted)
            queue.job.progressed.connect(self.progressed)
        self.takes.finished.connect(self.indexed)
        self.videos.finished.connect(self._announce_tubes)
        self.videos.received.connect(self._show_detections)
        self.videos.job.progressed.connect(self._settle_detections)
        session.models.changed.connect(self._start_over)
        session.clip_changed.connect(self._hurry_open_take)
        session.library_changed.connect(lambda ids: self._catch_up() if ids is None else None)
        session.edited.connect(self._edited)
        self._catch_up()

    def expects(self, clip_id: int) -> bool:
        return any(queue.expects(clip_id) for queue in self._queues.values())

    def propose(self, clips: Sequence[Clip]) -> None:
        """Propose again for these clips, even if they are done or have crashed the worker."""
        self._session.detections.lead_from_playhead()
        for kind, queue in self._queues.items():
            own = [replace(clip, state=State.NEW) for clip in clips if clip.kind == kind]
            queue.forgive(clip.id for clip in own)
            queue.request(own, first=len(own) == 1)

    def propose_remaining(self) -> None:
        """Propose for every clip that is not done and lacks proposals, videos included."""
        self._catch_up()
        self._session.jobs.run_in_thread(
            videos, lambda clips: self.propose([c for c in clips if not (c.model or c.done)])
        )

    def _catch_up(self) -> None:
        """Queue the pending takes. Finding them touches every file, so a thread does it."""
        name = self._session.models.name
        self._session.jobs.run_in_thread(lambda p: pending_clips(p, name), self.takes.request)

    def _start_over(self) -> None:
        self.takes.cancel()
        self.takes.forgive()
        self._hurry_open_take()
        self._catch_up()

    def _hurry_open_take(self) -> None:
        clip = self._session.clip
        if clip and self._session.take and clip.needs_proposals(self._session.models.name):
            self.takes.request([clip], first=True)

    def _edited(self, edit: Edit) -> None:
        """Propose again if an edit changed where a clip's file is, or how it is read."""
        rows = ((c.before, c.after) for c in edit.changes if c.table == "clips")
        if any(old and new and old["status"] == new["status"] for old, new in rows):
            self._catch_up()
        self._hurry_open_take()

    def _task_for_takes(self, clips: list[Clip], _title: str) -> Task[BatchResult]:
        models = self._session.models
        return partial(motion_tasks.propose_and_index, models.choice, models.family, clips)

    def _task_for_video(self, clips: list[Clip], title: str) -> Task[FoundTubes]:
        run = self._session.models.actor_run("predictor")
        options = replace(self._session.preferences.actor_options, state=run and Run(run).weights)
        return partial(video_tasks.find_actors, clips[0], options, title)

    def _store(self, queue: ProposalQueue, result: BatchResult | FoundTubes) -> None:
        try:
            result.store(self._session.project)
        except InputError as error:
            queue.cancel()
            self._session.failed.emit(error)
        self._session.refresh(result.scans)

    def _mark_faulty(self, clip: Clip, error: InputError) -> None:
        self._session.store({clip.id: Scan(stamp(clip.path, clip.options, clip.rig), error=error)})

    def _show_detections(self, clip: Clip, by_frame: dict[int, FrameDetections]) -> None:
        if self._session.shows(clip.id):
            self._session.detections.add(by_frame)

    def _settle_detections(self) -> None:
        if not self.videos.job.status:
            self._session.detections.settle()

    def _announce_tubes(self, found: FoundTubes) -> None:
        session = self._session
        if not found.scan.error:
            tubes = counted(len(found.tubes), "tube")
            session.noticed.emit(
                f"{tubes} in {found.clip.key}. Tab plays one, and Enter accepts it"
            )
        if session.shows(found.clip.id):
            session.detections.settle()
            if session.detections.leading:
                session.playback.seek(0)
                session.selection.select(session.selection.items or session.annotations.tubes[:1])
