"""Finding and following actors in the background, while the window shows them arrive."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from app.jobs import video_tasks as tasks
from app.jobs.processes import ProcessRunner
from app.jobs.project_jobs import busy_error
from app.jobs.runner import JobStatus
from app.jobs.video_tasks import ActorOptions, FrameDetections
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.labels.boxes import Box
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.motion.library import Kind
from locate_core.project import track_edits
from locate_core.project.records import Clip, Tracked
from locate_core.scan import Scan
from locate_core.text import counted
from locate_core.training.runs import Run


class ActorDetection(QObject):
    progressed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.job = session, ProcessRunner(self)
        self.options = ActorOptions()
        self.detections: dict[int, FrameDetections] = {}  # of the open video, by frame
        self._waiting: list[Clip] = []
        self._following: tuple[Tracked, dict[int, Box]] | None = None
        self._led_to = 0  # the playhead follows the model until the user moves it
        session.clip_changed.connect(self.detections.clear)

    def propose(self, clips: Sequence[Clip]) -> None:
        queued = {clip.id for clip in self._waiting}
        self._waiting += [c for c in clips if c.kind == Kind.VIDEO and c.id not in queued]
        if not self.job.status:
            self._next()

    def retrack(self) -> None:
        """Follow the selected box from this frame, up to the next one that a person set."""
        session, item = self._session, self._session.actors.current
        if not (item and session.clip):
            raise InputError("Click an actor's box first")
        if self.job.status:
            raise busy_error(self.job.status)
        frame = self._led_to = session.playback.frame
        proposed = {at: g.others + g.chosen for at, g in self.detections.items() if at > frame}
        self._following = (item, {})
        task = partial(tasks.follow, session.clip, item.track, frame, proposed)
        self.job.run(
            JobStatus("Tracking"),
            task,
            lambda _: self._keep_followed(),
            self._failed,
            self._followed,
        )

    def export_overlay(self, path: Path) -> None:
        session, classes = self._session, self._session.spans.classes
        assert session.clip
        scene = [
            Span(classes[a.class_id].name, a.start_s, a.end_s)
            for a in session.spans.labels
            if a.subject_id == a.clip_id
        ]
        tracks = [a.track for a in session.actors.actors]
        colours = {c.name: c.colour for c in classes.values()}
        task = partial(tasks.draw_overlay, session.clip, path, tracks, scene, colours)
        session.jobs.run_in_process(
            "Drawing the video", task, lambda _: session.noticed.emit(f"Wrote {path}")
        )

    def stop(self) -> None:
        """Boxes that were followed so far are kept."""
        self._waiting = []
        self.job.stop()
        self._keep_followed()

    def _next(self) -> None:
        self._settle()
        if not self._waiting:
            return
        clip, session = self._waiting[0], self._session
        title = "Finding actors" + f": {counted(len(self._waiting), 'video')} to go" * (
            len(self._waiting) > 1
        )
        state = session.models.actor_run("predictor")
        options = replace(
            self.options,
            weights=session.preferences.weights_folder,
            state=state and Run(state).weights,
        )
        self._led_to = session.playback.frame
        task = partial(tasks.find_actors, clip, options, title)
        self.job.run(
            JobStatus(title),
            task,
            partial(self._found, clip),
            self._failed,
            partial(self._seen, clip.id),
        )

    def _seen(self, clip_id: int, detections: dict[int, FrameDetections]) -> None:
        session = self._session
        if session.clip and session.clip.id == clip_id:
            self.detections |= detections
            if session.playback.frame == self._led_to and not session.playback.playing:
                session.playback.seek(max(detections))
                self._led_to = session.playback.frame
            self.progressed.emit()

    def _found(self, clip: Clip, result: tuple[Scan, list[Track]]) -> None:
        session, (scan, tubes) = self._session, result
        self._waiting = self._waiting[1:]
        if scan.error:
            session.store({clip.id: scan})
        else:
            name = f"AC-HPL {self.options.preset}"
            session.guarded(lambda: session.project.store_tubes(clip.id, scan, name, tubes))()
            session.refresh([clip.id])
            session.noticed.emit(
                f"{counted(len(tubes), 'tube')} in {clip.key}. Tab plays one, and Enter accepts it"
            )
        if session.clip and session.clip.id == clip.id and session.playback.frame == self._led_to:
            session.playback.seek(0)
            session.actors.select(session.actors.selection or session.actors.tubes[:1])
        self._next()

    def _followed(self, boxes: dict[int, Box]) -> None:
        assert self._following
        item, found = self._following
        found |= boxes
        blank = FrameDetections([], [], np.zeros((1, 1), np.uint8))
        self._seen(
            item.clip_id,
            {
                at: replace(self.detections.get(at, blank), chosen=[box])
                for at, box in boxes.items()
            },
        )

    def _keep_followed(self) -> None:
        """They go onto the track as it is now, so a box that was set meanwhile stays."""
        following, self._following = self._following, None
        if following and following[1]:
            (item, boxes), project = following, self._session.project
            same: list[Tracked] = [*project.actors(item.clip_id), *project.tubes(item.clip_id)]
            for now in (
                other for other in same if (type(other), other.id) == (type(item), item.id)
            ):
                self._session.edit(
                    track_edits.replace,
                    item.clip_id,
                    [now],
                    [now.track.retracked(boxes)],
                    "Track forward",
                )
        self._next()

    def _failed(self, error: InputError) -> None:
        self._following = None
        self.stop()
        self._session.alerted.emit(error)

    def _settle(self) -> None:
        """The live boxes give way to the stored tracks, and are then offered like any other."""
        for frame, detected in self.detections.items():
            if detected.chosen:
                self.detections[frame] = FrameDetections(
                    [], detected.chosen + detected.others, detected.heat
                )
        self.progressed.emit()
