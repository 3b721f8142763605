"""How well an exported animation matches its source, from joint positions [T, 22, 3] alone."""

import numpy as np

from locate_core.body.skeleton import FEET, LIMBS


def limb_degrees(joints, other):
    """The mean angle between two takes' thighs, shins, upper arms and forearms."""
    ours, theirs = (each[:, LIMBS[1]] - each[:, LIMBS[0]] for each in (joints, other))
    across = np.linalg.norm(np.cross(ours, theirs), axis=2)
    return np.degrees(np.arctan2(across, (ours * theirs).sum(2))).mean()


def slide_m(joints, side, frames):
    """How far a foot moves along the floor: in each frame, its stiller of ankle and toes."""
    foot = joints[frames][:, [FEET[side], FEET[2 + side]]][..., [0, 2]]
    return np.linalg.norm(np.diff(foot, axis=0), axis=2).min(1).sum()


def extra_slides_m(source, result, contacts):
    """For each of the source's contacts, how much further the result's foot slides."""
    return [
        slide_m(result, side, slice(*contact)) - slide_m(source, side, slice(*contact))
        for side, foot in enumerate(contacts)
        for contact in foot
    ]


def seam_ratios(cycle):
    """The step in pose and in velocity across the seam, over the largest inside the cycle.

    The last frame is the first of the next round, so it is left out and the first takes its place.
    """
    stride = (cycle[-1, 0] - cycle[0, 0]) * [1, 0, 1]
    played = np.concatenate([cycle[:-1], cycle[:2] + stride])
    steps, changes = (np.linalg.norm(np.diff(played, n, 0), axis=2).mean(1) for n in (1, 2))
    return steps[-2] / steps[:-2].max(), changes[-2:].max() / changes[:-2].max()
