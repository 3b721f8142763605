"""Moving the playhead to a typed time."""

from PySide6.QtWidgets import QInputDialog, QWidget

from app.state.playback import Playback


def ask_time(parent: QWidget, playback: Playback) -> None:
    from locate_core.labels.formats import numerals  # The label formats are slow to load.

    question = "Seconds, mm:ss.ms, a timecode, or a frame as f120:"
    text, given = QInputDialog.getText(parent, "Go to", question)
    if not (given and (text := text.strip().lower())):
        return
    if unit := numerals.timecode_unit(text):
        timecode, dropping = numerals.parse_timecode(text), unit != "timecode"
        playback.seek(numerals.timecode_frame(timecode, playback.clock.fps, drop_frame=dropping))
    elif "f" in text:
        playback.seek(int(numerals.parse_time(text.strip("frame "), "frames", False)))
    else:
        playback.seek_time(numerals.parse_time(text, "s", False))
