"""A known motion, acted again on skeletons in the style of other tools and written as BVH.

Nothing here uses the product's writers or kinematics: SciPy does the arithmetic.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from locate_core.body.skeleton import MIRRORED, PARENTS, rest_joints
from locate_core.body.skeleton import Joint as J
from locate_core.files import RESOURCES

FPS = 30
LIMBS = [1, 2, 4, 5, 7, 8, 16, 17, 18, 19, 20, 21]
REST = rest_joints().astype(float)
# The nodes of a style, parents first. Each is `name=place`, under the one before it or under
# `<parent`. A place is one of SMPL's joints, or a point along the bone below one (`elbow*0.5`),
# or centimetres from one (`wrist+9,0,0`). `{}` stands for the side, and `.` is an End Site.
_HEAD_TOP, _TOE_TIP, _HAND_TIP = "head+0,18,0", "foot+0,0,7", "wrist+17,0,0"


def _fingers(pattern, hand, knuckles=3):
    return " ".join(
        f"{pattern.replace('#', f'{finger}{n + 1}')}=wrist+{start + 3 * n},0,{z}"
        + f"<{hand}" * (not n)
        for finger, start, z in [
            ("Thumb", 3, 4),
            ("Index", 9, 2),
            ("Middle", 9, 0),
            ("Ring", 9, -2),
            ("Pinky", 8, -4),
        ]
        for n in range(knuckles)
    )


def _humanik(spines, extra=""):
    """MotionBuilder's names, which Mixamo and Perception Neuron follow."""
    return (
        f"Hips=pelvis {spines} Neck=neck Head=head HeadTop_End={_HEAD_TOP}",
        f"{{}}Shoulder=collar<{spines.split()[-1].split('=')[0]} {{}}Arm=shoulder {{}}ForeArm=elbow "
        f"{{}}Hand=wrist {_fingers('{}Hand#', '{}Hand', 4)} {extra} {{}}UpLeg=hip<Hips {{}}Leg=knee "
        f"{{}}Foot=ankle {{}}ToeBase=foot {{}}Toe_End={_TOE_TIP}",
        ("Left", "Right"),
    )


