"""Exporting moments for other tools."""

import re
from collections.abc import Sequence, Set
from functools import partial
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QWidget,
)

from app.jobs.motion_tasks import export_moments
from app.state.media import clip_as_read_for
from app.state.session import Session
from app.widgets.basic import combo, having
from app.widgets.fields import PathField
from locate_core.errors import InputError
from locate_core.project.records import Moment
from locate_core.text import counted

_Button = QDialogButtonBox.StandardButton


class ExportClipsDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, moments: Sequence[Moment]) -> None:
        from locate_core.motion.export import EXPORT_FORMATS  # a slow import

        super().__init__(parent)
        self._session, self._moments, settings = session, moments, session.preferences
        self.setWindowTitle(f"Export {counted(len(moments), 'moment')}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self.format = combo(
            {f"{title} ({suffix})": suffix for suffix, title in EXPORT_FORMATS.items()}
        )
        self.format.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.format.setCurrentIndex(max(0, self.format.findData(settings.value("moment_format"))))
        self.fps = having(
            QDoubleSpinBox(), maximum=1000, decimals=3, specialValueText="The take's own"
        )
        self.mirror = QCheckBox("Mirror left and right")
        self.in_place = QCheckBox("In place: no travel")
        self.folder = PathField(guarded=False)
        self.folder.setText(str(settings.value("moment_folder", Path.home() / "Moments")))
        buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        buttons.accepted.connect(self._export)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for title, field in (
            ("Format", self.format),
            ("Frames a second", self.fps),
            ("", self.mirror),
            ("", self.in_place),
            ("Folder", self.folder),
        ):
            form.addRow(title, field)
        form.addRow(buttons)

    def _export(self) -> None:
        from locate_core.motion.export import ExportOptions

        session, folder, suffix = self._session, self.folder.path, self.format.currentData()
        if not folder:
            return
        session.preferences.setValue("moment_format", suffix)
        session.preferences.setValue("moment_folder", str(folder))
        changes = self.fps.value() or None, self.mirror.isChecked(), self.in_place.isChecked()
        cuts, taken = [], set[Path]()
        for moment in self._moments:
            if clip := clip_as_read_for(session.project, moment):
                stem = f"{clip.key[-120:]}_{moment.start_s:.2f}-{moment.end_s:.2f}"
                taken.add(path := _free_path(folder, re.sub(r"[^\w.-]+", "_", stem), suffix, taken))
                cuts.append((clip, ExportOptions(moment.start_s, moment.end_s, *changes), path))

        def done(faults: list[InputError]) -> None:
            session.noticed.emit(
                f"Exported {counted(len(cuts) - len(faults), 'moment')} to {folder}"
            )
            for fault in faults[:1]:
                session.failed.emit(fault)

        session.jobs.run_in_process("Exporting", partial(export_moments, cuts), done)
        self.accept()


def _free_path(folder: Path, stem: str, suffix: str, taken: Set[Path]) -> Path:
    stems = chain([stem], (f"{stem}_{number}" for number in count(2)))
    paths = (folder / f"{each}{suffix}" for each in stems)
    return next(path for path in paths if path not in taken and not path.exists())
