"""Two-bone inverse kinematics for the legs."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import LEGS
from locate_core.geometry import length, rotate, swing, unit
from locate_core.motion.animation.animation import Animation

_STRAIGHTEST = 0.998  # of a leg's length; any nearer, and the knee snaps
_MOST_SINKING = 0.08  # of a leg's length


def plant_feet(animation: Animation, targets: Floats, feet: Floats | None = None) -> None:
    """Bend the legs to put the ankles at `targets` [T, 2, 3]. The hips sink if they must.

    The feet get the deltas `feet` [T, 2, 3, 3], or keep those that they have.
    """
    skeleton, hub = animation.character.skeleton, animation.character.hub
    legs = np.array([[skeleton.nodes[joint] for joint in leg[:3]] for leg in LEGS]).T  # [3, 2]
    deltas, places = animation.pose([*legs.ravel(), hub])
    thigh_deltas, shin_deltas, foot_deltas = np.split(deltas[:, :-1], 3, axis=1)
    hips, knees, ankles = np.split(places[:, :-1], 3, axis=1)
    thighs, shins = knees - hips, ankles - knees
    upper, lower = length(thighs), length(shins)
    reach = np.maximum(length(ankles - hips), _STRAIGHTEST * (upper + lower))

    sinking = np.outer(_sinking_m(targets - hips, reach), [0, 1, 0])
    animation.place(hub, positions=places[:, -1] - sinking)
    wanted = targets - hips + sinking[:, None]
    span = np.clip(length(wanted), np.abs(upper - lower) + 1e-6, reach)
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    out = np.sqrt(np.maximum(upper**2 - along**2, 0))

    # The knee keeps its side of the line from hip to ankle. A straight leg has none: it goes forward.
    line, forward = unit(ankles - hips), (thigh_deltas @ skeleton.rest_frames[legs[0]])[..., 2]
    side = _square_to(line, thighs)
    side += _square_to(line, forward) * (np.abs(out - length(side)) + 1e-6)[..., None]
    side = rotate(swing(line, wanted), unit(side))
    new_thighs = along[..., None] * unit(wanted) + out[..., None] * side
    new_shins = span[..., None] * unit(wanted) - new_thighs
    turned = (
        swing(thighs, new_thighs) @ thigh_deltas,
        swing(shins, new_shins) @ shin_deltas,
        foot_deltas if feet is None else feet,
    )
    for nodes, both in zip(legs.tolist(), turned, strict=True):
        for node, one in zip(nodes, both.swapaxes(0, 1), strict=True):
            animation.place(node, one)


def _sinking_m(wanted: Floats, reach: Floats) -> Floats:
    """[T]: how far the hips must drop for the legs that point down to span `wanted` [T, 2, 3]."""
    height = np.sqrt(np.maximum(reach**2 - wanted[..., 0] ** 2 - wanted[..., 2] ** 2, 0))
    standing = np.clip((-unit(wanted)[..., 1] - 0.6) / 0.15, 0, 1)
    return (np.clip(-wanted[..., 1] - height, 0, _MOST_SINKING * reach) * standing).max(1)


def _square_to(line: Floats, vectors: Floats) -> Floats:
    return vectors - line * (vectors * line).sum(-1, keepdims=True)
