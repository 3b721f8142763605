"""Working the real window with keys and mouse, as a user does."""

import os
import time
from operator import attrgetter

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from app.jobs.processes import ProcessRunner
from app.jobs.threads import ThreadRunner
from app.start import open_window
from locate_core.project.project import Project

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", 120_000))


def when_modal(answer):
    """Call it with the next dialog that blocks."""
    if dialog := QApplication.activeModalWidget():
        answer(dialog)
    else:
        QTimer.singleShot(10, lambda: when_modal(answer))


class Studio:
    def __init__(self, qtbot, home, paths):
        self.qtbot, self.closed = qtbot, False
        self.window = open_window(list(paths), home)
        self.window.show()
        self.activate()

    workspace = property(attrgetter("window.workspace"))
    session = property(attrgetter("workspace.session"))
    playback = property(attrgetter("session.playback"))
    annotations = property(attrgetter("session.annotations"))
    selection = property(attrgetter("session.selection"))

    def activate(self, window=None):
        window = window or self.window
        window.activateWindow()
        self.wait(window.isActiveWindow)

    def close(self):
        if not self.closed:
            self.closed = True
            self.window.close()
            self.window.deleteLater()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def loaded(self):
        self.wait(lambda: self.session.media and self.workspace.library.clips.ids)
        return self

    def settled(self):
        """Until every take has its proposals."""
        name = self.session.models.name
        self.loaded().wait(
            lambda: (
                not self.workspace.scheduler.takes.remaining
                and not any(
                    c.needs_proposals(name)
                    for c in self.session.project.clips()
                    if c.kind == "motion"
                )
            )
        )
        self.wait(lambda: self.workspace.updater.hurry() or not self.workspace.updater.busy)
        return self

    def stop_learning(self):
        """So that proposals which a test has made up stay as they are."""
        self.workspace.updater.findChild(ThreadRunner).close()

    def idle(self):
        """Until the threads have delivered all their work. Worker processes may go on."""
        runners = self.workspace.findChildren(ThreadRunner)
        threads = [each for each in runners if not isinstance(each.parent(), ProcessRunner)]
        deadline = time.monotonic() + PATIENCE_MS / 1000
        QApplication.processEvents()
        while any(thread.busy for thread in threads):
            assert time.monotonic() < deadline
            time.sleep(0.001)
            QApplication.processEvents()
        return self

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))

    def open_project(self, path):
        before = self.workspace
        self.drop(path)
        self.wait(lambda: self.workspace is not before)
        return self.idle()

    def _keyboard(self):
        popup = QApplication.activePopupWidget()
        return (popup and popup.focusWidget()) or QApplication.focusWidget() or self.window

    def press(self, *keys):
        for key in keys:
            chord = QKeySequence(key)[0]
            QTest.keyClick(self._keyboard(), chord.key(), chord.keyboardModifiers())

    def type(self, text, then="Return"):
        QTest.keyClicks(self._keyboard(), text)
        self.press(then)

    def name_new_class(self, name):
        self.type(name, "Shift+Return")

    def run(self, title):
        """Through the command palette."""
        self.press("Ctrl+P")
        self.type(title)

    def click(self, widget, place=None, modifiers=PLAIN):
        QApplication.processEvents()  # so that it has been laid out
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, modifiers, place or widget.rect().center())

    def drag(self, widget, start, end, modifiers=PLAIN, keys=()):
        """`keys` are pressed while the button is still down."""
        QTest.mousePress(widget, LEFT, modifiers, start)
        for place in ((start + end) / 2, end):
            QTest.mouseMove(widget, place)
        self.press(*keys)
        QTest.mouseRelease(widget, LEFT, modifiers, end)

    def click_row(self, view, row, modifiers=PLAIN):
        index = view.model().index(row, 0)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center(), modifiers)

    @property
    def lanes(self):
        return self.workspace.timeline.view.viewport()

    def on_span(self, item, time_s):
        layout = self.workspace.timeline.view.lanes.layout
        return self.at(time_s, layout.tops[layout.items.index(item)] + layout.row_height / 2)

    def in_lane(self, number, time_s):
        return self.at(time_s, self.workspace.timeline.view.lanes.layout.lanes[number].bottom - 3)

    def at(self, time_s, y) -> QPoint:
        return self.workspace.timeline.view.position_of(time_s, y)

    def choose_file(self, path, kind=None):
        """Answer the file dialog that is about to open."""

        def answer(dialog):
            assert isinstance(dialog, QFileDialog)
            if kind:
                dialog.selectNameFilter(next(name for name in dialog.nameFilters() if kind in name))
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        when_modal(answer)

    def dialog(self, kind):
        def shown():
            return [found for found in self.window.findChildren(kind) if found.isVisible()]

        self.wait(shown)
        return shown()[-1]

    def message(self, answer=None):
        """The text of the message that shows. It is closed, or given that answer."""
        box = self.dialog(QMessageBox)
        text = box.text()
        if answer:
            self.click(
                next(button for button in box.buttons() if button.text().replace("&", "") == answer)
            )
        else:
            box.reject()
        self.activate()
        return text

    @property
    def notice(self):
        return self.workspace.status.currentMessage()

    def on_disk(self, key=None):
        """A clip's labels, read through a connection of their own."""
        with Project(self.session.project.path) as project:
            clips = project.label_set().clips
        spans = clips[key].spans if (key := key or self.session.clip.key) in clips else []
        return [(span.label, round(span.start_s, 4), round(span.end_s, 4)) for span in spans]
