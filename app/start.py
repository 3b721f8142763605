"""Opening the window."""

import gc
import os
import signal
import sys
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import Qt
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from app.crashes import report_crashes
from app.dialogs.recovery import open_project
from app.panels.viewport.opengl import surface_format
from app.state.preferences import Preferences
from app.widgets.theme import apply_theme
from app.window import Window
from locate_core.errors import InputError
from locate_core.files import SAMPLE
from locate_core.project.project import SUFFIX

_DISPLAYS = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}


def run_window(paths: list[Path]) -> int | str:
    """Run until the window closes. Returns the exit status, or why it did not open."""
    if sys.platform == "linux" and not _DISPLAYS & os.environ.keys():
        return "There is no display for the window. 'locate-studio --help' lists what runs without one."
    QSurfaceFormat.setDefaultFormat(surface_format())  # macOS needs it first, for a core profile.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["locate-studio"])
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Every edit is on disk, so Ctrl+C may just quit.
    apply_theme(application)
    home = user_data_path("locate-studio", appauthor=False, ensure_exists=True)
    try:
        window = open_window(paths, home)
    except InputError as error:
        return str(error)
    report_crashes(window, home)
    window.show()
    return application.exec()


def open_window(paths: list[Path], home: Path) -> Window:
    """`home` holds the window's settings, and the project that is used when none is named."""
    # Each call into Qt lets go of Python's lock, and by default waits 5 ms to win it back.
    sys.setswitchinterval(0.0005)
    # Workers and trainers get half the cores. On all of them, playback slows them sixfold.
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 2) // 2)))
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # as for the commands
    projects = [path for path in paths if path.suffix.lower() == SUFFIX]
    media = [path for path in paths if path not in projects]
    if len(projects) > 1:
        raise InputError("a window shows one project at a time", projects[1])
    if missing := [path for path in media if not path.exists()]:
        raise InputError("no such file or folder", missing[0])
    project = open_project(None, projects[0] if projects else home / f"My takes{SUFFIX}")
    first_start = not paths and not project.revision()
    window = Window(project, Preferences(home / "window.ini"))
    gc.freeze()  # A collection that went through the libraries' objects would stall it for 150 ms.
    session = window.workspace.session
    if first_start:
        session.add_paths([SAMPLE], lambda: session.playback.set_playing(True))
    else:
        session.start(media)
    return window
