"""From the rig's channels to joints: forward kinematics up the spine, two-bone IK for limbs."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import ARMS, JOINT_COUNT, LEGS, Joint
from locate_core.training.synthetic import rig

X, Y, Z = np.eye(3)
OUTWARD = np.array([[1.0, 1, 1], [-1, 1, 1]])  # takes a limb's axes to the body's: left, right
ANKLE_HEIGHT_M = 0.075
FOOT_M = 0.135
FOOT_SLOPE = np.radians(24)  # from the ankle down to the ball of a flat foot
CLEARANCE_M = 0.02  # of the lowest joint above the floor
PELVIS_SHARE = np.array([0.5, 0.15, 0.35])  # of the trunk's bend, lean and twist
SPINE = [  # joint, offset from the one before, share of the spine's rotation below it
    (Joint.SPINE1, (0, 0.105, 0.005), 0.0),
    (Joint.SPINE2, (0, 0.12, 0.005), 0.5),
    (Joint.SPINE3, (0, 0.06, 0), 0.8),
    (Joint.NECK, (0, 0.19, -0.005), 1.0),
]


def solve(poses: Floats, random: np.random.Generator) -> Floats:
    """[T, channels] to [T, 22, 3], on a body of random build and stance."""
    joints = np.zeros((len(poses), JOINT_COUNT, 3))
    trunk = poses[:, rig.TRUNK]
    hip_angles = poses[:, rig.PELVIS] + trunk * PELVIS_SHARE
    spine_angles = trunk * (1 - PELVIS_SHARE)
    pelvis = _rotation(hip_angles)
    _pose_legs(joints, poses, pelvis, random)

    position, chest = joints[:, Joint.PELVIS], pelvis
    for joint, offset, share in SPINE:
        chest = _rotation(hip_angles + share * spine_angles)
        position = joints[:, joint] = position + chest @ offset
    head = chest @ _rotation(poses[:, rig.HEAD])
    joints[:, Joint.HEAD] = position + head @ (0, 0.085, 0.027)
    upright = _rotation((hip_angles + spine_angles) * Z)
    _pose_arms(joints, poses, chest, upright, random)

    sunk = np.maximum(CLEARANCE_M - joints[..., 1].min(axis=1), 0)
    joints[..., 1] += (sunk + np.maximum(poses[:, rig.AIR], 0))[:, None]
    return joints * random.uniform(0.9, 1.1)


def _pose_legs(joints: Floats, poses: Floats, pelvis: Floats, random: np.random.Generator) -> None:
    """Place the pelvis and the legs, with the weight over the feet that are on the floor."""
    thigh, shin = random.uniform(0.38, 0.42), random.uniform(0.40, 0.43)
    leg = (thigh + shin) * np.cos(np.radians(random.uniform(6, 30)) / 2)
    stance = random.normal((0.115, 0, -0.035), (0.025, 0, 0.035), (2, 3)) + ANKLE_HEIGHT_M * Y
    toe_out = np.radians(random.uniform(0, 22, 2))

    feet = poses[:, rig.FEET]  # [T, 2, 3]
    lift = np.maximum(feet[..., 1], 0)
    slope = FOOT_SLOPE + np.radians(poses[:, rig.HEELS])
    ankles = (feet + stance) * OUTWARD
    ankles[..., 1] += FOOT_M * np.maximum(np.sin(slope) - np.sin(FOOT_SLOPE), 0)
    ankles[..., 2] += FOOT_M * (np.cos(FOOT_SLOPE) - np.cos(slope))
    raised = np.tanh(lift / 0.1)

    root = poses[:, rig.HIPS] + (leg + ANKLE_HEIGHT_M + 0.075) * Y
    root[:, 0] += 0.07 * (raised[:, 1] - raised[:, 0])
    root[:, 2] -= 0.0018 * poses[:, rig.TRUNK[0]]
    sockets = (OUTWARD * (0.088, -0.075, -0.009)) @ pelvis.mT
    gap = root[:, None] + sockets - ankles
    tallest = np.sqrt(
        np.maximum((0.998 * (thigh + shin)) ** 2 - _dot(gap, gap * (X + Z))[..., 0], 0.04)
    )
    root[:, 1] -= np.maximum(gap[..., 1] - tallest - 4 * lift, 0).max(axis=1)
    hips = root[:, None] + sockets

    reach = (ankles - hips) @ pelvis * OUTWARD
    swivel = -np.radians(poses[:, rig.KNEES]) - 0.6 * toe_out
    knee, ankle, pole = (
        part * OUTWARD @ pelvis.mT for part in _two_bone(reach, thigh, shin, -Y, Z, swivel)
    )
    along = _unit(ankle - knee)
    hanging = _unit(np.cross(np.cross(ankle, pole), along)) + 0.7 * along
    flat = OUTWARD * np.stack(
        [np.cos(slope) * np.sin(toe_out), -np.sin(slope), np.cos(slope) * np.cos(toe_out)], axis=-1
    )
    toppled = np.abs(poses[:, rig.PELVIS[:2]]).sum(axis=1, keepdims=True) / 90
    loose = np.clip(raised + toppled, 0, 1)[..., None]
    toes = FOOT_M * _unit(flat + loose * (hanging - flat))
    joints[:, Joint.PELVIS] = root
    joints[:, LEGS] = np.stack([hips, hips + knee, hips + ankle, hips + ankle + toes], axis=2)


def _pose_arms(
    joints: Floats, poses: Floats, chest: Floats, upright: Floats, random: np.random.Generator
) -> None:
    """Place the collars and the arms. A shoulder follows its hand up and forward."""
    upper, fore = random.uniform(0.26, 0.29), random.uniform(0.24, 0.26)
    hands = poses[:, rig.HANDS] * OUTWARD
    level = hands @ upright.mT @ chest  # in the chest's axes, as all below
    hands = _unit(level + poses[:, rig.CARRIED, None] * (hands - level)) * _length(hands) * OUTWARD

    rise = 0.035 * np.maximum(hands[..., 1] + 0.2, 0) + 0.002 * poses[:, [rig.SHRUG]] - 0.015
    collarbone = _unit(np.stack([np.full_like(rise, 0.12), rise, 0.03 * hands[..., 2]], axis=-1))
    collars = joints[:, [Joint.NECK]] + (OUTWARD * (0.03, -0.045, -0.015)) @ chest.mT
    shoulders = collars + random.uniform(0.11, 0.15) * collarbone * OUTWARD @ chest.mT

    wrists = shoulders + (upper + fore) * hands * OUTWARD @ chest.mT
    wrists[..., 1] = np.maximum(wrists[..., 1], 2 * CLEARANCE_M)
    reach = (wrists - shoulders) @ chest * OUTWARD
    aim = _unit(reach)
    natural = 28 + 18 * aim[..., 1] + 10 * np.abs(aim[..., 0])  # as in CMU's training takes
    swivel = np.radians(natural + poses[:, rig.ELBOWS])
    elbow, wrist, _ = (
        part * OUTWARD @ chest.mT for part in _two_bone(reach, upper, fore, Z, -Y, swivel)
    )
    joints[:, [Joint.LEFT_COLLAR, Joint.RIGHT_COLLAR]] = collars
    joints[:, ARMS] = np.stack([shoulders, shoulders + elbow, shoulders + wrist], axis=2)


def _two_bone(
    target: Floats, first: float, second: float, home: Floats, home_pole: Floats, swivel: Floats
) -> tuple[Floats, Floats, Floats]:
    """The middle joint and the end of a limb that reaches for `target`, and the way that it bends.

    Aimed along `home`, the limb bends towards `home_pole`. That direction is carried along the
    shortest arc to the real aim, so it can flip only opposite `home`, where no limb goes.
    """
    aim = _unit(target)
    distance = np.clip(_length(target), 0.27 * (first + second), 0.997 * (first + second))
    pole = _unit(home_pole - _dot(aim, home_pole) / (1 + 1e-9 + _dot(aim, home)) * (aim + home))
    pole = np.cos(swivel)[..., None] * pole + np.sin(swivel)[..., None] * np.cross(aim, pole)
    along = (first**2 - second**2 + distance**2) / (2 * distance)
    return along * aim + np.sqrt(first**2 - along**2) * pole, distance * aim, pole


def _rotation(degrees: Floats) -> Floats:
    """[T, 3] of pitch forward, roll to the left and yaw to the left, as [T, 3, 3]."""
    (cp, cr, cy), (sp, sr, sy) = np.cos(np.radians(degrees.T)), np.sin(np.radians(degrees.T))
    rows = [
        [cy * cr - sy * sp * sr, cy * sr + sy * sp * cr, sy * cp],
        [-cp * sr, cp * cr, -sp],
        [-sy * cr - cy * sp * sr, cy * sp * cr - sy * sr, cy * cp],
    ]
    return np.ascontiguousarray(np.transpose(rows, (2, 0, 1)))


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)[..., None]


def _length(vectors: Floats) -> Floats:
    return np.sqrt(_dot(vectors, vectors))


def _unit(vectors: Floats) -> Floats:
    return vectors / _length(vectors)
