"""Asking how to read a file: its frame rate, its up axis and its rig."""

from dataclasses import replace
from typing import get_args

from PySide6.QtWidgets import QInputDialog, QWidget

from app.state.session import Session
from app.widgets.picker import Choice, pick
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.library import Kind
from locate_core.motion.limits import MAX_FPS, MIN_FPS
from locate_core.project import clip_edits
from locate_core.project.records import Clip
from locate_core.text import counted


def has_settable_rate(clip: Clip) -> bool:
    """True of takes and image sequences. A movie's frames carry their own times."""
    return clip.kind == Kind.MOTION or clip.lacks_rate


def ask_frame_rate(parent: QWidget, session: Session, selected: list[Clip]) -> None:
    """Set the rate of the open clip, and of the selected ones that are read at the same rate."""
    clip = session.clip
    assert clip
    read = (other for other in selected if other.stamp and has_settable_rate(other))
    alike = {c.id: c for c in (*read, clip) if (c.fps, c.lacks_rate) == (clip.fps, clip.lacks_rate)}
    fact = (
        f"It is read at {clip.fps:g} frames a second." if clip.fps else "It states no frame rate."
    )
    question = (
        f"{fact} Labels stay on their frames.\nThe true rate of {counted(len(alike), 'clip')}:"
    )
    fps, given = QInputDialog.getDouble(
        parent, "Frame rate", question, clip.fps or 30, MIN_FPS, MAX_FPS, 3
    )
    if given:
        options = {c.id: replace(c.options, fps=fps) for c in alike.values()}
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
