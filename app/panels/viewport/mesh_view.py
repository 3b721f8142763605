"""The body, drawn with OpenGL."""

from OpenGL import GL
from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from app.panels.viewport.opengl import surface_format
from app.panels.viewport.renderer import Renderer
from app.panels.viewport.scene import Scene
from app.panels.viewport.stage import Stage

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class MeshView(QOpenGLWidget):
    """Software GL cannot afford antialiasing in motion, so there it comes once the picture rests."""

    failed = Signal(str)

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.setFormat(surface_format())
        self.software = False
        self._stage, self._scene = stage, Scene()
        self._renderer: Renderer | None = None
        self._smooth: QOpenGLFramebufferObject | None = None
        self._rest = QTimer(self, singleShot=True, interval=120)
        self._rest.timeout.connect(self.update)
        stage.changed.connect(self._stir)

    def initializeGL(self) -> None:
        self._renderer = Renderer()
        self.context().aboutToBeDestroyed.connect(self.release)

    def release(self) -> None:
        if self._renderer:
            self.makeCurrent()
            self._renderer.delete()
            self._renderer = self._smooth = None
            self.doneCurrent()

    def paintGL(self) -> None:
        try:
            self._draw()
        except Exception as error:  # Drivers fail in many ways, and none should stop the labelling.
            self._renderer = None
            self.failed.emit(f"drawing failed ({str(error).strip().splitlines()[0][:120]})")

    def _stir(self) -> None:
        if self.software:
            self._rest.start()
        self.update()

    def _draw(self) -> None:
        if not self._renderer:
            return
        self.software = any(
            word in GL.glGetString(GL.GL_RENDERER).decode().lower() for word in _SOFTWARE
        )
        size = self.size() * self.devicePixelRatio()
        screen = self.defaultFramebufferObject()
        rough = self.software and (self._stage.moving or self._rest.isActive())
        target = screen if rough else self._multisampled(size)
        self._renderer.draw(
            self._scene.graph,
            self._scene.arrange(self._stage),
            target,
            (size.width(), size.height()),
        )
        if not rough:
            whole = (0, 0, size.width(), size.height())
            GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, screen)
            GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, screen)

    def _multisampled(self, size: QSize) -> int:
        if not self._smooth or self._smooth.size() != size:
            layout = QOpenGLFramebufferObjectFormat()
            layout.setSamples(4)
            layout.setAttachment(QOpenGLFramebufferObject.Attachment.Depth)
            self._smooth = QOpenGLFramebufferObject(size, layout)
        return self._smooth.handle()
