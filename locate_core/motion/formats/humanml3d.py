"""HumanML3D's `.npy`: joint positions [T, 22, 3], or the features [T, 263] made from them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from locate_core.archive import as_numbers, read_array, read_header
from locate_core.arrays import Floats, non_finite_rows
from locate_core.body.skeleton import JOINT_COUNT, SMPL_JOINT_COUNT
from locate_core.errors import InputError
from locate_core.geometry import rotate, rotation_matrices
from locate_core.motion.cleanup.gaps import bridge
from locate_core.motion.cleanup.sanity import STRETCHED
from locate_core.motion.formats.joints import from_positions
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.limits import check_size
from locate_core.motion.motion import Motion

FPS = 20.0
ASSUMED_RATE = (
    f"it states no frame rate, so HumanML3D's {FPS:g} fps is assumed; "
    "--source-fps, or Frame rate in the window, gives another"
)
_FEATURES = 263


def may_be_motion(path: Path) -> bool:
    """The data set keeps `Mean.npy` and `Std.npy` beside its takes."""
    with path.open("rb") as stream:
        try:
            return _take_shape(read_header(stream, "it")[0]) is not None
        except InputError:
            return True


def read(path: Path, options: ReadOptions) -> list[Motion]:
    with path.open("rb") as stream:
        values = as_numbers(read_array(stream, "the array"), "the array")
    shape = _take_shape(values.shape)
    if shape is None:
        raise InputError(
            f"holds an array of {list(values.shape)}; HumanML3D has [frames, 22, 3] or [frames, 263]"
        )
    check_size(shape[0])
    joints = values.reshape(shape) if len(shape) == 3 else _positions(values.reshape(shape))
    given_fps = options.fps or options.fallback_fps
    motion = from_positions(joints, given_fps or FPS, options.up, fixed_up=True)
    if len(shape) == 2 and STRETCHED in motion.doubts:
        raise InputError(
            "its features make no body; if normalised, multiply by Std.npy and add Mean.npy"
        )
    return [motion if given_fps else replace(motion, doubts=(*motion.doubts, ASSUMED_RATE))]


def _take_shape(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """Generators often save a batch of one."""
    for each in (shape, shape[1:] if shape[:1] == (1,) else ()):
        if each[1:] in ((JOINT_COUNT, 3), (SMPL_JOINT_COUNT, 3), (_FEATURES,)) and each[0]:
            return each
    return None


def _positions(features: Floats) -> Floats:
    """A row starts with the root's turn and step to the next frame, its height, and the other
    joints as seen from the floor below it. The turn is half the angle, as in a quaternion.
    """
    lost = non_finite_rows(features[:, :67])
    features = bridge(features[:, :67], lost)
    heading = -2 * np.r_[0, features[:-1, 0]].cumsum()
    turns = rotation_matrices(heading[:, None] * [0, 1, 0])
    steps, local = np.zeros((len(features), 3)), np.zeros((len(features), JOINT_COUNT, 3))
    steps[1:, [0, 2]] = features[:-1, 1:3]
    local[:, 0, 1], local[:, 1:] = features[:, 3], features[:, 4:].reshape(len(features), -1, 3)
    joints = rotate(turns[:, None], local) + rotate(turns, steps).cumsum(0)[:, None]
    joints[lost] = np.nan
    return joints.astype(np.float32)
