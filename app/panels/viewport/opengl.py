"""Finding out whether this machine can draw the body."""

import os
import sys

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

_NEEDED = (3, 3)


def surface_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(*_NEEDED)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    return wanted


def prepare() -> str | None:
    """Why OpenGL cannot be used, or None if it can. Call it before PyOpenGL is imported."""
    platform = QGuiApplication.platformName()
    if platform in ("offscreen", "minimal", "vnc", "linuxfb"):
        return f"Qt's {platform} platform has no OpenGL"
    context, surface = QOpenGLContext(), QOffscreenSurface()
    context.setFormat(surface_format())
    surface.setFormat(surface_format())
    surface.create()
    if not context.create() or not context.makeCurrent(surface):
        return "the graphics driver offers no OpenGL 3.3"
    context.doneCurrent()
    version = context.format().majorVersion(), context.format().minorVersion()
    if context.isOpenGLES() or version < _NEEDED:
        name = "OpenGL ES" if context.isOpenGLES() else "OpenGL"
        return f"the graphics driver offers only {name} {version[0]}.{version[1]}"
    if sys.platform == "linux":  # PyOpenGL must ask for the context in the way that Qt made it.
        os.environ["PYOPENGL_PLATFORM"] = "glx" if platform == "xcb" else "egl"
    return None
