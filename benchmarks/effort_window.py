"""The simulated annotator of `benchmarks.effort`, at the real window's keys and mouse."""

from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from app.widgets.theme import apply_theme
from benchmarks.effort import DIGITS
from tests.app.driver import PLAIN, Studio


class WindowDesk:
    def __init__(self, studio):
        self._studio, self.project = studio, studio.session.project

    def open(self, clip_id):
        self._studio.wait(lambda: self._studio.session.shows(clip_id))

    def shown(self):
        return self._studio.idle().annotations.proposals

    def reject(self, proposals):
        studio = self._studio
        for number, proposal in enumerate(proposals):
            place = studio.on_span(proposal, (proposal.start_s + proposal.end_s) / 2)
            studio.click(
                studio.lanes, place, Qt.KeyboardModifier.ControlModifier if number else PLAIN
            )
        assert studio.selection.spans == proposals
        studio.press("Del")

    def accept_all(self):
        self._studio.press("Shift+Return")

    def drag(self, item, edge, time_s):
        studio = self._studio.idle()
        from_s = (item.start_s, item.end_s)[edge]
        studio.drag(studio.lanes, studio.on_span(item, from_s), studio.on_span(item, time_s))
        return studio.selection.spans[-1]

    def press(self, position, name, time_s):
        studio = self._studio.idle()
        studio.click(studio.lanes, studio.in_lane(0, time_s))
        if position < DIGITS:
            studio.press(str(position + 1))
        else:
            studio.press("R")
            studio.type(name[:3])
        [label] = studio.selection.spans
        assert studio.annotations.class_of(label).name == name
        return label

    def press_again(self, position, label):
        self._studio.press(str(position + 1))
        return self._studio.selection.spans[-1]

    def finish(self):
        self._studio.press("Ctrl+Return")


@contextmanager
def window_desk(path):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    qt_api.set_qt_api("pyside6")
    application = QApplication([])
    apply_theme(application)
    studio = Studio(QtBot(None), path.parent, [path])
    try:
        yield WindowDesk(studio.settled())
    finally:
        studio.close()
