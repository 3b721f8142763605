"""Importing and exporting. The formats' modules are slow to load, so they are imported late."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.dialogs.file_chooser import FileChooser, Mode
from app.dialogs.importing import ImportDialog
from app.dialogs.messages import show_message
from app.jobs import video_tasks
from app.jobs.reporter import Reporter
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.labels.span import Span
from locate_core.project.project import SUFFIX, Project
from locate_core.project.records import Scene
from locate_core.project.store.edit import Edit

if TYPE_CHECKING:
    from locate_core.project.exchange.exporting import Exported
    from locate_core.project.exchange.import_preview import Preview

LABEL_SUFFIXES = (".json", ".csv", ".tsv", ".eaf", ".xml", ".boris")


class Exchange(QObject):
    merged = Signal()  # another author's project has been imported

    def __init__(self, session: Session, ask: FileChooser) -> None:
        super().__init__(session)
        self._session, self._ask = session, ask

    def ask_import(self, *, into_open_clip: bool = False) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*LABEL_SUFFIXES, ".txt", ".zip", SUFFIX))
        kinds = f"Labels, tracks or a colleague's project ({patterns})", "All files (*)"
        clip = self._session.clip if into_open_clip else None
        for path in self._ask.paths("Import", Mode.ExistingFile, *kinds):
            self.preview(path, clip.key if clip else None)

    def ask_import_folder(self) -> None:
        for path in self._ask.paths("Import a folder of label files", Mode.Directory):
            self.preview(path)

    def preview(self, path: Path, clip_key: str | None = None) -> None:
        def look(read_as: Mapping[str, str], project: Project, reporter: Reporter) -> Preview:
            from locate_core.workflows.exchange import preview_import

            return preview_import(project, path, clip=clip_key, read_as=read_as, feedback=reporter)

        def read(read_as: Mapping[str, str], done: Callable[[Preview], object]) -> None:
            title = f"Reading {path.name}"
            self._session.jobs.run_with_progress(title, partial(look, read_as), done)

        def show(found: Preview) -> None:
            dialog = ImportDialog(self._ask.parent, found, read)
            dialog.accepted.connect(
                lambda: self._apply(dialog.preview, dialog.done_too.isChecked())
            )
            dialog.open()

        read({}, show)

    def _apply(self, preview: Preview, done: bool) -> None:
        session = self._session

        def apply(project: Project, _: Reporter) -> Edit:
            from locate_core.workflows.exchange import apply_import

            return apply_import(project, preview, done=done)

        def applied(edit: Edit) -> None:
            session.record(edit)
            session.noticed.emit(f"Added {preview.summary()}. Ctrl+Z undoes it")
            if preview.path.suffix.lower() == SUFFIX and len(session.project.authors()) > 1:
                self.merged.emit()

        session.jobs.run_with_progress("Importing", apply, applied)

    def ask_export(self) -> None:
        from locate_core.project.exchange.exporting import EXPORTS

        project, settings = self._session.project, self._ask.settings
        if not project.authors():
            raise InputError("Nothing to export yet. Accept a proposal or draw a label first")
        names = {f"{kind.title} (*{kind.suffix})": name for name, kind in EXPORTS.items()}
        dialog = self._ask.dialog("Export labels", Mode.AnyFile, *names)
        dialog.filterSelected.connect(
            lambda shown: dialog.setDefaultSuffix(EXPORTS[names[shown]].suffix)
        )
        dialog.selectNameFilter(str(settings.value("export_format", "")))
        dialog.filterSelected.emit(dialog.selectedNameFilter())
        dialog.selectFile(project.path.stem)
        for path in self._ask.answer(dialog):
            name = names[dialog.selectedNameFilter()]
            others = {kind.suffix for kind in EXPORTS.values()} - {EXPORTS[name].suffix}
            settings.setValue("export_format", dialog.selectedNameFilter())
            self.export(path, None if path.suffix.lower() in others else name)

    def export(self, path: Path, format_name: str | None) -> None:
        from locate_core.workflows.exchange import export_labels

        confirmed = path.is_file()  # The file dialog asked before it gave an existing file.

        def written(result: Exported) -> None:
            text = f"Exported {result.summary} to {result.path}"
            self._session.noticed.emit(text)
            if result.notes:
                show_message(
                    self._ask.parent,
                    "\n\n".join([f"{text}.", *(f"{note}." for note in result.notes)]),
                    "Exported",
                    good=True,
                )

        self._session.jobs.run_with_progress(
            "Exporting",
            lambda project, reporter: export_labels(
                project, path, format_name, overwrite=confirmed, feedback=reporter
            ),
            written,
        )

    def ask_export_overlay(self) -> None:
        for path in self._ask.to_save("Export the video with its boxes", "MP4 video", "mp4"):
            self._export_overlay(path)

    def _export_overlay(self, path: Path) -> None:
        session, annotations = self._session, self._session.annotations
        assert session.clip
        refuse_inputs(path, session.project.files())
        scene = [
            Span(annotations.class_of(label).name, label.start_s, label.end_s)
            for label in annotations.labels
            if isinstance(annotations.subjects[label.subject_id], Scene) and not label.is_point
        ]
        tracks = [actor.track for actor in annotations.actors]
        colours = {action.name: action.colour for action in annotations.classes.values()}
        session.jobs.run_in_process(
            "Drawing the video",
            partial(video_tasks.draw_overlay, session.clip, path, tracks, scene, colours),
            lambda _: session.noticed.emit(f"Wrote {path}"),
        )
