"""Our own `.npz`: `joints` [frames, 22, 3] and `fps`."""

from pathlib import Path

import numpy as np

from locate_core.arrays import Floats, all_finite, non_finite_rows
from locate_core.body.skeleton import JOINT_COUNT, SMPL_JOINT_COUNT
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.files import replacing
from locate_core.motion.cleanup.conventions import TO_Y_UP, Axis, choose_up, metres_per_unit, sample
from locate_core.motion.cleanup.gaps import Gaps, bridge, gap_doubts, ranges
from locate_core.motion.cleanup.sanity import body_doubts
from locate_core.motion.limits import check_rate, check_size
from locate_core.motion.motion import Motion


def from_positions(
    joints: Floats, fps: float, up: Axis | None, *, fixed_up: bool = False
) -> Motion:
    """`joints` may have gaps, and be in any units and, unless Y is `fixed_up`, any axes."""
    if joints.shape[1:] not in ((JOINT_COUNT, 3), (SMPL_JOINT_COUNT, 3)):
        raise InputError(
            f"joints must have the shape [frames, 22 or 24, 3], not {list(joints.shape)}"
        )
    joints = joints[:, :JOINT_COUNT]
    if not len(joints):
        raise InputError("has no frames")
    check_rate(fps)
    check_size(len(joints))
    gaps = _bridge(joints)
    scale, doubts = metres_per_unit(joints)
    up, up_doubts = choose_up(sample(joints) * scale, "y", up, fixed=fixed_up)
    if (scale, up) != (1, "y"):
        joints = joints @ (scale * TO_Y_UP[up].T)
    return Motion(
        joints,
        fps,
        gaps=gaps,
        doubts=doubts + up_doubts + body_doubts(joints) + gap_doubts(gaps, fps),
    )


def _bridge(joints: Floats) -> Gaps:
    """In place, and joint by joint. Trackers write a lost frame as NaN or as all zeros."""
    if all_finite(joints) and joints[:, J.HEAD, 1].all():
        return ()
    joints[~joints.any((1, 2))] = np.nan
    gaps = ranges(non_finite_rows(joints))
    for joint in range(JOINT_COUNT):
        joints[:, joint] = bridge(joints[:, joint], non_finite_rows(joints[:, joint]))
    return gaps


def write(path: Path, motion: Motion) -> None:
    with replacing(path) as stream:
        np.savez(stream, joints=motion.joints.astype(np.float32), fps=motion.fps)
