"""The 22 body joints of SMPL, which every motion is expressed in."""

from enum import IntEnum
from functools import cache

import numpy as np

from locate_core.arrays import Floats
from locate_core.files import RESOURCES


class Joint(IntEnum):
    PELVIS = 0
    LEFT_HIP = 1
    RIGHT_HIP = 2
    SPINE1 = 3
    LEFT_KNEE = 4
    RIGHT_KNEE = 5
    SPINE2 = 6
    LEFT_ANKLE = 7
    RIGHT_ANKLE = 8
    SPINE3 = 9
    LEFT_FOOT = 10
    RIGHT_FOOT = 11
    NECK = 12
    LEFT_COLLAR = 13
    RIGHT_COLLAR = 14
    HEAD = 15
    LEFT_SHOULDER = 16
    RIGHT_SHOULDER = 17
    LEFT_ELBOW = 18
    RIGHT_ELBOW = 19
    LEFT_WRIST = 20
    RIGHT_WRIST = 21


JOINT_COUNT = len(Joint)
SMPL_JOINT_COUNT = 24  # these, and then its two hands
PARENTS = np.array([-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19])
MIRRORED = np.array([0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 14, 13, 15, 17, 16, 19, 18, 21, 20])
FEET = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE, Joint.LEFT_FOOT, Joint.RIGHT_FOOT]
HIPS = [Joint.LEFT_HIP, Joint.RIGHT_HIP]
SHOULDERS = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]
LEGS = [
    (Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.LEFT_FOOT),
    (Joint.RIGHT_HIP, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE, Joint.RIGHT_FOOT),
]
ARMS = [
    (Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST),
    (Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST),
]
TRUNK = [Joint.PELVIS, Joint.SPINE1, Joint.SPINE2, Joint.SPINE3]
# Where thighs, shins, upper arms and forearms start, and where they end.
LIMBS = tuple([limb[bone + end] for limb in (*LEGS, *ARMS) for bone in (0, 1)] for end in (0, 1))

# SMPL-H's 52 joints are these 22, and then three knuckles for each finger of each hand.
FINGERS = ("index", "middle", "pinky", "ring", "thumb")
BONE_NAMES = [joint.name.lower() for joint in Joint] + [
    f"{side}_{finger}{knuckle}"
    for side in ("left", "right")
    for finger in FINGERS
    for knuckle in (1, 2, 3)
]
BONE_COUNT = len(BONE_NAMES)
MIRRORED_BONES = np.r_[MIRRORED, 37:52, 22:37]
MANNEQUIN = RESOURCES / "mannequin.npz"


def finger_joint(side: int, finger: int, knuckle: int) -> int:
    """Its place among the 52. Each is counted from 0, with the left side first."""
    return JOINT_COUNT + 3 * (side * len(FINGERS) + finger) + knuckle


@cache
def rest_joints() -> Floats:
    """[22, 3]: the built-in body's T-pose, facing +Z, where AMASS's `trans` expects it."""
    with np.load(MANNEQUIN) as body:
        return body["joints"][:JOINT_COUNT]
