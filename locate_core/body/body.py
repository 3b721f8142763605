"""A mesh on a skeleton, skinned as SMPL defines it."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.skeleton import MANNEQUIN
from locate_core.geometry import forward_kinematics, offsets_of, rotate, unit


@dataclass(frozen=True, eq=False)
class Pose:
    vertices: Floats  # [V, 3]
    normals: Floats  # [V, 3], of about unit length
    joints: Floats  # [J, 3]


@dataclass(frozen=True, eq=False)
class Body:
    """At rest no joint is turned. SMPL's bodies are in a T-pose, facing +Z."""

    vertices: Floats  # [V, 3]
    faces: Ints  # [F, 3]
    joints: Floats  # [J, 3]
    parents: Ints
    weights: Floats  # [V, J]
    correctives: Floats | None = None  # [V * 3, (J - 1) * 9]: SMPL's pose blend shapes

    @cached_property
    def normals(self) -> Floats:
        a, b, c = 1000 * self.vertices[self.faces.T].astype(float)  # in mm: some faces are tiny
        areas = np.cross(b - a, c - a).repeat(3, axis=0)
        sums = [np.bincount(self.faces.ravel(), axis, len(self.vertices)) for axis in areas.T]
        return unit(np.array(sums).T + np.array([0, 0, 1e-8])).astype(np.float32)

    def offsets(self, pelvis: Floats) -> Floats:
        """[T, J, 3]: the bones as they are at rest, with the first joint at `pelvis` [T, 3]."""
        offsets = np.tile(offsets_of(self.joints, self.parents), (len(pelvis), 1, 1))
        offsets[:, 0] = pelvis
        return offsets

    @cached_property
    def influences(self) -> tuple[Ints, Floats]:
        """Each vertex's four strongest joints and their weights, [V, 4], as engines take them."""
        joints = np.argsort(-self.weights, axis=1)[:, :4]
        weights = np.take_along_axis(self.weights, joints, axis=1).astype(float)
        return joints * (weights > 0), weights / weights.sum(1, keepdims=True)

    def scaled(self, factor: float) -> "Body":
        return replace(self, vertices=self.vertices * factor, joints=self.joints * factor)

    def simplified(self, faces: Ints) -> "Body":
        """With only `faces`, which join some of its vertices."""
        kept, renumbered = np.unique(faces, return_inverse=True)
        faces = renumbered.reshape(-1, 3)
        return Body(self.vertices[kept], faces, self.joints, self.parents, self.weights[kept])

    def skin(self, rotations: Floats, offsets: Floats) -> Pose:
        """`rotations` [J, 3, 3] and `offsets` [J, 3] are each relative to the joint's parent."""
        turns, joints = forward_kinematics(rotations, offsets, self.parents)
        rest = self.vertices
        if self.correctives is not None:
            bends = (rotations[1:] - np.eye(3, dtype=np.float32)).ravel()
            rest = rest + (self.correctives @ bends).reshape(-1, 3)
        moves = np.concatenate([turns, (joints - rotate(turns, self.joints))[..., None]], axis=2)
        blended = (moves.reshape(-1, 12).T @ self.weights.T).reshape(3, 4, -1)
        vertices, normals = (
            np.einsum("ijv,jv->iv", blended[:, :3], v.T.copy()) for v in (rest, self.normals)
        )
        return Pose((vertices + blended[:, 3]).T, normals.T, joints)


@cache
def mannequin() -> Body:
    """The built-in body, which needs no licence. SMPL's betas do not apply to it."""
    with np.load(MANNEQUIN) as baked:
        return Body(**{key: baked[key] for key in baked if key != "coarse_faces"})


@cache
def coarse_faces() -> Ints:
    """A few thousand faces on the mannequin's own vertices, for small pictures."""
    with np.load(MANNEQUIN) as baked:
        return baked["coarse_faces"]
