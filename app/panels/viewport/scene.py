"""The 3D scene: floor, trail, shadow, body and skeleton."""

import numpy as np
import pyrender
import trimesh
from PySide6.QtGui import QColor

from app.panels.viewport.camera import FIELD_OF_VIEW, NEAR_M
from app.panels.viewport.renderer import Part, darken, flat, in_front, solid
from app.panels.viewport.stage import JOINT_COLOURS, Stage
from app.widgets.theme import DEEP
from locate_core.arrays import Floats, Ints
from locate_core.body.body import Body, Pose
from locate_core.body.skeleton import PARENTS
from locate_core.geometry import rotate, swing, unit

_FLOOR_RADIUS_M = 5.0
_DIMMED = 0.25
_SHADOW_CELL_M = 0.035
_SUN = np.array([0.25, 1, 0.2])  # towards it; nearly overhead, so the shadow stays at the feet
_BEAD = trimesh.creation.icosphere(1)


def _rgb(colour: str) -> list[float]:
    return [channel / 255 for channel in QColor(colour).rgb().to_bytes(4)[1:]]


class Scene:
    def __init__(self) -> None:
        self.graph = pyrender.Scene(bg_color=[*_rgb(DEEP), 1.0])
        self._camera = self.graph.add(pyrender.PerspectiveCamera(FIELD_OF_VIEW, NEAR_M, 200))
        self._nodes: dict[str, pyrender.Node] = {}
        self._meshes: dict[
            int, tuple[Ints, Ints]
        ] = {}  # each person's faces, and shadow's vertices
        self._posed: object = None

        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        self._disc = 1.04 * _FLOOR_RADIUS_M * np.c_[np.sin(angles), 0 * angles, np.cos(angles)]
        self._put("floor", Part("floor", np.array([(0, i, i + 1) for i in range(1, 11)]), flat))
        self._put("trail", Part("tint", np.arange(2 * 160 - 2)[:, None] + np.arange(3), flat))
        beads = np.arange(2 * len(PARENTS))[:, None, None] * len(_BEAD.vertices) + _BEAD.faces
        self._put("skeleton", Part("tint", beads.reshape(-1, 3), in_front, closed=True))

    def arrange(self, stage: Stage) -> list[pyrender.Node]:
        """Bring the scene up to date, and list what to draw, in order."""
        self.graph.set_pose(self._camera, stage.camera.pose())
        if not stage.take:
            return []
        motion, shown = stage.take.motion, stage.shown
        centre = stage.camera.subject * [1, 0, 1] + [0, motion.floor_m, 0]
        self._part("floor").update(centre + self._disc, self._disc / _FLOOR_RADIUS_M)
        if self._posed != (stage.take, stage.person, stage.frame, shown):
            self._posed = (stage.take, stage.person, stage.frame, dict(shown))
            self._pose(stage)
        people = range(len(stage.take.performers))
        names = [
            "floor",
            "trail",
            *(f"{part} {n}" for part in ("shadow", "body") for n in people),
            "skeleton",
        ]
        return [self._nodes[name] for name in names if shown.get(name.split()[0], True)]

    def _pose(self, stage: Stage) -> None:
        assert stage.take
        motion = stage.performer.motion
        poses = [self._pose_body(stage, person) for person in range(len(stage.take.performers))]
        if stage.shown["trail"]:
            self._part("trail").update(*_ribbon(stage.trail()))
        if stage.shown["skeleton"]:
            # A licensed body has joints of its own. Others show the take's, as the model sees them.
            joints = (
                poses[stage.person].joints[: len(PARENTS)]
                if motion.smpl
                else motion.joints[stage.frame]
            )
            self._part("skeleton").update(*_beads(joints))

    def _pose_body(self, stage: Stage, person: int) -> Pose:
        assert stage.take
        figure, floor_m = stage.take.performers[person].figure, stage.take.motion.floor_m
        if person not in self._meshes or self._meshes[person][0] is not figure.body.faces:
            self._add_body(person, figure.body)
        pose = figure.pose(stage.frame)
        brightness = 1 if person == stage.person else _DIMMED  # the shader reads it as their length
        self._part(f"body {person}").update(pose.vertices, pose.normals * brightness)
        casters = pose.vertices[self._meshes[person][1]]
        heights = casters[:, 1:2] - floor_m
        self._part(f"shadow {person}").update(casters - heights * _SUN, heights)
        return pose

    def _add_body(self, person: int, body: Body) -> None:
        """A shadow needs few triangles, so vertices that share a small cell are merged."""
        cells = (body.vertices / _SHADOW_CELL_M).round().astype(int)
        _, casters, merged = np.unique(cells @ [2**40, 2**20, 1], True, True)
        faces = merged[body.faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(1)]
        self._meshes[person] = (body.faces, casters[: faces.max() + 1])
        self._put(f"shadow {person}", Part("shadow", faces, darken, closed=True))
        self._put(f"body {person}", Part("body", body.faces, solid, closed=True))

    def _put(self, name: str, part: Part) -> None:
        if name in self._nodes:
            self.graph.remove_node(self._nodes[name])
        self._nodes[name] = self.graph.add(part.mesh)

    def _part(self, name: str) -> Part:
        return self._nodes[name].mesh.primitives[0]


def _ribbon(path: Floats) -> tuple[Floats, Floats]:
    """Positions and colours of a strip that thins and fades towards its start."""
    age = np.linspace(0, 1, len(path))[:, None]
    across = unit(np.cross(np.gradient(path, axis=0), [0, 1, 0])) * 0.012 * age
    colours = np.array(_rgb("#3a4150")) * (1 - age) + np.array(_rgb("#5d9be0")) * age
    return np.stack([path - across, path + across], 1).reshape(-1, 3), colours.repeat(2, axis=0)


def _beads(joints: Floats) -> tuple[Floats, Floats]:
    """Positions and colours of a ball at each joint and a spindle along each bone."""
    bones = joints - joints[np.maximum(PARENTS, 0)]
    along = _BEAD.vertices[:, 1:2] / 2 * bones[:, None]
    around = rotate(
        swing(np.array([0, 1.0, 0]), bones)[:, None], _BEAD.vertices * [0.013, 0, 0.013]
    )
    positions = np.concatenate(
        [joints[:, None] + 0.02 * _BEAD.vertices, (joints - bones / 2)[:, None] + along + around]
    )
    colours = np.array([_rgb(colour) for colour in JOINT_COLOURS * 2])[:, None] * (
        0.85 + 0.15 * _BEAD.vertices[:, 1:2]
    )
    return positions.reshape(-1, 3), colours.reshape(-1, 3)
