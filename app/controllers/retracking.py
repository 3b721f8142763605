"""Following an actor's box forward through the video."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from app.jobs import video_tasks
from app.jobs.processes import ProcessRunner
from app.jobs.project_jobs import busy_error
from app.jobs.reporter import JobStatus
from app.jobs.video_tasks import FrameDetections
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.labels.boxes import Box
from locate_core.project import track_edits
from locate_core.project.records import Tracked


class Retracker(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.job = session, ProcessRunner(self)
        self._subject_id, self._boxes = 0, dict[int, Box]()

    def start(self) -> None:
        """Follow the current subject from this frame, up to the next box that a user set."""
        session, item = self._session, self._session.selection.tracked_subject
        assert item and session.clip
        if self.job.status:
            raise busy_error(self.job.status)
        frame, seen = session.playback.frame, session.detections.by_frame
        detected = {at: each.others + each.chosen for at, each in seen.items() if at > frame}
        self._subject_id, self._boxes = item.id, {}
        session.detections.lead_from_playhead()
        self.job.run(
            JobStatus("Tracking"),
            partial(video_tasks.follow, session.clip, item.track, frame, detected),
            lambda _: self._keep(),
            self._failed,
            self._received,
        )

    def stop(self) -> None:
        """The boxes that were found so far are kept."""
        self.job.stop()
        self._keep()

    def _received(self, boxes: dict[int, Box]) -> None:
        self._boxes |= boxes
        if self._subject_id in self._session.annotations.subjects:
            detections = self._session.detections
            detections.add(
                {
                    at: replace(detections.by_frame.get(at, FrameDetections()), chosen=[box])
                    for at, box in boxes.items()
                }
            )

    def _keep(self) -> None:
        """The boxes go onto the track as it is now, so one that was set meanwhile stays."""
        session, boxes, self._boxes = self._session, self._boxes, {}
        session.detections.settle()
        if boxes and isinstance(item := session.project.subject(self._subject_id), Tracked):
            track = item.track.retracked(boxes)
            session.edit(track_edits.replace, item.clip_id, [item], [track], "Track forward")

    def _failed(self, error: InputError) -> None:
        self._session.detections.settle()
        self._session.alerted.emit(error)
