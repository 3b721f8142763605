"""Tagging clips, and watching folders for new ones."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer

from app.dialogs.file_chooser import FileChooser, Mode
from app.jobs.threads import ThreadRunner
from app.state.session import Session
from app.widgets.picker import Choice, pick
from app.widgets.theme import icon
from locate_core.errors import InputError
from locate_core.project import library_edits
from locate_core.project.library_edits import FAVOURITE
from locate_core.project.project import Project
from locate_core.text import counted
from locate_core.workflows.watch import Changes, sync_watched

_POLL_MS = 5000  # Polling works on network drives too, where nothing announces a change.


class LibraryEditor(QObject):
    def __init__(self, session: Session, ask: FileChooser) -> None:
        super().__init__(session)
        self._session, self._ask, self._thread = session, ask, ThreadRunner(self)
        poll = QTimer(self, interval=_POLL_MS)
        poll.timeout.connect(self.sync)
        poll.start()

    def toggle_tag(self, clip_ids: Sequence[int], name: str = FAVOURITE) -> None:
        if edit := self._session.edit(library_edits.toggle_tag, clip_ids, name):
            verb = "Gave" if edit.rows("tags") else "Took"
            where = "to" if edit.rows("tags") else "off"
            clips = counted(len(edit.changes), "clip")
            self._session.noticed.emit(f"{verb} the tag “{name}” {where} {clips}")

    def ask_tag(self, clip_ids: Sequence[int]) -> None:
        tags = library_edits.tags(self._session.project)
        uses = Counter(name for names in tags.values() for name in names)
        choices = [
            Choice(name, name, aside="take off")
            if all(name in tags.get(clip_id, ()) for clip_id in clip_ids)
            else Choice(name, name, aside=str(count))
            for name, count in uses.most_common()
        ]
        pick(
            self._ask.parent,
            f"Tag {counted(len(set(clip_ids)), 'clip')}: pick a tag, or type one",
            choices,
            lambda name: self.toggle_tag(clip_ids, name),
            lambda name: Choice(name, name, icon("plus"), "new"),
        )

    def ask_watch(self) -> None:
        for folder in self._ask.paths("Watch a folder", Mode.Directory):
            if self._session.edit(library_edits.watch, folder):
                self._session.noticed.emit(f"Watching {folder}")
                self.sync()

    def ask_unwatch(self) -> None:
        if not (folders := library_edits.watched_folders(self._session.project)):
            raise InputError("No folder is being watched")
        pick(
            self._ask.parent,
            "Stop watching a folder. Its clips stay",
            [Choice(str(folder), folder_id) for folder_id, folder in folders.items()],
            lambda folder_id: self._session.edit(library_edits.unwatch, folder_id),
        )

    def sync(self) -> None:
        self._session.guarded(self._start_sync)()

    def _start_sync(self) -> None:
        session, path = self._session, self._session.project.path

        def work() -> Changes:
            with Project(path) as project:
                return sync_watched(project)

        if not self._thread.busy and library_edits.watched_folders(session.project):
            self._thread.run(work, self._show, lambda error: session.noticed.emit(str(error)))

    def _show(self, changes: Changes) -> None:
        session = self._session
        if not any(changes):
            return
        session.refresh()
        if not session.clip:
            session.start([])
        elif session.media and session.clip.needs_reading():
            session.open_clip(session.clip)
        parts = [f"{count:,} {what}" for what, count in changes._asdict().items() if count]
        session.noticed.emit(f"In the watched folders: {', '.join(parts)}")
