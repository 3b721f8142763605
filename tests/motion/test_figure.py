from itertools import islice

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from benchmarks.data import cmu_takes
from locate_core.body.body import mannequin
from locate_core.motion.formats import read_motion
from locate_core.motion.motion import Motion
from locate_core.motion.posing.figure import figure_for
from tests.motion.rigs import LIMBS, known_motion


def misses_m(motion, step=1):
    figure, frames = figure_for(motion), range(0, motion.frames, step)
    posed = np.array([figure.pose(frame).joints[:22] for frame in frames])
    return np.linalg.norm(posed - motion.joints[frames], axis=2)


def test_the_mannequin_is_one_closed_skin_with_a_plain_front():
    body = mannequin()
    assert trimesh.Trimesh(body.vertices, body.faces, process=False).is_volume
    assert np.allclose(body.weights.sum(1), 1, atol=1e-6) and (body.weights > 0).sum(1).max() == 4
    assert np.allclose(np.linalg.norm(body.normals, axis=1), 1)
    x, y, z = body.vertices.T
    front = (np.abs(x) < 0.11) & (np.abs(y - 0.02) < 0.2) & (z > 0.07)
    near = KDTree(body.vertices[front]).query_pairs(0.008, output_type="ndarray")
    assert (body.normals[front][near].prod(1).sum(1) > np.cos(np.radians(20))).all()


def test_poses_put_the_mesh_exactly_on_the_joints(sample):
    assert misses_m(read_motion(sample), 100).max() < 1e-4


@pytest.mark.parametrize("size", [0.6, 1, 1.2])
def test_joints_alone_pose_the_mesh_near_them(size):
    motion = Motion(known_motion()[1].astype(np.float32) * size, 30)
    misses = misses_m(motion) / size
    assert misses.mean() < 0.02 and misses.max() < 0.07
    skin = KDTree(figure_for(motion).pose(9).vertices)
    assert skin.query(motion.joints[9])[0].max() < 0.12 * size


def test_real_takes_on_another_skeleton(data):
    misses = np.concatenate([misses_m(take, 60) for _, take in islice(cmu_takes("validation"), 10)])
    assert misses[:, LIMBS].mean() < 0.06
