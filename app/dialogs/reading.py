"""Asking what a motion file leaves unsaid."""

from dataclasses import replace
from typing import get_args

from PySide6.QtWidgets import QInputDialog, QWidget

from app.dialogs.picker import Choice, pick
from app.session import Session
from locate_core.motion.conventions import Axis
from locate_core.motion.motion import MAX_FPS, MIN_FPS
from locate_core.project import clip_edits
from locate_core.project.records import Clip


def ask_frame_rate(parent: QWidget, session: Session, clips: list[Clip]) -> None:
    question = "This file does not say its frame rate.\nFrames per second:"
    fps, given = QInputDialog.getDouble(
        parent, "Frame rate", question, clips[0].options.fps or 30, MIN_FPS, MAX_FPS, 3
    )
    if given:
        session.edit(
            clip_edits.set_options,
            {c.id: replace(c.options, fps=fps) for c in clips if c.lacks_rate},
        )
        session.propose(session.project.clips())


def ask_up_axis(parent: QWidget, session: Session, clips: list[Clip]) -> None:
    def chosen(up: Axis | None) -> None:
        session.edit(
            clip_edits.set_options, {clip.id: replace(clip.options, up=up) for clip in clips}
        )
        session.propose(session.project.clips())

    choices: list[Choice[Axis | None]] = [Choice("Work it out from the motion", None)]
    choices += [Choice(f"{axis.upper()} is up", axis) for axis in get_args(Axis)]
    pick(parent, "Which way is up in the file?", choices, chosen)
