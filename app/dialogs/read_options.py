"""FileChooser what a motion file leaves unsaid."""

from dataclasses import replace
from typing import get_args

from PySide6.QtWidgets import QInputDialog, QWidget

from app.state.session import Session
from app.widgets.picker import Choice, pick
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.limits import MAX_FPS, MIN_FPS
from locate_core.project import clip_edits
from locate_core.project.records import Clip


def ask_frame_rate(parent: QWidget, session: Session, clips: list[Clip]) -> None:
    question = "This file does not say its frame rate.\nFrames per second:"
    usual = clips[0].options.fps or 30
    fps, given = QInputDialog.getDouble(parent, "Frame rate", question, usual, MIN_FPS, MAX_FPS, 3)
    if given:
        options = {clip.id: replace(clip.options, fps=fps) for clip in clips if clip.lacks_rate}
        session.edit(clip_edits.set_options, options)


def ask_up_axis(parent: QWidget, session: Session, clips: list[Clip]) -> None:
    def chosen(up: Axis | None) -> None:
        session.edit(clip_edits.set_options, {c.id: replace(c.options, up=up) for c in clips})

    choices: list[Choice[Axis | None]] = [Choice("Work it out from the motion", None)]
    choices += [Choice(f"{axis.upper()} is up", axis) for axis in get_args(Axis)]
    pick(parent, "Which way is up in the file?", choices, chosen)


def ask_mapping(parent: QWidget, session: Session) -> None:
    from app.dialogs.mapping import MappingDialog  # a slow import

    assert session.clip
    dialog = MappingDialog(parent, session.clip.path, session.clip.options)
    dialog.accepted.connect(
        lambda: dialog.mapping and session.edit(clip_edits.save_mapping, dialog.mapping)
    )
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def add_other_person(session: Session) -> None:
    """The next of the file's people gets a clip, and so labels, of their own."""
    clip = session.clip
    assert clip
    if edit := session.edit(
        clip_edits.add_person, clip.id, (clip.options.person + 1) % clip.people
    ):
        session.open_clip(session.project.clip(edit.ids("clips")[0]))
