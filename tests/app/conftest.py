from importlib import import_module

import miniaudio
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app.controllers import speaker
from app.widgets.theme import apply_theme
from tests.app.driver import Studio


@pytest.fixture(scope="session")
def qapp_cls():
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    return QApplication


@pytest.fixture(scope="session")
def themed(qapp):
    # Tests, unlike the window, also train in this process. Triton crashes if it loads after Mesa.
    import_module("torch._dynamo")
    apply_theme(qapp)
    speaker.BACKENDS = [miniaudio.Backend.NULL]  # It keeps time, and makes no sound.


@pytest.fixture
def studio(themed, qtbot, tmp_path, monkeypatch):
    """Opens real windows on a project in `tmp_path`, and closes them afterwards."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    opened = []

    def open_studio(*paths):
        opened.append(Studio(qtbot, tmp_path, paths))
        return opened[-1]

    yield open_studio
    for each in opened:
        each.close()
