"""What the window has open. Panels read it and follow its signals; they never call each other."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QObject, Signal

from app.history import History
from app.jobs.background import Background
from app.jobs.proposing import Proposing
from app.jobs.takes import Take, load_take, on_licensed_body
from app.playback import Playback
from app.spans import Spans
from locate_core.errors import InputError
from locate_core.locate.card import DEFAULT_MODEL, identity, read_card
from locate_core.motion.library import TakeFile, find_takes
from locate_core.motion.scan import Scan
from locate_core.project import clip_edits
from locate_core.project.database import Edit
from locate_core.project.project import Project
from locate_core.project.records import Clip

_Arguments = ParamSpec("_Arguments")


class Session(QObject):
    project_changed = Signal()
    model_changed = Signal()
    library_changed = Signal(
        object
    )  # the ids of the clips that changed, or None for the whole list
    clip_changed = Signal()  # `clip`, `take` or `fault`
    body_changed = Signal()
    noticed = Signal(str)
    failed = Signal(object)  # InputError

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.clip: Clip | None = None
        self.take: Take | None = None  # None while the clip loads, or if it cannot be read
        self.fault: InputError | None = None
        self.body_folder: Path | None = None
        self.playback, self.spans = Playback(self), Spans(self)
        self.history, self.proposing = History(self), Proposing(self)
        self._loader, self._finder = Background(self), Background(self)
        self.history.replayed.connect(self._replayed)
        self.history.failed.connect(self.failed)
        self.proposing.scanned.connect(self._store)
        self.proposing.failed.connect(self.failed)
        self._adopt_project()

    def close(self) -> None:
        self.playback.set_playing(False)
        for job in (self.proposing, self._loader, self._finder):
            job.close()
        self.project.close()

    def switch_project(self, project: Project) -> None:
        self._finder.forget()
        self.history.clear()
        self.open_clip(None)
        self.project.close()
        self.project = project
        self._adopt_project()
        self.resume()

    def resume(self) -> None:
        """Carry on where the project was left."""
        clips = self.project.clips()
        last = self.project.setting("clip")
        self.open_clip(
            next((clip for clip in clips if clip.id == last), clips[0] if clips else None)
        )
        self.propose(clips)

    def _adopt_project(self) -> None:
        try:
            self._load_model(self.project.setting("model") or DEFAULT_MODEL)
        except InputError:
            self._load_model(DEFAULT_MODEL)
            self._finder.run(
                lambda: f"{error}. Using the default model.", self.noticed.emit, self.failed.emit
            )
        self.spans.read(self.project, None)
        self.project_changed.emit()
        self.library_changed.emit(None)

    def use_model(self, model: str) -> None:
        self._load_model(model)
        self.project.set_setting("model", model)
        self.propose(self.project.clips())

    def _load_model(self, model: str) -> None:
        self.card, self.model_name = read_card(model), identity(model)
        self.proposing.use(model)
        chosen = self.project.setting(f"threshold {self.model_name}")
        self.spans.set_threshold(self.card.threshold if chosen is None else chosen)
        self.model_changed.emit()

    def keep_threshold(self) -> None:
        self._remember(f"threshold {self.model_name}", self.spans.threshold)

    def propose(self, clips: Iterable[Clip], *, again: bool = False) -> None:
        """Queue those of `clips` that lack this model's proposals, or else all of them `again`."""
        wanted = [clip for clip in clips if again or clip.needs_proposals(self.model_name)]
        self.proposing.request(
            [c for c in wanted if self.clip and c.id == self.clip.id], first=True
        )
        self.proposing.request(wanted)

    def add_paths(self, paths: Sequence[Path]) -> None:
        self._finder.run(lambda: find_takes(paths), self._add_takes, self.failed.emit)

    def _add_takes(self, takes: list[TakeFile]) -> None:
        if not takes:
            self.noticed.emit("No motion files there. LocATe Studio opens .bvh and .npz")
            return
        try:
            ids = clip_edits.add(self.project, takes)
        except InputError as error:
            self.failed.emit(error)
            return
        self.library_changed.emit(None)
        self.open_clip(self.project.clip(ids[0]))
        self.propose(self.project.clips())

    def open_clip(self, clip: Clip | None) -> None:
        """The latest request wins."""
        self._loader.forget()
        self.clip, self.take, self.fault = clip, None, None
        self.spans.read(self.project, None)
        self.clip_changed.emit()
        if clip:
            self._loader.run(lambda: load_take(clip), self._loaded, self.failed.emit)
        else:
            self.playback.set_playing(False)

    def _loaded(self, result: tuple[Scan, Take | None]) -> None:
        assert self.clip
        scan, self.take = result
        self.fault = scan.error
        self.playback.reset(scan.frames or 1, scan.fps or 1)
        self.clip_changed.emit()
        self._store({self.clip.id: scan})
        self._remember("clip", self.clip.id)
        self.propose([self.clip])
        self._dress()

    def set_body_folder(self, folder: Path | None) -> None:
        self.body_folder = folder
        if self.clip:
            self.open_clip(self.clip)

    def _dress(self) -> None:
        """The user's body needs torch, so the mannequin stands in until that has loaded."""

        def dressed(take: Take) -> None:
            self.take = take
            self.body_changed.emit()

        take, folder = self.take, self.body_folder
        if take and folder and take.motion.smpl:
            self._loader.run(
                lambda: on_licensed_body(take, folder),
                dressed,
                lambda error: self.noticed.emit(f"Showing the built-in body. {error}"),
            )

    def _store(self, scans: dict[int, Scan]) -> None:
        try:
            self.project.store_scans(scans)
        except InputError as error:
            self.proposing.cancel()
            self.failed.emit(error)
        self._refresh(scans.keys())

    def _remember(self, name: str, value: float) -> None:
        try:
            self.project.set_setting(name, value)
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
            self._refresh([self.clip.id] if self.clip else [])
            return None
        self.history.record(self.project.database, edit)
        self._show(edit)
        return edit

    def _replayed(self, edit: Edit) -> None:
        """Go to the clip that an undo changed, so that nothing changes unseen."""
        ids = edit.clip_ids()
        clip = self.project.clip(min(ids)) if len(ids) == 1 else None
        self._show(edit)
        if clip and (not self.clip or clip.id != self.clip.id):
            self.open_clip(clip)

    def _show(self, edit: Edit) -> None:
        if any(
            change.table == "clips" and not (change.before and change.after)
            for change in edit.changes
        ):
            self.library_changed.emit(None)
        self._refresh(edit.clip_ids(), everything=True)
        if {change.table for change in edit.changes} <= {"labels", "verdicts"} and edit.rows(
            "labels"
        ):
            self.spans.select_labels({row["id"] for row in edit.rows("labels")})

    def _refresh(self, clip_ids: Iterable[int], *, everything: bool = False) -> None:
        ids = set(clip_ids)
        self.library_changed.emit(ids)
        if self.clip and self.clip.id in ids:
            before, self.clip = self.clip, self.project.clip(self.clip.id)
            if not self.clip or self.clip.options != before.options:
                self.open_clip(self.clip)
        if everything or (self.clip and self.clip.id in ids):
            self.spans.read(self.project, self.clip.id if self.clip and self.take else None)
