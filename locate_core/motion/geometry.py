"""Vector and rotation arithmetic over whole takes at once."""

import numpy as np

from locate_core.arrays import Floats, Ints


def length(vectors: Floats) -> Floats:
    """[..., 3] to [...]. Several times faster than `np.linalg.norm` on short rows."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def frame_from(primary: Floats, secondary: Floats) -> Floats:
    """[..., 3, 3] whose columns are `primary`, `secondary` made square to it, and their cross."""
    first = unit(primary)
    third = unit(np.cross(first, secondary))
    return np.stack([first, np.cross(third, first), third], axis=-1)


def rotation_matrices(rotvecs: Floats) -> Floats:
    """Axis-angle [..., 3] to [..., 3, 3], by Rodrigues' formula.

    SciPy does this too, but importing it would add a third to the time to the first frame.
    """
    angle = length(rotvecs)[..., None, None]
    x, y, z = np.moveaxis(unit(rotvecs), -1, 0)
    zero = np.zeros_like(x)
    cross = np.stack([zero, -z, y, z, zero, -x, -y, x, zero], -1).reshape(*x.shape, 3, 3)
    identity = np.eye(3, dtype=rotvecs.dtype)
    return identity + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def swing(source: Floats, target: Floats) -> Floats:
    """The shortest rotations [..., 3, 3] that turn directions `source` into `target`."""
    source, target = unit(source), unit(target)
    axis = np.cross(source, target)
    angle = np.arctan2(length(axis), (source * target).sum(-1))
    any_normal = np.cross(source, [0.6, 0.0, 0.8])  # opposite directions leave the axis open
    axis = np.where(length(axis)[..., None] < 1e-6, any_normal, axis)
    return rotation_matrices(unit(axis) * angle[..., None])


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def forward_kinematics(local: Floats, offsets: Floats, parents: Ints) -> tuple[Floats, Floats]:
    """World rotations [..., J, 3, 3] and positions [..., J, 3]. Parents come before children.

    `offsets` [..., J, 3] run from each joint's parent to it; the root's is its position.
    """
    rotations = local.copy()
    positions = np.broadcast_to(offsets, local.shape[:-1]).astype(local.dtype)
    for joint, parent in enumerate(parents):
        if parent >= 0:
            above = rotations[..., parent, :, :]
            step = rotate(above, positions[..., joint, :])
            positions[..., joint, :] = positions[..., parent, :] + step
            rotations[..., joint, :, :] = above @ local[..., joint, :, :]
    return rotations, positions


def offsets_of(positions: Floats, parents: Ints) -> Floats:
    """The inverse of `forward_kinematics` at rest: [..., J, 3] from each parent to its child."""
    return positions - positions[..., parents, :] * (parents >= 0)[:, None]
