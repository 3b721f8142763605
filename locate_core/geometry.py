"""Vector and rotation arithmetic over whole takes at once."""

import numpy as np

from locate_core.arrays import Floats, Ints

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def length(vectors: Floats) -> Floats:
    """[..., 3] to [...]. Several times faster than `np.linalg.norm` on short rows."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def cross(a: Floats, b: Floats) -> Floats:
    """As `np.cross`, at a fraction of its cost a call."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def frame_from(primary: Floats, secondary: Floats) -> Floats:
    """[..., 3, 3] whose columns are `primary`, `secondary` made square to it, and their cross."""
    first = unit(primary)
    third = unit(cross(first, secondary))
    return np.stack([first, cross(third, first), third], axis=-1)


def orthonormal(matrices: Floats) -> Floats:
    """The rotations in matrices [..., 3, 3] that have been scaled or blended."""
    return frame_from(matrices[..., 0], matrices[..., 1])


def inverse(turns: Floats) -> Floats:
    """Of rotations [..., 3, 3] whose columns may be scaled."""
    rows = turns.swapaxes(-1, -2)
    return rows / np.maximum(np.einsum("...i,...i->...", rows, rows), 1e-20)[..., None]


def split_scale(turns: Floats) -> tuple[Floats, Floats]:
    """The rotations [..., 3, 3] in `turns`, and the scales [..., 3] of their columns."""
    rotations = orthonormal(turns + np.eye(3, dtype=turns.dtype) * 1e-8)  # a scale may be 0
    return rotations, np.einsum("...ij,...ij->...j", rotations, turns)


def yaw_matrices(angles: Floats) -> Floats:
    """[..., 3, 3]: turns about Y, by radians."""
    return rotation_matrices(np.multiply.outer(angles, np.array([0, 1.0, 0])))


def rotation_matrices(rotvecs: Floats) -> Floats:
    """Axis-angle [..., 3] to [..., 3, 3].

    SciPy does this too, but importing it would add a third to the time to the first frame.
    """
    axes = np.moveaxis(rotvecs, -1, 0).copy()
    angle = np.sqrt((axes * axes).sum(0)) + 1e-12
    x, y, z = axes * (np.sin(angle / 2) / angle)
    return _matrices(x, y, z, np.cos(angle / 2))


def quaternions(rotations: Floats) -> Floats:
    """[..., 3, 3] to unit [..., 4], as x, y, z, w with w >= 0."""
    trace = np.einsum("...ii", rotations)
    products = np.empty((*trace.shape, 4, 4), rotations.dtype)  # four times q's outer product
    products[..., :3, :3] = rotations + rotations.swapaxes(-1, -2)
    products[..., range(3), range(3)] += (1 - trace)[..., None]
    skew = rotations[..., [2, 0, 1], [1, 2, 0]] - rotations[..., [1, 2, 0], [2, 0, 1]]
    products[..., 3, :3] = products[..., :3, 3] = skew
    products[..., 3, 3] = 1 + trace
    surest = np.einsum("...ii->...i", products).argmax(-1)[..., None, None]
    found = unit(np.take_along_axis(products, surest, -2)[..., 0, :])
    return np.where(found[..., 3:] < 0, -found, found)


def quaternion_matrices(xyzw: Floats) -> Floats:
    return _matrices(*np.moveaxis(unit(xyzw), -1, 0))


def _matrices(x: Floats, y: Floats, z: Floats, w: Floats) -> Floats:
    rows = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    return np.moveaxis(2 * np.array(rows), (0, 1), (-2, -1))


def rotation_vectors(rotations: Floats) -> Floats:
    """The inverse of `rotation_matrices`."""
    xyzw = quaternions(rotations)
    return unit(xyzw[..., :3]) * 2 * np.arctan2(length(xyzw[..., :3]), xyzw[..., 3])[..., None]


def same_sign(xyzw: Floats) -> Floats:
    """Quaternions [T, ..., 4], each flipped to lie near the last, so blends take the short way."""
    flips = np.cumsum((xyzw[1:] * xyzw[:-1]).sum(-1, keepdims=True) < 0, axis=0) % 2
    return np.concatenate([xyzw[:1], np.where(flips, -xyzw[1:], xyzw[1:])])


def swing(source: Floats, target: Floats) -> Floats:
    """The shortest rotations [..., 3, 3] that turn directions `source` into `target`."""
    source, target = unit(source), unit(target)
    axis = cross(source, target)
    angle = np.arctan2(length(axis), (source * target).sum(-1))
    any_normal = cross(source, np.array([0.6, 0, 0.8]))  # opposite directions leave the axis open
    axis = np.where(length(axis)[..., None] < 1e-6, any_normal, axis)
    return rotation_matrices(unit(axis) * angle[..., None])


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def forward_kinematics(local: Floats, offsets: Floats, parents: Ints) -> tuple[Floats, Floats]:
    """World rotations [..., J, 3, 3] and positions [..., J, 3]. Parents come before children.

    `offsets` [..., J, 3] run from each joint's parent to it; the root's is its position.
    """
    # With the frames innermost, NumPy's loops are long and it runs several times faster.
    rotations = np.moveaxis(local, (-3, -2, -1), (0, 1, 2)).copy()
    positions = np.moveaxis(np.broadcast_to(offsets, local.shape[:-1]), (-2, -1), (0, 1))
    positions = positions.astype(local.dtype, order="C")
    for joint, parent in enumerate(parents.tolist()):
        if parent >= 0:
            above = rotations[parent]
            positions[joint] = positions[parent] + np.einsum(
                "ij...,j...->i...", above, positions[joint]
            )
            rotations[joint] = np.einsum("ij...,jk...->ik...", above, rotations[joint])
    return np.moveaxis(rotations, (0, 1, 2), (-3, -2, -1)), np.moveaxis(positions, (0, 1), (-2, -1))


def offsets_of(positions: Floats, parents: Ints) -> Floats:
    """The inverse of `forward_kinematics` at rest: [..., J, 3] from each parent to its child."""
    return positions - positions[..., parents, :] * (parents >= 0)[:, None]


def local_pose(turns: Floats, positions: Floats, parents: Ints) -> tuple[Floats, Floats]:
    """The inverse of `forward_kinematics`: [T, J, 3, 3] and [T, J, 3], relative to each parent."""
    back = inverse(turns[:, parents])
    back[:, parents < 0] = np.eye(3)
    return back @ turns, rotate(back, offsets_of(positions, parents))
