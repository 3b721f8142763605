"""Linking the open clip with other recordings of its event, and setting their offsets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QGridLayout, QPushButton, QWidget
from shiboken6 import isValid

from app.dialogs.file_chooser import FileChooser, Mode
from app.jobs.reporter import Reporter
from app.state.recordings import Recordings
from app.state.session import Session
from app.widgets.basic import button, column, having, row, text_label
from locate_core.errors import InputError
from locate_core.project import link_edits
from locate_core.project.project import Project
from locate_core.project.records import Clip, Link

_HINT = (
    "They play beside this clip and share its labels. An offset is where one starts in the clip."
)


class LinksDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, recordings: Recordings, ask: FileChooser
    ) -> None:
        super().__init__(parent)
        assert session.clip
        self._session, self._recordings, self._ask, self._clip = (
            session,
            recordings,
            ask,
            session.clip,
        )
        self.setWindowTitle(f"Recordings linked with {session.clip.key}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(620)
        self._offers: list[Path] = []
        self._listed: object = None
        self.offsets: dict[int, QDoubleSpinBox] = {}
        self.buttons: dict[tuple[str, str], QPushButton] = {}  # by file name and title
        self._rows, self.result_text = QWidget(), text_label(style="warning")
        add, close = (
            self._button("Link a file…", self._ask_file),
            self._button("Close", self.accept),
        )
        bottom = row(add, self.result_text, close)
        self._column = column(self, text_label(_HINT, "hint"), self._rows, bottom, margin=12)
        recordings.changed.connect(self._fill_soon)
        session.clip_changed.connect(self.reject)
        session.failed.connect(self._show_fault)
        session.jobs.run_in_thread(partial(link_edits.offers, clip=self._clip), self._offer, self)
        self._fill()

    def _button(self, title: str, act: Callable[[], object]) -> QPushButton:
        return having(button(title, act), autoDefault=False)

    def _show_fault(self, error: InputError) -> None:
        self.result_text.setText(error.cause)

    def _offer(self, paths: list[Path]) -> None:
        self._offers = paths
        self._fill()

    def _fill_soon(self) -> None:
        QTimer.singleShot(0, self, self._fill)

    def _fill(self) -> None:
        links, faults = self._recordings.links, dict(self._recordings.faults)
        offers = [path for path in self._offers if path not in {link.path for link in links}]
        if (listed := ([link.id for link in links], offers, faults)) != self._listed:
            self._listed = listed
            self._lay_out(links, offers, faults)
        for link in links:
            self.offsets[link.id].blockSignals(True)
            self.offsets[link.id].setValue(link.offset_s)
            self.offsets[link.id].blockSignals(False)

    def _lay_out(self, links: list[Link], offers: list[Path], faults: dict[Path, str]) -> None:
        edit, rows = self._session.edit, QWidget()
        grid = QGridLayout(rows)
        grid.setColumnStretch(0, 1)

        def add_button(
            place: int, across: int, path: Path, title: str, act: Callable[[], object]
        ) -> None:
            self.buttons[path.name, title] = made = self._button(title, act)
            grid.addWidget(made, place, across)

        for place, link in enumerate(links):
            field = having(
                QDoubleSpinBox(), decimals=3, minimum=-86400, maximum=86400, suffix=" s",
                singleStep=1 / self._session.playback.clock.fps, keyboardTracking=False,
            )  # fmt: skip
            field.valueChanged.connect(partial(self._set_offset, link))
            self.offsets[link.id] = field
            fault = f": {faults[link.path]}" if link.path in faults else ""
            grid.addWidget(text_label(f"{link.path.name}{fault}"), place, 0)
            grid.addWidget(field, place, 1)
            add_button(place, 2, link.path, "Find the offset", partial(self._find, link))
            add_button(place, 3, link.path, "Unlink", partial(edit, link_edits.remove, link.id))
        for place, path in enumerate(offers, len(links)):
            grid.addWidget(text_label(f"{path.name} has a matching name", "hint"), place, 0)
            add_button(place, 3, path, "Link", partial(edit, link_edits.add, self._clip.id, path))
        self._column.replaceWidget(self._rows, rows)
        self._rows.hide()
        self._rows.deleteLater()
        self._rows = rows

    def _set_offset(self, link: Link, offset_s: float) -> None:
        self._session.edit(link_edits.set_offset, link.id, offset_s)

    def _ask_file(self) -> None:
        for path in self._ask.paths("Link a video, a sound file or a take", Mode.ExistingFiles):
            self._session.edit(link_edits.add, self._clip.id, path)

    def _find(self, link: Link) -> None:
        session = self._session

        def found(result: tuple[float, str]) -> None:
            session.edit(link_edits.set_offset, link.id, result[0])
            text = f"From the {result[1]}, {link.path.name} starts at {result[0]:.3f} s"
            session.noticed.emit(text)
            if isValid(self):
                self.result_text.setText(text)

        self.result_text.setText("Comparing…")
        session.jobs.run_with_progress(
            "Finding the offset", partial(_find, self._clip, link), found
        )


def _find(clip: Clip, link: Link, _: Project, reporter: Reporter) -> tuple[float, str]:
    from locate_core.workflows.synchronise import find_offset  # SciPy's signals are slow to load.

    return find_offset(clip, link, reporter)


def mention_offers(session: Session) -> None:
    """Say so if a clip that has no links has recordings of a matching name."""

    def tell(paths: list[Path]) -> None:
        if paths and clip and session.shows(clip.id):
            session.noticed.emit(f"{paths[0].name} has a matching name. Ctrl+Shift+K links it")

    if (clip := session.clip) and session.media and not session.project.links(clip.id):
        session.jobs.run_in_thread(partial(link_edits.offers, clip=clip), tell)
