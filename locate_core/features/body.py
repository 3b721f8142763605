"""What the network sees of a take: one row of numbers for each time step."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import FEET, HIPS, JOINT_COUNT, SHOULDERS
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import frame_from, length, unit
from locate_core.motion.resample import interpolate

FPS = 30.0  # takes are brought to this rate first
FRAMES_PER_STEP = 4
SNIPPETS, SNIPPET_FRAMES = 100, 8
SNIPPET_SIZE = SNIPPET_FRAMES * JOINT_COUNT * 3


def snippets(joints: Floats) -> Floats:
    """The paper's input (section 4.1): [100, 8 * 22 * 3], whatever the take's length."""
    across = joints[:, J.LEFT_HIP] - joints[:, J.RIGHT_HIP]
    spine = joints[:, J.NECK] - joints[:, J.PELVIS]
    poses = (joints - joints[:, :1]) @ frame_from(across, spine)
    first = np.linspace(0, max(0, len(joints) - SNIPPET_FRAMES), SNIPPETS).round().astype(int)
    frames = np.minimum(first[:, None] + np.arange(SNIPPET_FRAMES), len(joints) - 1)
    return poses[frames].reshape(SNIPPETS, SNIPPET_SIZE)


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
STEP_SIZE = 2 * 122 + 1


def steps(joints: Floats, bend: Floats | None = None) -> Floats:
    """Rig-independent pose and travel, [ceil(T / 4), STEP_SIZE], two instants to a step.

    Nothing here depends on limb lengths, heading, position or floor height. The last column is
    1, which tells motion from padding. `bend` [bones, 3] skews the bones, for augmentation.
    """
    count = -(-len(joints) // FRAMES_PER_STEP)
    joints = _smoothed(joints, np.arange(2 * count) * 2 + 0.5)
    bones = BONES @ joints
    sizes = length(bones)
    scale = _STATURE_M / max(sizes[:, _TORSO].mean() + 2 * sizes[:, _THIGHS + _SHINS].mean(), 1e-6)
    floor = np.sort(joints[:, FEET, 1].min(1))[len(joints) // 20]
    root = (_ROOT @ joints - np.array([0, floor, 0], np.float32)) * scale

    directions = unit(bones)
    turn, spin = _heading(directions[:, _HIP_LINE] + 1.5 * directions[:, _SHOULDER_LINE])
    pose: Floats = directions @ turn
    if bend is not None:
        pose = unit(pose + bend)
    tips = _TIPS @ pose
    world = np.concatenate([root[:, None], root[:, None] + tips @ turn.swapaxes(1, 2)], axis=1)
    travel = _rate(world) @ turn
    columns = [
        pose,
        tips,
        world[..., 1],
        length(tips[:, _NEAR[0]] - tips[:, _NEAR[1]]),
        (pose[:, _HINGES[0]] * pose[:, _HINGES[1]]).sum(-1),
        _squash(travel),
        _squash(length(travel)),
        _squash(_rate(tips[:, 5:])),
        _squash(spin),
    ]
    instants = np.concatenate([column.reshape(2 * count, -1) for column in columns], axis=1)
    return np.pad(instants.reshape(count, -1), ((0, 0), (0, 1)), constant_values=1)


def _smoothed(joints: Floats, positions: Floats) -> Floats:
    """Sample through a low-pass filter, which keeps sensor noise out of the velocities."""
    held = joints[np.clip(np.arange(-1, len(joints) + 1), 0, len(joints) - 1)]
    return interpolate((held[:-2] + held[1:-1] + held[2:]) / 3, positions)


def _heading(left: Floats) -> tuple[Floats, Floats]:
    """Rotations [T, 3, 3] from the world into the way that the body faces, and radians/s."""
    yaw = np.unwrap(np.arctan2(-left[:, 2], left[:, 0])).astype(np.float32)
    turn = np.zeros((len(yaw), 3, 3), np.float32)
    turn[:, 0, 0] = turn[:, 2, 2] = np.cos(yaw)
    turn[:, 0, 2], turn[:, 2, 0], turn[:, 1, 1] = np.sin(yaw), -np.sin(yaw), 1
    return turn, _rate(yaw)


def _rate(values: Floats) -> Floats:
    return np.gradient(values, 2 / FPS, axis=0)


def _squash(values: Floats) -> Floats:
    """Keep a sway and a sprint both visible."""
    return np.arcsinh(2 * values)
