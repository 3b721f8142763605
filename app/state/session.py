"""What the window has open. Panels read it and follow its signals; they never call each other."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QObject, QTimer, Signal

from app.jobs.clip_loader import ClipLoader
from app.jobs.project_jobs import ProjectJobs
from app.state.annotations import Annotations
from app.state.character import ProjectCharacter
from app.state.detections import Detections
from app.state.history import History
from app.state.media import Loaded, Media, Performer, Take, on_character, on_licensed_bodies
from app.state.models import Models
from app.state.playback import Playback
from app.state.preferences import Preferences
from app.state.selection import Selection
from app.state.span_table import SpanTable
from locate_core.errors import InputError
from locate_core.labels.clock import Clock
from locate_core.project import clip_edits
from locate_core.project.project import Project
from locate_core.project.records import Clip, Moment, Person
from locate_core.project.store import schema
from locate_core.project.store.edit import Edit
from locate_core.scan import Scan
from locate_core.video import Video
from locate_core.workflows.add import find_media, passed_over

_Arguments = ParamSpec("_Arguments")
_WATCH_MS = 1000
_MANY_LABELS = 5000  # A clip with more has them read on a thread.


class Session(QObject):
    library_changed = Signal(object)  # the ids of the clips that changed, or None for all
    clip_changed = Signal()  # `clip`, `media` or `fault`
    body_changed = Signal()
    edited = Signal(object)  # an Edit that was made, undone or redone
    drag_interrupted = Signal(bool)  # an action is about to run; whether to keep the drag's result
    noticed = Signal(str)
    failed = Signal(object)  # InputError
    alerted = Signal(object)  # one that must be seen, though it names no file

    def __init__(self, project: Project, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.preferences = project, preferences
        project.author = preferences.text("author", project.author)
        self.clip: Clip | None = None
        self.media: Media | None = None  # None while the clip loads, or if it cannot
        self.fault: InputError | None = None
        self.playback, self.annotations = Playback(self), Annotations(self)
        self.selection = Selection(self.annotations, self.playback, self)
        self.detections = Detections(self.playback, self)
        self.history, self.models, self.loader = (
            History(project.database, self),
            Models(project, self),
            ClipLoader(self),
        )
        self.jobs = ProjectJobs(project, self.failed.emit, self.alerted.emit, self)
        self.character = ProjectCharacter(project, self)
        self.character.changed.connect(self._change_character)
        self.character.noticed.connect(self.noticed)
        self.character.failed.connect(self.failed)
        self._then: Callable[[], object] | None = None
        self._labels_read: tuple[int, int] | None = None  # a long clip's id, and the revision
        self.history.replayed.connect(self._replayed)
        self.history.failed.connect(self.failed)
        self.loader.loaded.connect(self._loaded)
        self.models.changed.connect(
            lambda: self.annotations.set_confidence(self.models.confidence())
        )
        if error := self.models.reload():
            QTimer.singleShot(
                0, self, lambda: self.noticed.emit(f"{error}. Using the shipped model.")
            )
        self._read_clip()
        watch = QTimer(self, interval=_WATCH_MS)
        watch.timeout.connect(self._show_outside_changes)
        watch.start()

    @property
    def take(self) -> Take | None:
        return self.media if isinstance(self.media, Take) else None

    @property
    def performer(self) -> Performer | None:
        """The current subject's motion, if they are one of a take's people."""
        subject, take = self.selection.subject, self.take
        if take and isinstance(subject, Person) and subject.index < len(take.performers):
            return take.performers[subject.index]
        return None

    @property
    def video(self) -> Video | None:
        return self.media if isinstance(self.media, Video) else None

    def shows(self, clip_id: int) -> bool:
        """Whether that clip is open, and has loaded."""
        return bool(self.clip and self.clip.id == clip_id and self.media)

    def guarded(self, act: Callable[[], object]) -> Callable[[], None]:
        """Wrap `act` as a slot that shows any `InputError` to the user."""

        def run() -> None:
            try:
                act()
            except InputError as error:
                self.failed.emit(error)

        return run

    def start(self, media: Sequence[Path]) -> None:
        """Open `media`, or else the clip that was open last."""
        if media:
            self.add_paths(media)
        else:
            last = self.project.clip(self.project.setting("clip") or 0)
            self.open_clip(last or next(iter(self.project.clips()), None))

    def add_paths(self, paths: Sequence[Path], then: Callable[[], object] | None = None) -> None:
        """Add the takes and videos in files and folders, and open the first."""

        def add(project: Project) -> tuple[list[int], list[str]]:
            files = find_media(paths, videos=True)
            return clip_edits.add(project, files), passed_over(paths, files)

        def added(result: tuple[list[int], list[str]]) -> None:
            ids, notes = result
            self.open_clip(self.project.clip(ids[0]), then)
            self.library_changed.emit(None)
            if notes:
                self.noticed.emit(". ".join(notes))

        self.jobs.run_in_thread(add, added)

    def open_clip(self, clip: Clip | None, then: Callable[[], object] | None = None) -> None:
        self.clip, self.media, self.fault, self._then = clip, None, None, then
        self.selection.reset()
        self.detections.reset()
        self._read_clip()
        self.clip_changed.emit()
        if not clip:
            self.playback.set_playing(False)
        self.loader.open(clip)

    def reveal(self, clip_id: int, then: Callable[[], object]) -> None:
        """Open the clip, unless it is open already, and `then` act on it."""
        if self.shows(clip_id):
            then()
        else:
            self.open_clip(self.project.clip(clip_id), then)

    def play(self, moment: Moment) -> None:
        """Open a moment's clip, make its subject current, and loop it."""

        def loop() -> None:
            if subject := self.annotations.subjects.get(moment.subject_id):
                self.selection.select_subject(subject)
            self.playback.play_loop((moment.start_s, moment.end_s))

        self.reveal(moment.clip_id, loop)

    def _loaded(self, loaded: Loaded) -> None:
        assert self.clip
        scan, self.media = loaded
        self._put_on_character()
        self.fault, then = scan.error, self._then
        self.playback.reset(scan.clock if self.media else Clock(1, 1))
        self.store({self.clip.id: scan})
        self.clip_changed.emit()
        self._load_smpl_body()
        if then and self.media:
            then()

    def _put_on_character(self) -> None:
        if self.take and self.character.loaded:
            self.media = on_character(self.take, self.character.loaded)

    def _change_character(self) -> None:
        if self.take and not self.character.loaded:
            self.open_clip(self.clip)
        else:
            self._put_on_character()
            self.body_changed.emit()

    def set_body_folder(self, folder: Path | None) -> None:
        self.preferences.body_folder = folder
        if self.take:
            self.open_clip(self.clip)

    def _load_smpl_body(self) -> None:
        """Load the user's SMPL bodies. They need torch, so the mannequin stands in meanwhile."""

        def loaded(take: Take) -> None:
            self.media = take
            self._put_on_character()  # if one was chosen meanwhile
            self.body_changed.emit()

        take, folder = self.take, self.preferences.body_folder
        if not (take and folder and take.motion.smpl) or self.character.loaded:
            return
        if self.project.commercial:
            self.noticed.emit("Showing the built-in body, as SMPL's licence is non-commercial")
        else:
            self.loader.current.run(
                lambda: on_licensed_bodies(take, folder),
                loaded,
                lambda error: self.noticed.emit(f"Showing the built-in body. {error}"),
            )

    def store(self, scans: dict[int, Scan]) -> None:
        self.guarded(lambda: self.project.store_scans(scans))()
        self.refresh(scans)

    def set_class_threshold(self, class_id: int, threshold: float | None) -> None:
        """With None, the class has its model's threshold again, and follows the slider."""
        self.project.set_threshold(self.models.name, class_id, threshold)
        self.annotations.confidence = self.models.confidence()
        self._read_clip()

    def remember_clip(self) -> None:
        """Store which clip is open, for `start`. Only edits and closing do so: browsing writes nothing."""
        try:
            if self.clip and self.clip.id != self.project.setting("clip"):
                self.project.set_setting("clip", self.clip.id)
        except InputError as error:
            self.noticed.emit(str(error))

    def edit(
        self,
        change: Callable[Concatenate[Project, _Arguments], Edit],
        *arguments: _Arguments.args,
        **options: _Arguments.kwargs,
    ) -> Edit | None:
        """Make one undoable edit. It is on disk before any panel shows it."""
        try:
            edit = change(self.project, *arguments, **options)
        except InputError as error:
            self.failed.emit(error)
            self.refresh([self.clip.id] if self.clip else [])
            return None
        self.record(edit)
        return edit

    def record(self, edit: Edit) -> None:
        """Show an edit that is already on disk, and add it to the undo history."""
        self.history.record(edit)
        self.remember_clip()
        self._show(edit)

    def _replayed(self, edit: Edit) -> None:
        """Go to the clip that an undo changed, so that nothing changes unseen."""
        ids = edit.clip_ids() if "moments" not in edit.tables() else set()
        clip = self.project.clip(min(ids)) if len(ids) == 1 else None
        self._show(edit)
        if clip and (not self.clip or clip.id != self.clip.id):
            self.open_clip(clip)

    def _show(self, edit: Edit) -> None:
        tables, ids, had_spans = edit.tables(), edit.clip_ids(), bool(self.selection.spans)
        listing = any(c.table == "clips" and not (c.before and c.after) for c in edit.changes)
        self.refresh(
            None if listing or "mappings" in tables or len(ids) > 200 else ids, edit.stretch_s()
        )
        if self.clip and self.clip.id not in ids and tables & schema.SCHEME:
            self._read_clip()
        self._select_changed(edit, prefer_labels=had_spans)
        self.edited.emit(edit)

    def _select_changed(self, edit: Edit, *, prefer_labels: bool) -> None:
        """Select what an edit made or changed. `prefer_labels` decides, if it changed tracks too."""
        if not edit.tables() <= {"labels", "verdicts", "classes", "tracks"}:
            return
        labels = [label_id for label_id in edit.ids("labels") if label_id not in edit.cut_back]
        tracks = edit.ids("tracks")
        if labels and (prefer_labels or not (tracks or self.selection.tracks)):
            self.selection.select_labels(labels)
        elif tracks:
            self.selection.select([a for a in self.annotations.actors if a.id in tracks][-1:])

    def refresh(
        self, clip_ids: Iterable[int] | None = None, during_s: tuple[float, float] | None = None
    ) -> None:
        """Read those clips again, or all. `during_s` says that only that stretch has changed."""
        ids = None if clip_ids is None else set(clip_ids)
        if self.clip and (ids is None or self.clip.id in ids):
            before, self.clip = self.clip, self.project.clip(self.clip.id)
            if not self.clip or (self.clip.path, self.clip.options) != (
                before.path,
                before.options,
            ):
                self.open_clip(self.clip)
            elif during_s and self.media:
                self.annotations.read_stretch(self.project, self.clip.id, during_s)
                if self._labels_read == (self.clip.id, (revision := self.project.revision()) - 1):
                    self._labels_read = self.clip.id, revision
            else:
                self._read_clip()
        elif ids is None or not self.clip:
            self._read_clip()
        self.library_changed.emit(ids)

    def _show_outside_changes(self) -> None:
        """Another window or a command may have written to the project."""
        try:
            if self.project.changed_elsewhere():
                self.models.follow()
                self.refresh()
        except InputError as error:
            self.noticed.emit(str(error))

    def _read_clip(self) -> None:
        clip = self.clip if self.media else None
        if not clip or clip.label_count <= _MANY_LABELS:
            self._labels_read = None
            self.annotations.read(self.project, clip.id if clip else None)
            return
        self.annotations.read(self.project, clip.id, self.annotations.label_table)
        if self._labels_read != (clip.id, self.project.revision()):
            self.jobs.run_in_thread(
                partial(_read_labels, clip.id), partial(self._labels_came, clip)
            )

    def _labels_came(self, clip: Clip, result: tuple[int, SpanTable]) -> None:
        revision, labels = result
        if self.shows(clip.id) and revision == self.project.revision():
            self._labels_read = clip.id, revision
            self.annotations.read(self.project, clip.id, labels)
        elif self.shows(clip.id):
            self._read_clip()


def _read_labels(clip_id: int, project: Project) -> tuple[int, SpanTable]:
    with project.database.reading():
        return project.revision(), SpanTable.of(project.labels(clip_id))
