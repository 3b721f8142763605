"""Choosing how a stage is drawn, and a small viewer for dialogs."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from app.panels.viewport import opengl
from app.panels.viewport.sketch_view import SketchView
from app.panels.viewport.stage import Stage
from app.widgets.basic import column


def draw_stage(stage: Stage, use: Callable[[QWidget, str], object], owner: QObject) -> None:
    """Call `use` with the body's view or, if OpenGL fails now or later, a skeleton's and the reason."""

    def sketch(reason: str) -> None:
        use(SketchView(stage), reason)

    if reason := opengl.prepare():
        sketch(reason)
        return
    try:
        from app.panels.viewport.mesh_view import MeshView  # This import loads the GL library.
    except (ImportError, AttributeError, OSError) as error:
        sketch(f"the OpenGL library did not load ({error})")
        return
    view = MeshView(stage)
    view.failed.connect(lambda reason: QTimer.singleShot(0, owner, lambda: sketch(reason)))
    use(view, "")


class StageView(QWidget):
    """A stage of its own, with the viewer's mouse controls."""

    def __init__(self) -> None:
        super().__init__()
        self.stage, self._layout = Stage(self), column(self)
        self.stage.playing = True
        self.picture = QWidget()
        self.setMinimumSize(240, 240)
        draw_stage(self.stage, self._use, self)

    def _use(self, picture: QWidget, _reason: str) -> None:
        self.picture.deleteLater()
        self.picture = picture
        picture.installEventFilter(self.stage)
        self._layout.addWidget(picture)