STYLES = {
    "cmu": (
        f"Hips=pelvis LowerBack=pelvis Spine=spine1 Spine1=spine3 Neck=spine3 Neck1=neck "
        f"Head=head .={_HEAD_TOP}",
        f"{{}}HipJoint=pelvis<Hips {{}}UpLeg=hip {{}}Leg=knee {{}}Foot=ankle {{}}ToeBase=foot "
        f".={_TOE_TIP} "
        "{}Shoulder=collar<Spine1 {}Arm=shoulder {}ForeArm=elbow {}Hand=wrist {}FingerBase=wrist "
        "{}HandIndex1=wrist+4,0,0 .=wrist+7,0,0 {}Thumb=wrist<{}Hand .=wrist+3,0,3",
        ("Left", "Right"),
    ),
    "mixamo": _humanik("Spine=spine1 Spine1=spine2 Spine2=spine3"),
    "neuron": _humanik(
        "Spine=spine1 Spine1=spine2 Spine2=spine3 Spine3=spine3*0.5",
        "{}InHandIndex=wrist+3,0,2<{}Hand .=wrist+8,0,2",
    ),
    "unreal": (
        "root=floor pelvis=pelvis spine_01=spine1 spine_02=spine2 spine_03=spine3 neck_01=neck "
        "neck_02=neck*0.5 head=head ik_foot_root=floor<root ik_hand_root=floor<root ik_hand_gun=right_wrist",
        "clavicle_{}=collar<spine_03 upperarm_{}=shoulder lowerarm_{}=elbow hand_{}=wrist "
        f"{_fingers('#_{}', 'hand_{}')} lowerarm_twist_01_{{}}=elbow*0.85<lowerarm_{{}} "
        "upperarm_twist_01_{}=shoulder*0.1<upperarm_{} thigh_{}=hip<pelvis calf_{}=knee foot_{}=ankle "
        "ball_{}=foot calf_twist_01_{}=knee*0.6<calf_{} thigh_twist_01_{}=hip*0.5<thigh_{} "
        "ik_foot_{}=ankle<ik_foot_root ik_hand_{}=wrist<ik_hand_gun",
        ("l", "r"),
    ),
    "biped": (
        "Bip01=pelvis Bip01~Footsteps=floor Bip01~Pelvis=pelvis<Bip01 Bip01~Spine=spine1 "
        f"Bip01~Spine1=spine2 Bip01~Spine2=spine3 Bip01~Neck=neck Bip01~Head=head Bip01~HeadNub={_HEAD_TOP} "
        "Bip01~Ponytail1=head+0,10,-10<Bip01~Head Bip01~Ponytail11=head+0,-10,-16 "
        "Bip01~Ponytail12=head+0,-30,-18",
        "Bip01~{}~Clavicle=collar<Bip01~Neck Bip01~{}~UpperArm=shoulder Bip01~{}~Forearm=elbow "
        f"Bip01~{{}}~Hand=wrist {_fingers('Bip01~{}~#', 'Bip01~{}~Hand')} Bip01~{{}}~Thigh=hip<Bip01~Spine "
        f"Bip01~{{}}~Calf=knee Bip01~{{}}~Foot=ankle Bip01~{{}}~Toe0=foot .={_TOE_TIP}",
        ("L", "R"),
    ),
    "daz": (
        "hip=pelvis pelvis=pelvis abdomenLower=spine1<hip abdomenUpper=spine2 chestLower=spine3 "
        "chestUpper=spine3*0.5 neckLower=neck neckUpper=neck*0.5 head=head lowerJaw=head+0,-1,3",
        "{}Eye=head+3,7,8<head {}Pectoral=spine3+5,10,5<chestLower .=spine3+9,9,16 {}Collar=collar<chestUpper "
        "{}ShldrBend=shoulder {}ShldrTwist=shoulder*0.45 {}ForearmBend=elbow {}ForearmTwist=elbow*0.5 "
        f"{{}}Hand=wrist {_fingers('{}#', '{}Hand')} {{}}ThighBend=hip<pelvis {{}}ThighTwist=hip*0.45 "
        "{}Shin=knee {}Foot=ankle {}Toe=foot {}Metatarsals=ankle+0,-1,1<{}Foot",
        ("l", "r"),
    ),
    "xsens": (
        f"Hips=pelvis Chest=spine1 Chest2=spine2 Chest3=spine3 Chest4=spine3*0.4 Neck=neck "
        f"Head=head .={_HEAD_TOP}",
        f"{{}}Collar=collar<Chest4 {{}}Shoulder=shoulder {{}}Elbow=elbow {{}}Wrist=wrist .={_HAND_TIP} "
        f"{{}}Hip=hip<Hips {{}}Knee=knee {{}}Ankle=ankle {{}}Toe=foot .={_TOE_TIP}",
        ("Left", "Right"),
    ),
    "rokoko": (
        "Root=floor Hips=pelvis Spine1=spine1 Spine2=spine2 Spine3=spine3 Spine4=spine3*0.5 "
        f"Neck=neck Head=head HeadTip={_HEAD_TOP}",
        "{}Shoulder=collar<Spine4 {}Arm=shoulder {}ForeArm=elbow {}Hand=wrist "
        f"{_fingers('{}#', '{}Hand', 4)} {{}}Thigh=hip<Hips {{}}Shin=knee {{}}Foot=ankle {{}}Toe=foot "
        f"{{}}ToeTip={_TOE_TIP}",
        ("Left", "Right"),
    ),
    "kinect": (
        "SpineBase=pelvis SpineMid=spine3 SpineShoulder=spine3*0.75 Neck=neck Head=head",
        "Shoulder{}=shoulder<SpineShoulder Elbow{}=elbow Wrist{}=wrist Hand{}=wrist+7,0,0 "
        f"HandTip{{}}={_HAND_TIP} Thumb{{}}=wrist+5,0,5<Wrist{{}} Hip{{}}=hip<SpineBase Knee{{}}=knee "
        "Ankle{}=ankle Foot{}=foot",
        ("Left", "Right"),
    ),
}
UP = {"y": [0, 0, 0], "z": [90, 0, 0], "x": [0, 0, -90], "-y": [180, 0, 0], "-z": [-90, 0, 0]}


@cache
def known_motion():
    """World turns [T, 22, 3, 3] and joints [T, 22, 3] of the sample take, thinned, with Y up."""
    with np.load(RESOURCES / "sample_take.npz") as take:
        step = len(take["poses"]) // 40
        poses, trans = take["poses"][::step, :66].astype(float), take["trans"][::step]
    poses[:, 60:] = 0.3 * np.sin(np.arange(len(poses))[:, None] + np.arange(6))  # wave the hands
    turns = Rotation.from_rotvec(poses.reshape(-1, 3)).as_matrix().reshape(-1, 22, 3, 3)
    to_y_up = Rotation.from_euler("x", -90, degrees=True).as_matrix()
    joints = np.zeros((len(poses), 22, 3))
    turns[:, 0], joints[:, 0] = to_y_up @ turns[:, 0], (trans + REST[0]) @ to_y_up.T
    for joint, parent in list(enumerate(PARENTS))[1:]:
        joints[:, joint] = joints[:, parent] + turns[:, parent] @ (REST[joint] - REST[parent])
        turns[:, joint] = turns[:, parent] @ turns[:, joint]
    return turns, joints


@dataclass
class Bone:
    name: str
    parent: int
    carrier: int | None  # the joint of SMPL that it moves with; None stays on the floor
    rest: np.ndarray


