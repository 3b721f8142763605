"""How each bone of a rig, at rest, is turned from the built-in body's T-pose.

That is all that two rigs need to share a motion, whether they rest in a T, an A or no pose at all.
Everything here is in world axes: Y up, with the T-pose facing +Z.
"""

from collections.abc import Mapping

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.body import mannequin
from locate_core.body.skeleton import ARMS, FINGERS, LEGS, finger_joint
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import cross, frame_from, length, orthonormal, swing, unit

_UP = np.array([0, 1.0, 0])
_LEVEL = 1 - _UP
_FRONTAL = np.array([1.0, 1, 0])
_BENT = np.sin(np.radians(20))  # an elbow that shows its hinge
_SPLAYED = np.sin(np.radians(12))  # legs so far apart that the feet tilt with them, as CMU's do
_WRUNG = 1 + 2 * np.cos(np.radians(110))  # the trace of a turn that no forearm keeps up
_NEAR_AXIS = np.cos(np.radians(25))


def facing_at_rest(at: Mapping[int, Floats]) -> Floats | None:
    """How a body whose joints are `at` is turned as a whole. None unless it stands upright."""
    line = [at[joint] for joint in (J.LEFT_ANKLE, J.LEFT_HIP, J.NECK, J.HEAD)]
    up = unit(at[J.NECK] - (at[J.LEFT_ANKLE] + at[J.RIGHT_ANKLE]) / 2)
    if np.abs(up).max() > _NEAR_AXIS:
        up = up.round()
    if not (unit(np.diff(line, axis=0)) @ up > 0.7).all():
        return None
    up, left, back = frame_from(up, at[J.LEFT_HIP] - at[J.RIGHT_HIP]).T
    return np.stack([left, up, -back], 1)


def snapped(turn: Floats) -> Floats:
    """The nearest turn by right angles, if one is near."""
    return turn.round() if np.abs(turn).max(0).min() > _NEAR_AXIS else turn


def limb_frames(
    at: Mapping[int, Floats], tips: Mapping[int, Floats], guesses: Mapping[int, Floats], posed: bool
) -> dict[int, Floats]:
    """The turns of legs, arms and fingers, by joint.

    `tips` are where the fingers' bones end. `guesses` are rough turns for the body's joints: the
    whole body's if it is `posed` at rest, and otherwise what the take's positions suggest.
    """
    frames: dict[int, Floats] = {}
    for hip, knee, ankle, toes in LEGS:
        frames[hip] = _aimed(guesses[hip], hip, knee, at[knee] - at[hip])
        frames[knee] = _aimed(frames[hip], knee, ankle, at[ankle] - at[knee])
        foot = _flat_foot(guesses[ankle], at, knee, ankle, toes) if posed else guesses[ankle]
        frames[ankle] = frames[toes] = foot
    for side, (shoulder, elbow, wrist) in enumerate(ARMS):
        upper, lower = unit(at[elbow] - at[shoulder]), unit(at[wrist] - at[elbow])
        # An A-pose lowers the arms sideways, which must not roll them.
        sideways = (part * _FRONTAL for part in (_bone(shoulder, elbow), upper @ guesses[shoulder]))
        frames[shoulder] = _aimed(guesses[shoulder] @ swing(*sideways), shoulder, elbow, upper)
        if posed and length(hinge := cross(upper, lower)) > _BENT:
            own = frame_from(_bone(shoulder, elbow), _UP if side else -_UP)
            frames[shoulder] = frame_from(upper, hinge) @ own.T
        frames[elbow] = _aimed(frames[shoulder], elbow, wrist, lower)
        frames[wrist] = _hand(frames[elbow], at, side)
        for bone in (elbow, wrist):  # With no pose, a rig may also roll its bones anyhow.
            if not posed and np.trace(frames[bone].T @ guesses[bone]) < _WRUNG:
                frames[bone] = guesses[bone]
        for finger in range(len(FINGERS)):
            frame = frames[wrist]
            for knuckle in range(3):
                joint = finger_joint(side, finger, knuckle)
                if joint in tips:
                    start = joint - (knuckle == 2)  # The body's last knuckles have no tips.
                    frame = _aimed(frame, start, start + 1, tips[joint] - at[joint])
                frames[joint] = frame
    return frames


def _bone(start: int, end: int) -> Floats:
    joints = mannequin().joints
    return joints[end] - joints[start]


def _aimed(frame: Floats, start: int, end: int, direction: Floats) -> Floats:
    """`frame`, swung so that the body's bone from `start` to `end` lies along `direction`."""
    return swing(frame @ _bone(start, end), direction) @ frame if direction.any() else frame


def _flat_foot(
    facing: Floats, at: Mapping[int, Floats], knee: int, ankle: int, toes: int
) -> Floats:
    """Rigs differ in the slope from ankle to toes, so only the foot's heading is matched."""
    shin = unit((at[knee] - at[ankle]) @ facing * [1, 1, 0])
    frame = facing @ swing(_UP, shin) if abs(shin[0]) > _SPLAYED else facing
    ahead = (at[toes] - at[ankle]) @ frame * _LEVEL
    if ahead[2] <= 0:
        return frame
    return frame @ swing(_bone(ankle, toes) * _LEVEL, ahead)


def _hand(forearm: Floats, at: Mapping[int, Floats], side: int) -> Floats:
    """The knuckles give the palm's plane. Without them, the hand rests in line with the forearm."""
    wrist = ARMS[side][2]
    index, pinky = (finger_joint(side, FINGERS.index(name), 0) for name in ("index", "pinky"))
    if index not in at or pinky not in at or not (at[index] - at[pinky]).any():
        return forearm
    own, theirs = (
        frame_from(joints[index] + joints[pinky] - 2 * joints[wrist], joints[index] - joints[pinky])
        for joints in (mannequin().joints, at)
    )
    return orthonormal(theirs @ own.T)
