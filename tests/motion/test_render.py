import numpy as np

from locate_core.body.raster import rasterise
from locate_core.body.skeleton import rest_joints
from locate_core.motion.formats import read_motion
from locate_core.motion.motion import Motion
from locate_core.motion.posing.render import render_frames


def test_triangles_tile_without_cracks_and_the_nearest_wins():
    corners = np.array([[-3, -3, 12, 12], [-2, 9, 9, -2]], np.float32)
    far = np.r_[corners, [[5] * 4], corners[:1]]
    near = [[2, 2, 6.2], [1, 5.2, 1], [1] * 3, [-9] * 3]
    faces = np.array([[0, 1, 2], [0, 2, 3], [4, 5, 6]])
    pixels, values = rasterise(np.c_[far, near].astype(np.float32), faces, 8, 6)
    y, x = np.mgrid[:6, :8] + 0.5
    assert np.array_equal(pixels, range(48))
    assert np.allclose(values.reshape(6, 8), np.where((x > 2) & (y > 1) & (x + y < 7.2), -9, x))
    assert not len(rasterise(far.astype(np.float32), faces[:2, ::-1], 8, 6)[0])


def test_the_camera_keeps_the_whole_body_in_view(sample):
    motion = read_motion(sample)
    for picture in render_frames(motion, range(0, motion.frames, 45)):
        rows, columns = np.nonzero(picture[..., 0] > 100)
        assert picture.shape == (120, 160, 3) and picture.dtype == np.uint8
        assert (
            0 < rows.min() < rows.max() < 119
            and np.ptp(rows) > 45
            and abs(columns.mean() - 80) < 15
        )


def test_from_the_front_the_left_arm_is_on_the_right():
    joints = rest_joints().copy()
    joints[[19, 21]] = joints[17] + [[0, -0.28, 0], [0, -0.53, 0.01]]
    for height in (120, 400):  # the simplified mesh, and the full one
        (picture,) = render_frames(Motion(joints[None], 30), [0], (height, height), yaw_deg=0)
        columns = np.nonzero(picture[..., 0] > 100)[1] / height
        assert columns.max() > 0.8 and columns.min() > 0.3