def skeleton(style, *, toes=True, props=False):
    trunk, limbs, sides = STYLES[style]
    entries = [(word, "left") for word in trunk.split()]
    for side, text in zip(("left", "right"), sides, strict=True):
        entries += [(word.replace("{}", text), side) for word in limbs.split()]
    bones = []
    for word, side in entries:
        name, _, rest = word.replace("~", " ").partition("=")
        place, _, under = rest.partition("<")
        if toes or not place.startswith("foot"):
            parent = [bone.name for bone in bones].index(under) if under else len(bones) - 1
            bones.append(Bone(name.strip("."), parent, *_place(place, side)))
    if props:
        for joint, name, step in [
            (J.RIGHT_WRIST, "Sword", [0, 0, 0.4]),
            (J.PELVIS, "Coat", [0, -0.25, -0.1]),
        ]:
            parent = next(
                n
                for n, bone in enumerate(bones)
                if bone.carrier == joint and "ik_" not in bone.name
            )
            for link in (1, 2, 3):
                bones.append(
                    Bone(f"{name}{link}", parent, joint, REST[joint] + link * np.array(step))
                )
                parent = len(bones) - 1
    return bones


def _place(text, side):
    if text == "floor":
        return None, np.array([0, REST[J.LEFT_FOOT, 1], 0])
    text, _, shift = text.partition("+")
    text, _, share = text.partition("*")
    joint = J.__members__.get(text.upper(), J.__members__.get(f"{side}_{text}".upper()))
    rest = REST[joint].copy()
    if share:
        rest += float(share) * (REST[list(PARENTS).index(joint)] - rest)
    if shift:
        rest += np.array(shift.split(","), float) / 100 * [1 if side == "left" else -1, 1, 1]
    return joint, rest


def acted(bones, *, rest_pose="t", up="y", unit_m=0.01, mirror=False):
    """Each bone's local turns [T, N, 3, 3] and offsets [T, N, 3], in the file's axes and units."""
    turns, joints = known_motion()
    world = np.tile(np.eye(3), (len(joints), len(bones), 1, 1))
    places = np.zeros((len(joints), len(bones), 3))
    for index, bone in enumerate(bones):
        if bone.carrier is not None:
            world[:, index] = turns[:, bone.carrier]
            places[:, index] = joints[:, bone.carrier] + world[:, index] @ (
                bone.rest - REST[bone.carrier]
            )
        world[:, index] = world[:, index] @ _rest_turn(bones, index, rest_pose).T
    axes = Rotation.from_euler("xyz", UP[up], degrees=True).as_matrix() * [
        -1 if mirror else 1,
        1,
        1,
    ]
    world, places = axes @ world @ axes.T, places @ axes.T / unit_m
    parents = [bone.parent for bone in bones[1:]]
    back = world[:, parents].swapaxes(2, 3)
    places[:, 1:] = (back @ (places[:, 1:] - places[:, parents])[..., None])[..., 0]
    world[:, 1:] = back @ world[:, 1:]
    return world, places


def _rest_turn(bones, index, pose):
    """How a bone at rest is turned from SMPL's T-pose."""
    bone, arm = bones[index], [J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_WRIST]
    if pose == "a" and bone.carrier in (*arm, *MIRRORED[arm]):
        return Rotation.from_euler(
            "z", -50 if bone.carrier in arm else 50, degrees=True
        ).as_matrix()
    ahead = [child.rest - bone.rest for child in bones if child.parent == index]
    if pose == "along x" and ahead and ahead[0].any():
        return Rotation.align_vectors([1, 0, 0], ahead[0])[0].as_matrix()
    return np.eye(3)


def bvh_text(
    style="xsens", *, orders=("ZXY",), six=False, nameless=False, toes=True, props=False, **acting
):
    bones = skeleton(style, toes=toes, props=props)
    turns, offsets = acted(bones, **acting)
    lines, columns = ["HIERARCHY"], []

    def add(index):
        bone, order = bones[index], orders[index % len(orders)]
        name = f"j{index * 7919 % 1000}" if nameless else bone.name
        lines.extend([f"{'JOINT' if index else 'ROOT'} {name}" if bone.name else "End Site", "{"])
        lines.append(
            "OFFSET " + " ".join(f"{value:.6f}" for value in offsets[0, index] * bool(index))
        )
        if bone.name:
            angles = Rotation.from_matrix(turns[:, index]).as_euler(
                order, True, suppress_warnings=True
            )
            parts = [([f"{axis}rotation" for axis in order], angles)]
            if six or not index or np.ptp(offsets[:, index], axis=0).max() > 1e-6:
                parts.insert(index % 2, ([f"{axis}position" for axis in "XYZ"], offsets[:, index]))
            lines.append(
                f"CHANNELS {3 * len(parts)} " + " ".join(n for names, _ in parts for n in names)
            )
            columns.extend(values for _, values in parts)
        for child in range(len(bones)):
            if bones[child].parent == index:
                add(child)
        lines.append("}")

    add(0)
    lines += ["MOTION", f"Frames: {len(turns)}", f"Frame Time: {1 / FPS:.6f}"]
    return (
        "\n".join(lines + [" ".join(f"{v:.6f}" for v in row) for row in np.hstack(columns)]) + "\n"
    )


def write_bvh(path, *arguments, **options):
    path.write_text(bvh_text(*arguments, **options))
    return path


def miss_m(motion, joints=LIMBS, frames=slice(1, None)):
    """How far a take is from the known motion. A first frame may be taken for a calibration pose."""
    return np.linalg.norm(motion.joints - known_motion()[1], axis=2)[frames, joints].max()
