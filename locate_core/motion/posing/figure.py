"""A body that acts out a take."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.body import Body, Pose, mannequin
from locate_core.body.poses import SmplPoses
from locate_core.body.skeleton import HIPS, JOINT_COUNT
from locate_core.geometry import rotate, rotation_matrices
from locate_core.motion.cleanup.conventions import leg_length
from locate_core.motion.motion import Motion
from locate_core.motion.posing.turns import bone_turns

LocalPoses: TypeAlias = tuple[Floats, Floats]  # [T, J, 3, 3] and [T, J, 3], as `Body.skin` takes

_BLOCK_FRAMES = 128


@dataclass(frozen=True, eq=False)
class Figure:
    """Only the frames near the one on screen are posed, so a long take costs no more than a short."""

    body: Body
    frames: int
    animate: Callable[[Ints], LocalPoses]
    _block: dict[int, LocalPoses] = field(default_factory=dict)

    def pose(self, frame: int) -> Pose:
        first = frame - frame % _BLOCK_FRAMES
        if first not in self._block:
            self._block.clear()
            stop = min(first + _BLOCK_FRAMES, self.frames)
            self._block[first] = self.animate(np.arange(first, stop))
        rotations, offsets = self._block[first]
        return self.body.skin(rotations[frame - first], offsets[frame - first])


def body_for(motion: Motion) -> Body:
    """The mannequin, at the size of the take's legs."""
    if motion.smpl:
        return mannequin()
    return mannequin().scaled(leg_length(motion.joints) / leg_length(mannequin().joints[None]))


def figure_for(motion: Motion, licensed: Body | None = None) -> Figure:
    """On the mannequin, or on the `licensed` body shaped for this take's SMPL poses."""
    if motion.smpl:
        body = licensed or mannequin()
        return Figure(body, motion.frames, partial(_from_poses, motion.smpl, body))
    body = body_for(motion)
    return Figure(body, motion.frames, partial(_from_turns, motion, body))


def _from_turns(motion: Motion, body: Body, frames: Ints) -> LocalPoses:
    turns = bone_turns(motion, frames)
    above_hips = rotate(turns[:, 0], body.joints[0] - body.joints[HIPS].mean(0))
    turns[:, 1:] = turns[:, body.parents[1:]].swapaxes(2, 3) @ turns[:, 1:]
    return turns, body.offsets(motion.joints[frames][:, HIPS].mean(1) + above_hips)


def _from_poses(smpl: SmplPoses, body: Body, frames: Ints) -> LocalPoses:
    trunk, fingers = np.split(smpl.rotvecs[frames], [JOINT_COUNT], axis=1)
    parts = {
        24: [trunk, np.zeros_like(trunk[:, :2])],
        52: [trunk, fingers],
        55: [trunk, smpl.face[frames], fingers],
    }[len(body.joints)]
    rotations = rotation_matrices(np.concatenate(parts, axis=1))
    rotations[:, 0] = smpl.upright @ rotations[:, 0]
    return rotations, body.offsets((smpl.trans[frames] + body.joints[0]) @ smpl.upright.T)
