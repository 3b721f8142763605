"""Exporting moments for other tools, with a preview of exactly what is written."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QTreeWidgetItem,
    QWidget,
)
from shiboken6 import isValid

from app.jobs.threads import ThreadRunner
from app.panels.viewport.pictures import StageView
from app.state.export_presets import ExportPresets
from app.state.media import Take, previewed
from app.state.playback import Playback
from app.state.session import Session
from app.widgets.basic import column, combo, having, row, table, text_label
from app.widgets.fields import PathField
from locate_core.errors import InputError
from locate_core.labels.clock import Clock
from locate_core.motion.export import CLIP_WRITERS, EXPORT_FORMATS, Cut, make_clips
from locate_core.motion.formats import read_motion
from locate_core.project.records import Moment
from locate_core.text import counted
from locate_core.workflows.export_moments import (
    NAME_FIELDS,
    PRESETS,
    ExportSettings,
    Shot,
    cuts_for,
    write_cuts,
)

_Button = QDialogButtonBox.StandardButton
_TRAVELS = {"In the body, as captured": "body", "On a root bone": "root", "None: in place": "none"}
_LOOP = 1  # the table's column
_SETTLE_MS = 150


class ExportClipsDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, moments: Sequence[Moment], query: str = ""
    ) -> None:
        super().__init__(parent)
        self._session, self._moments, self._query = session, moments, query
        self._names: dict[int, str] = {}  # those typed, by row
        self._presets = ExportPresets(session.preferences)
        self._thread, self._read = ThreadRunner(self), lru_cache(4)(read_motion)
        self.setWindowTitle(f"Export {counted(len(moments), 'moment')}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(940, 600)

        self.preset = combo(dict.fromkeys(PRESETS))
        self.format = combo({f"{title} ({end})": end for end, title in EXPORT_FORMATS.items()})
        self.travel = combo(_TRAVELS)
        self.fps = having(
            QDoubleSpinBox(), maximum=1000, decimals=3, specialValueText="The take's own"
        )
        self.origin = QCheckBox("Start at the origin, facing forward")
        self.mirror = QCheckBox("Mirror left and right")
        self.events = QCheckBox("Write foot contacts and labels as events")
        self.one_file = QCheckBox("All clips in one file")
        self.pattern = QLineEdit()
        self.pattern.setToolTip(" ".join(f"{{{field}}}" for field in NAME_FIELDS))
        self.folder = PathField(guarded=False)
        self.folder.setText(session.preferences.text("moment_folder", str(Path.home() / "Moments")))
        self.clips, self.loop_all = (
            table("Clip (double-click to rename)", "Loop"),
            QCheckBox("Loop all"),
        )
        self.view, self.summary = StageView(), text_label(style="hint")
        self.buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        self._playback, self._settle = (
            Playback(self),
            QTimer(self, singleShot=True, interval=_SETTLE_MS),
        )
        for _ in moments:
            item = QTreeWidgetItem(self.clips)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setCheckState(_LOOP, Qt.CheckState.Unchecked)
        self.clips.setEditTriggers(self.clips.EditTrigger.NoEditTriggers)
        self.clips.itemDoubleClicked.connect(lambda item, _: self.clips.editItem(item, 0))
        self.clips.setCurrentIndex(self.clips.model().index(0, 0))
        self.preset.setCurrentText(self._presets.current)
        self._lay_out()
        self._connect()
        self._show_preset()

    def _lay_out(self) -> None:
        path = self._session.character.path
        character = path.name if path else "None chosen: see View > Choose the character"
        fields, preview = having(QWidget(), fixedWidth=420), QWidget()
        form = QFormLayout(fields)
        form.setContentsMargins(0, 0, 6, 0)
        for title, field in (
            ("Preset", self.preset),
            ("Character", text_label(character, "hint", wrap=False)),
            ("Format", self.format),
            ("Frames a second", self.fps),
            ("Travel", self.travel),
            *(("", box) for box in (self.origin, self.mirror, self.events, self.one_file)),
            ("Names", self.pattern),
            ("Folder", self.folder),
        ):
            form.addRow(title, field)
        form.addRow(self.clips)
        form.addRow(row(None, self.loop_all))
        column(preview, self.view, row(self.summary, margin=6), self.buttons).setStretch(0, 1)
        layout = QHBoxLayout(self)
        layout.addWidget(fields)
        layout.addWidget(preview, 1)
        for box in (self.preset, self.format, self.travel):
            box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def _connect(self) -> None:
        for signal in (
            self.format.currentIndexChanged,
            self.travel.currentIndexChanged,
            self.fps.valueChanged,
            self.pattern.textChanged,
            self.clips.currentItemChanged,
            self.clips.itemChanged,
            *(box.toggled for box in (self.origin, self.mirror, self.events, self.one_file)),
        ):
            signal.connect(lambda *_: self._settle.start())
        self._settle.timeout.connect(self._refresh)
        self.preset.currentIndexChanged.connect(self._show_preset)
        self.clips.itemChanged.connect(self._renamed)
        self.loop_all.toggled.connect(self._loop_all)
        self._playback.moved.connect(lambda: self.view.stage.set_frame(self._playback.frame))
        self.buttons.accepted.connect(self._export)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._stop)

    def settings(self) -> ExportSettings:
        return ExportSettings(
            self.format.currentData(),
            self.fps.value(),
            self.travel.currentData(),
            self.origin.isChecked(),
            self.mirror.isChecked(),
            self.events.isChecked(),
            self.one_file.isChecked(),
            self.pattern.text(),
        )

    def _show_preset(self) -> None:
        settings = self._presets.settings(self.preset.currentText())
        self.format.setCurrentIndex(max(self.format.findData(settings.suffix), 0))
        self.travel.setCurrentIndex(max(self.travel.findData(settings.travel), 0))
        self.fps.setValue(settings.fps)
        self.origin.setChecked(settings.origin)
        self.mirror.setChecked(settings.mirror)
        self.events.setChecked(settings.events)
        self.one_file.setChecked(settings.one_file)
        self.pattern.setText(settings.pattern)
        self._settle.start()

    def _items(self) -> list[QTreeWidgetItem]:
        root = self.clips.invisibleRootItem()
        return [item for row in range(root.childCount()) if (item := root.child(row))]

    def _renamed(self, item: QTreeWidgetItem, column: int) -> None:
        if column != _LOOP:
            self._names[self.clips.indexOfTopLevelItem(item)] = item.text(column).strip()

    def _loop_all(self, loop: bool) -> None:
        for item in self._items():
            item.setCheckState(_LOOP, Qt.CheckState.Checked if loop else Qt.CheckState.Unchecked)

    def _cuts(self) -> list[Cut]:
        """None, with the reason on show, if the settings will not do."""
        shots = [
            Shot(
                moment, item.checkState(_LOOP) == Qt.CheckState.Checked, self._names.get(number, "")
            )
            for number, (moment, item) in enumerate(zip(self._moments, self._items(), strict=True))
        ]
        try:
            return cuts_for(self._session.project, shots, self.settings(), self._query)
        except InputError as error:
            self._show_error(error)
            return []

    def _refresh(self) -> None:
        settings = self.settings()
        self.one_file.setEnabled(settings.suffix in CLIP_WRITERS)
        self._thread.discard()
        if cuts := self._cuts():
            self.clips.blockSignals(True)
            for item, cut in zip(self._items(), cuts, strict=True):
                item.setText(0, cut.name)
            self.clips.blockSignals(False)
            shown = cuts[self.clips.currentIndex().row()]
            # In one file, the first clip may decide whose skeleton the others are on.
            sharing = [replace(cuts[0], options=replace(cuts[0].options, loop=False))]
            previewing = [*sharing, shown] if settings.in_one_file(cuts) else [shown]
            self._thread.run(
                partial(self._made, previewing, settings.suffix), self._play, self._show_error
            )

    def _made(self, cuts: list[Cut], suffix: str) -> tuple[Take, str]:
        clip = make_clips(cuts, [self._read(cut.source, cut.read) for cut in cuts], suffix)[-1]
        played = clip.played
        summary = f"{counted(played.frames, 'frame')} at {played.fps:g} fps"
        if clip.is_cycle:
            summary += f": a cycle of {played.frames / played.fps:.2f} s, from {clip.start_s:.2f} s"
        return previewed(played), summary

    def _play(self, made: tuple[Take, str]) -> None:
        take, summary = made
        self.summary.setText(summary)
        self._playback.reset(Clock(take.motion.frames, take.motion.fps))
        self.view.stage.set_take(take)
        self._playback.play_loop((0, take.motion.duration_s))

    def _show_error(self, error: InputError) -> None:
        self._playback.set_playing(False)
        self.view.stage.set_take(None)
        self.summary.setText(f"{error.path.name} {error.cause}" if error.path else error.cause)

    def _stop(self) -> None:
        self._settle.stop()
        self._playback.set_playing(False)
        self._thread.close()

    def _export(self) -> None:
        session, folder, settings = self._session, self.folder.path, self.settings()
        if not folder or not (cuts := self._cuts()):
            return
        self._presets.remember(self.preset.currentText(), settings)
        session.preferences.setValue("moment_folder", str(folder))

        def done(result: tuple[list[Path], list[InputError]]) -> None:
            written, faults = result
            if written:
                count = len(written) if faults else len(cuts)
                session.noticed.emit(f"Exported {counted(count, 'moment')} to {folder}")
            if written and isValid(self):  # Otherwise it stays open, with its ticks and names.
                self.accept()
            if faults:
                others = f" ({len(faults) - 1} more failed too)" if len(faults) > 1 else ""
                session.alerted.emit(InputError(faults[0].cause + others, faults[0].path))

        self.summary.setText("Exporting…")
        session.jobs.run_in_process("Exporting", partial(write_cuts, cuts, folder, settings), done)
