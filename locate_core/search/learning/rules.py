"""Concepts that can be measured on the motion itself, and so need nobody's labels.

Lengths are metres on the features' standard body, whose hips stand 0.9 m high.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from locate_core.body.skeleton import MIRRORED, rest_joints
from locate_core.features.body import STEP_SIZE, steps

# How `features.steps` lays out an instant: bones, tips, heights, gaps, hinges, velocities, speeds,
# the wrists' own velocities, spin. Points run: hips, head, knees, ankles, wrists; left first.
_COLUMNS = [42, 21, 8, 6, 6, 24, 8, 6, 1]


def measured(features: Tensor) -> dict[str, Tensor]:
    """How far each concept holds, from 0 to 1, at each step of `features` [B, T, F]."""
    present = features[..., -1:]

    def smooth(values: Tensor, size: int) -> Tensor:
        both = torch.cat([values * present, present], -1).mT
        both = functional.avg_pool1d(both, size, 1, size // 2).mT
        return both[..., :-1] / both[..., -1:].clamp(min=1e-3)

    instant = features[..., :-1].unflatten(-1, (2, -1)).mean(2)
    bones, _, heights, gaps, _, velocities, speeds, wrists, spin = instant.split(_COLUMNS, -1)
    velocities, speeds, wrists, spin = (v.sinh() / 2 for v in (velocities, speeds, wrists, spin))
    across, _, ahead = smooth(velocities[..., :3], 7).unbind(-1)
    rise, spin = smooth(velocities[..., 1:2], 5)[..., 0], smooth(spin, 7)[..., 0]
    speeds, travel = smooth(speeds, 7), torch.hypot(across, ahead)
    effort, feet = speeds.mean(-1), speeds[..., 4:6].amax(-1)
    left_arm, right_arm = smooth(wrists.unflatten(-1, (2, 3)).norm(dim=-1), 5).unbind(-1)
    hips, head, upright = heights[..., 0], heights[..., 1], bones[..., 1]
    hands, ankles = heights[..., 6:], heights[..., 4:6]
    lifted = smooth(ankles[..., :1] - ankles[..., 1:], 5)[..., 0]
    later, earlier = travel.roll(-4, 1), travel.roll(4, 1)
    steady = (present.roll(-4, 1) * present.roll(4, 1))[..., 0]

    def over(values: Tensor, limit: float, softness: float | None = None) -> Tensor:
        return ((values - limit) / (softness or abs(limit) / 5)).sigmoid()

    def under(values: Tensor, limit: float, softness: float | None = None) -> Tensor:
        return 1 - over(values, limit, softness)

    placed, tall = under(travel, 0.3), over(hips, 0.78, 0.03) * over(upright, 0.9, 0.02)
    sideways = over(across.abs(), 0.25) * over(across.abs() - ahead.abs(), 0, 0.08)
    arms, together = torch.maximum(left_arm, right_arm), under(gaps[..., 0], 0.2)
    return {
        "forward": over(ahead, 0.35),
        "backward": over(-ahead, 0.25),
        "sideways": sideways,
        "straight": over(ahead, 0.4) * under(smooth(spin[..., None], 15)[..., 0].abs(), 0.2),
        "turn": over(spin.abs(), 0.9),
        "turn left": over(spin, 0.6),
        "turn right": over(-spin, 0.6),
        "spin": over(spin.abs(), 3.5),
        "left": torch.maximum(over(spin, 0.6), sideways * (across > 0)),
        "right": torch.maximum(over(-spin, 0.6), sideways * (across < 0)),
        "up": over(rise, 0.18),
        "down": over(-rise, 0.18),
        "high": torch.maximum(over(hips, 1.1, 0.07), over(ankles.amax(-1), 0.7)),
        "low": under(hips, 0.55, 0.06),
        "in place": placed,
        "fast": over(effort, 1.4, 0.35),
        "slow": under(effort, 0.75, 0.2) * over(effort, 0.12),
        "start": over(later - earlier, 0.5) * under(earlier, 0.4) * steady,
        "stop": over(earlier - later, 0.5) * under(later, 0.4) * steady,
        "still": under(effort, 0.1),
        "stand": tall * under(feet, 0.15) * under(effort, 0.2),
        "stand up": over(rise, 0.15) * under(hips.roll(5, 1), 0.58, 0.03) * under(feet, 0.6),
        "bend": under(upright, 0.7, 0.06) * over(hips, 0.55, 0.04) * over(upright, -0.5),
        "lie": under(head, 0.4) * under(hips, 0.3),
        "kneel": under(heights[..., 2:4].amin(-1), 0.13) * over(hips, 0.3) * over(upright, 0.6),
        "upside down": over(ankles.amax(-1) - head, 0.3),
        "one leg": over(lifted.abs(), 0.18) * under(speeds[..., 4:6].amin(-1), 0.2),
        "t pose": over(gaps[..., 0], 1.25, 0.04) * under(effort, 0.25) * tall,
        "arms up": over(hands.amax(-1) - head, 0.05, 0.04) * over(upright, 0.6),
        "hands together": together,
        "touch face": under(gaps[..., 2:4].amin(-1), 0.23, 0.02),
        "arm movement": over(arms, 0.9) * placed,
        "hand movement": over(arms, 0.3) * under(arms, 1.2) * under(feet, 0.2),
        "leg movement": over(feet, 0.7) * placed,
        "left arm": over(left_arm - right_arm, 0.3),
        "right arm": over(right_arm - left_arm, 0.3),
        "left leg": over(lifted, 0.15),
        "right leg": over(-lifted, 0.15),
    }


def mirrored(features: Tensor) -> Tensor:
    """The features of the same motion, seen in a mirror."""
    columns, signs = _mirror()
    return features[..., columns] * signs


@cache
def _mirror() -> tuple[Tensor, Tensor]:
    """A mirror swaps columns and negates some. Any shapeless motion shows which."""
    noise = np.random.default_rng(0).standard_normal((256, *rest_joints().shape), np.float32)
    joints = rest_joints() + 0.2 * noise
    plain, seen = (
        torch.from_numpy(steps(take)).T
        for take in (joints, joints[:, MIRRORED] * np.array([-1, 1, 1], "f4"))
    )
    nearest = torch.cdist(seen, torch.cat([plain, -plain])).argmin(1)
    return nearest % STEP_SIZE, 1 - 2.0 * (nearest >= STEP_SIZE)
