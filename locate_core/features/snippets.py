"""The input of the LocATe paper (section 4.1): a fixed number of short runs of poses."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import JOINT_COUNT
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import frame_from

SNIPPETS, SNIPPET_FRAMES = 100, 8
SNIPPET_SIZE = SNIPPET_FRAMES * JOINT_COUNT * 3


def snippets(joints: Floats) -> Floats:
    """[SNIPPETS, SNIPPET_SIZE], whatever the take's length."""
    across = joints[:, J.LEFT_HIP] - joints[:, J.RIGHT_HIP]
    spine = joints[:, J.NECK] - joints[:, J.PELVIS]
    poses = (joints - joints[:, :1]) @ frame_from(across, spine)
    first = np.linspace(0, max(0, len(joints) - SNIPPET_FRAMES), SNIPPETS).round().astype(int)
    frames = np.minimum(first[:, None] + np.arange(SNIPPET_FRAMES), len(joints) - 1)
    return poses[frames].reshape(SNIPPETS, SNIPPET_SIZE)
