"""pyrender, drawing into a Qt framebuffer from buffers that are updated in place.

This is the only module that touches pyrender's private methods, which is why its version is pinned.
"""

from collections.abc import Callable

import numpy as np
import pyrender
from OpenGL import GL
from pyrender.shader_program import ShaderProgram

from locate_core.arrays import Floats, Ints
from locate_core.files import RESOURCES


def solid() -> None:
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glDisable(GL.GL_BLEND)


def flat() -> None:
    """Painted over what is there, in drawing order."""
    GL.glDisable(GL.GL_DEPTH_TEST)
    GL.glDisable(GL.GL_BLEND)


def darken() -> None:
    """The darkest of overlapping layers wins, so a flattened body casts one even shadow."""
    GL.glDisable(GL.GL_DEPTH_TEST)
    GL.glBlendEquation(GL.GL_MIN)


def in_front() -> None:
    GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
    solid()


class Part(pyrender.Primitive):
    """Triangles with a shader of their own. Each vertex has a position and three more numbers."""

    def __init__(
        self, shader: str, faces: Ints, blend: Callable[[], None], *, closed: bool = False
    ) -> None:
        self.data = np.zeros((int(faces.max()) + 1, 6), np.float32)
        material = pyrender.MetallicRoughnessMaterial(doubleSided=not closed)
        super().__init__(self.data[:, :3], self.data[:, 3:], indices=faces, material=material)
        self.shader, self.blend = shader, blend
        self.mesh = pyrender.Mesh([self])
        self._stale = True

    def update(self, positions: Floats, extra: Floats | float = 0) -> None:
        self.data[:, :3], self.data[:, 3:] = positions, extra
        self._stale = True

    def _add_to_context(self) -> None:
        super()._add_to_context()
        self._stale = True

    def _bind(self) -> None:
        super()._bind()
        if self._stale:
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffers[0])
            GL.glBufferData(GL.GL_ARRAY_BUFFER, self.data.nbytes, self.data, GL.GL_STREAM_DRAW)
            self._stale = False


class Renderer(pyrender.Renderer):
    def __init__(self) -> None:
        super().__init__(1, 1)
        self.dpscale = 1  # pyrender assumes 2 on macOS; Qt gives the real size
        self._programs: dict[str, ShaderProgram] = {}
        self._framebuffer = 0
        self._order: list[pyrender.Node] = []

    def draw(
        self,
        scene: pyrender.Scene,
        order: list[pyrender.Node],
        framebuffer: int,
        size: tuple[int, int],
    ) -> None:
        self._order, self._framebuffer = order, framebuffer
        self.viewport_width, self.viewport_height = size
        self.render(scene, pyrender.RenderFlags.FLAT)  # The shaders bring their own light.

    def delete(self) -> None:
        for program in self._programs.values():
            program.delete()
        self._programs.clear()
        super().delete()

    def __del__(self) -> None:
        """pyrender would free its objects here, in whatever context happened to be current."""

    def _configure_forward_pass_viewport(self, flags: int) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glViewport(0, 0, self.viewport_width, self.viewport_height)
        GL.glDepthMask(GL.GL_TRUE)

    def _sorted_mesh_nodes(self, scene: pyrender.Scene) -> list[pyrender.Node]:
        return self._order

    def _get_primitive_program(
        self, primitive: Part, flags: int, program_flags: int
    ) -> ShaderProgram:
        if primitive.shader not in self._programs:
            shaders = RESOURCES / "shaders"
            program = ShaderProgram(
                str(shaders / "part.vert"), str(shaders / f"{primitive.shader}.frag")
            )
            program._add_to_context()
            self._programs[primitive.shader] = program
        return self._programs[primitive.shader]

    def _bind_and_draw_primitive(
        self, primitive: Part, pose: Floats, program: ShaderProgram, flags: int
    ) -> None:
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        (GL.glDisable if primitive.material.doubleSided else GL.glEnable)(GL.GL_CULL_FACE)
        primitive.blend()
        primitive._bind()
        GL.glDrawElements(GL.GL_TRIANGLES, primitive.indices.size, GL.GL_UNSIGNED_INT, None)
        primitive._unbind()
