"""The known motion in the formats that have no rig of their own."""

import numpy as np
from scipy.spatial.transform import Rotation

from tests.motion.rigs import known_motion

_KINECT = [
    0,
    6,
    12,
    15,
    16,
    18,
    20,
    20,
    17,
    19,
    21,
    21,
    1,
    4,
    7,
    10,
    2,
    5,
    8,
    11,
    12,
    20,
    20,
    21,
    21,
]


def save(path, **arrays):
    with path.open("wb") as file:
        np.savez(file, **arrays)
    return path


def kinect(joints):
    return joints[:, _KINECT]


def write_pku(path, slots):
    np.savetxt(path, slots.reshape(len(slots), -1), "%.6f")
    return path


def humanml3d_features():
    """Features [T, 263], with zeros for what positions do not need, and the joints they stand for."""
    joints = known_motion()[1] - known_motion()[1][0, 0] * [1, 0, 1]
    angles = 0.2 * np.arange(len(joints)) ** 1.1  # from the world into each frame's own axes
    inwards = Rotation.from_euler("y", angles[:, None]).as_matrix()
    features = np.zeros((len(joints), 263))
    features[:-1, 0] = np.diff(angles) / 2
    features[:-1, 1:3] = (inwards[1:] @ np.diff(joints[:, 0], axis=0)[..., None])[:, [0, 2], 0]
    features[:, 3] = joints[:, 0, 1]
    local = (joints[:, 1:] - joints[:, :1] * [1, 0, 1]) @ inwards.swapaxes(1, 2)
    features[:, 4:67] = local.reshape(len(joints), -1)
    return features, joints
