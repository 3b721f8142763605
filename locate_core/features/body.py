"""One person's pose and travel, whatever their rig: a row of numbers for each time step."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import FEET, HIPS, SHOULDERS
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import length, unit
from locate_core.motion.resample import interpolate

FPS = 30.0  # takes are brought to this rate first
FRAMES_PER_STEP = 4
STEP_S = FRAMES_PER_STEP / FPS


def _mix(*rows: dict[J, float]) -> Floats:
    return np.array([[row.get(joint, 0) for joint in J] for row in rows], np.float32)


_HIPS, _CHEST = dict.fromkeys(HIPS, 0.5), dict.fromkeys(SHOULDERS, 0.5)

# Rigs disagree on where the pelvis, spine, collars and neck sit, so none of those is used.
BONES = _mix(
    _CHEST | dict.fromkeys(HIPS, -0.5),
    {J.HEAD: 1} | dict.fromkeys(SHOULDERS, -0.5),
    {J.LEFT_HIP: 1, J.RIGHT_HIP: -1},
    {J.LEFT_SHOULDER: 1, J.RIGHT_SHOULDER: -1},
    *({J(child): 1.0, J(parent): -1.0} for child, parent in [(4, 1), (5, 2), (7, 4), (8, 5)]),
    *({J(child): 1.0, J(parent): -1.0} for child, parent in [(10, 7), (11, 8)]),
    *(
        {J(child): 1.0, J(parent): -1.0}
        for child, parent in [(18, 16), (19, 17), (20, 18), (21, 19)]
    ),
)
_ROOT = _mix(_HIPS)[0]
_TORSO, _HEAD, _HIP_LINE, _SHOULDER_LINE = range(4)
_THIGHS, _SHINS, _ARMS, _FOREARMS = [4, 5], [6, 7], [10, 11], [12, 13]
LOOSE_BONES = [_HEAD, 8, 9]  # the head and feet, whose directions differ most between rigs
_STATURE_M = 1.32  # torso, thigh and shin of the standard body below


def _standard_body() -> Floats:
    """[7, bones]: head, knees, ankles and wrists of one standard body, from bone directions."""
    tips = np.zeros((7, len(BONES)), np.float32)
    tips[0, [_TORSO, _HEAD]] = 0.5, 0.2
    for side, sign in enumerate((1, -1)):
        tips[[1 + side, 3 + side], _HIP_LINE] = 0.09 * sign
        tips[[1 + side, 3 + side], _THIGHS[side]] = 0.41
        tips[3 + side, _SHINS[side]] = 0.41
        arm = [_TORSO, _SHOULDER_LINE, _ARMS[side], _FOREARMS[side]]
        tips[5 + side, arm] = 0.5, 0.16 * sign, 0.28, 0.25
    return tips


_TIPS = _standard_body()
_NEAR = np.array([(5, 6), (3, 4), (5, 0), (6, 0), (5, 1), (6, 2)]).T  # tips that come together
_HINGES = np.array([_THIGHS + _ARMS + [_TORSO] * 2, _SHINS + _FOREARMS + _THIGHS])

# The parts of an instant, in order, with their sizes. The eight points are the hips and then the
# tips: head, knees, ankles and wrists, left first. Vectors are (left, up, ahead).
PARTS = {
    "bones": 42,
    "tips": 21,
    "heights": 8,
    "gaps": 6,
    "hinges": 6,
    "velocities": 24,
    "speeds": 8,
    "wrist_velocities": 6,
    "spin": 1,
}
BODY_SIZE = 2 * sum(PARTS.values()) + 1


def body_features(joints: Floats, bend: Floats | None = None) -> Floats:
    """Rig-independent pose and travel, [ceil(T / 4), BODY_SIZE], two instants to a step.

    Nothing here depends on limb lengths, heading, position or floor height. The last column is
    1, which tells motion from padding. `bend` [bones, 3] skews the bones, for augmentation.
    """
    joints = instants(joints)
    count = len(joints) // 2
    bones = BONES @ joints
    sizes = length(bones)
    scale = _STATURE_M / max(sizes[:, _TORSO].mean() + 2 * sizes[:, _THIGHS + _SHINS].mean(), 1e-6)
    floor = np.sort(joints[:, FEET, 1].min(1))[len(joints) // 20]
    root = (_ROOT @ joints - np.array([0, floor, 0], np.float32)) * scale

    directions = unit(bones)
    turn, spin = heading(directions[:, _HIP_LINE] + 1.5 * directions[:, _SHOULDER_LINE])
    pose: Floats = directions @ turn
    if bend is not None:
        pose = unit(pose + bend)
    tips = _TIPS @ pose
    world = np.concatenate([root[:, None], root[:, None] + tips @ turn.swapaxes(1, 2)], axis=1)
    travel = rate(world) @ turn
    columns = [
        pose,
        tips,
        world[..., 1],
        length(tips[:, _NEAR[0]] - tips[:, _NEAR[1]]),
        (pose[:, _HINGES[0]] * pose[:, _HINGES[1]]).sum(-1),
        squash(travel),
        squash(length(travel)),
        squash(rate(tips[:, 5:])),
        squash(spin),
    ]
    rows = np.concatenate([column.reshape(2 * count, -1) for column in columns], axis=1)
    return np.concatenate([rows.reshape(count, -1), np.ones((count, 1), np.float32)], axis=1)


def parts_of(features: Floats) -> dict[str, Floats]:
    """`PARTS` at each step of `features` [T, BODY_SIZE], with rates in m/s and radians/s."""
    mean = features[:, :-1].reshape(len(features), 2, -1).mean(1)
    parts = dict(zip(PARTS, np.split(mean, np.cumsum([*PARTS.values()])[:-1], 1), strict=True))
    for name in ("velocities", "speeds", "wrist_velocities", "spin"):
        parts[name] = np.sinh(parts[name]) / 2
    return parts


def instants(joints: Floats) -> Floats:
    """Two samples for each step, through a low-pass filter that keeps sensor noise out of rates."""
    positions = np.arange(2 * -(-len(joints) // FRAMES_PER_STEP)) * 2 + 0.5
    held = joints[np.clip(np.arange(-1, len(joints) + 1), 0, len(joints) - 1)]
    return interpolate((held[:-2] + held[1:-1] + held[2:]) / 3, positions)


def heading(left: Floats) -> tuple[Floats, Floats]:
    """Rotations [T, 3, 3] from the world into the way that the body faces, and radians/s."""
    yaw = np.unwrap(np.arctan2(-left[:, 2], left[:, 0])).astype(np.float32)
    turn = np.zeros((len(yaw), 3, 3), np.float32)
    turn[:, 0, 0] = turn[:, 2, 2] = np.cos(yaw)
    turn[:, 0, 2], turn[:, 2, 0], turn[:, 1, 1] = np.sin(yaw), -np.sin(yaw), 1
    return turn, rate(yaw)


def rate(values: Floats) -> Floats:
    return np.gradient(values, 2 / FPS, axis=0)


def squash(values: Floats) -> Floats:
    """Keep a sway and a sprint both visible."""
    return np.arcsinh(2 * values)
