"""Animate resources/sample_take.npz: 30 s of walking, turning, jumping and sitting.

    python scripts/animate_sample.py

Keyframed curves move the pelvis, trunk and arms. Footsteps are planned on the floor, and the legs
reach them by inverse kinematics, so the feet do not slide. The file has AMASS's SMPL-H layout.
"""

from itertools import pairwise

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from locate_core.arrays import Floats
from locate_core.body.skeleton import Joint as J
from locate_core.body.skeleton import rest_joints
from locate_core.files import RESOURCES
from locate_core.geometry import frame_from, length, rotate, unit
from locate_core.motion.cleanup.conventions import TO_Y_UP

FPS = 60
TIME = np.arange(30 * FPS) / FPS
REST = rest_joints().astype(float)
ANKLE_M, PELVIS_M = 0.085, 0.95  # heights when standing
STEP_S = 0.55

# Where the feet move: (start, end) in seconds. In between they stay planted.
WALKS = [(1.5, 11.4), (17.6, 22.55)]
JUMPS = [13.2, 15.4]  # take-off
FLIGHT_S = 0.42
SIT_DOWN, STAND_UP = 23.0, 27.6


def curve(*keys: tuple[float, float]) -> Floats:
    """Eases through (time, value) keys and holds the first and last."""
    times, values = zip((-1, keys[0][1]), *keys, (31, keys[-1][1]), strict=True)
    return PchipInterpolator(times, values)(TIME)


def at_jumps(*keys: tuple[float, float]) -> Floats:
    return curve(*[(jump + delay, value) for jump in JUMPS for delay, value in keys])


def at_seat(seated: float, on_the_way: float) -> Floats:
    down = [(SIT_DOWN, 0), (SIT_DOWN + 0.8, on_the_way), (SIT_DOWN + 1.6, seated)]
    return curve(*down, (STAND_UP - 0.5, seated), (STAND_UP + 0.2, on_the_way), (STAND_UP + 1.1, 0))


def turn(axes: str, *angles: Floats | float) -> Floats:
    columns = np.column_stack(np.broadcast_arrays(TIME, *angles)[1:])
    return Rotation.from_euler(axes, columns, degrees=True).as_matrix()


def route() -> tuple[Floats, Floats, Floats]:
    """The place on the floor, heading in degrees, and speed."""
    speed = curve(
        *[
            (1.6, 0),
            (2.4, 1.1),
            (5.2, 1.1),
            (6.0, 0.3),
            (6.8, 0.3),
            (7.6, 1.1),
            (10.1, 1.1),
            (11.0, 0),
        ],
        *[(17.7, 0), (18.4, 1.0), (20.1, 1.0), (21.0, 0.1), (22.0, 0)],
    )
    heading = curve((5.6, 60), (7.2, 240), (17.6, 240), (18.6, 200), (20.6, 200), (22.1, 30))
    forward = turn("y", heading)[:, :, 2]
    return np.cumsum(forward * speed[:, None], axis=0) / FPS, heading, speed


def footsteps(side: int, place: Floats, heading: Floats) -> tuple[Floats, Floats, Floats]:
    """An ankle's path, with the foot's heading and pitch."""
    beside = place + rotate(turn("y", heading), np.array([0.09 - 0.18 * side, ANKLE_M, -0.03]))
    targets = np.c_[beside, heading]
    track = np.tile(targets[0], (len(TIME), 1))
    lift, pitch = np.zeros((2, len(TIME)))
    for start, end in WALKS:
        beats = np.arange(start, end + 0.01, STEP_S)
        for off, on in list(pairwise(beats))[side::2]:
            swing = np.clip((TIME - off - 0.06) / (on - off - 0.06), 0, 1)
            stride = targets[round((on + 0.3) * FPS)] - track[-1]
            track += stride * (swing**2 * (3 - 2 * swing))[:, None]
            size = min(1, 0.3 + length(stride[:3]))
            lift += size * curve((off - 0.2, 0), (off + 0.2, 0.15), (off + 0.42, 0.04), (on, 0))
            pitch += size * curve(
                (off - 0.2, 0), (off + 0.14, 50), (on - 0.04, -15), (on + 0.12, 0)
            )
    track[:, 1] += lift
    return track[:, :3], track[:, 3], pitch


def reach(hip: Floats, ankle: Floats, left: Floats, leg: list[int]) -> Floats:
    """World rotations [T, 2, 3, 3] of a thigh and shin that run from `hip` towards `ankle`."""
    bones = np.diff(REST[leg], axis=0)
    thigh, shin = length(bones)
    distance = np.minimum(length(ankle - hip), 0.998 * (thigh + shin))[:, None]
    down = unit(ankle - hip)
    along = (thigh**2 - shin**2 + distance**2) / (2 * distance)
    knee = down * along + unit(np.cross(down, left)) * np.sqrt(thigh**2 - along**2)
    posed = frame_from(np.stack([knee, down * distance - knee], 1), left[:, None])
    return posed @ frame_from(bones, np.array([1.0, 0, 0])).swapaxes(1, 2)


def main() -> None:
    place, heading, speed = route()
    facing = turn("y", heading)
    feet = [footsteps(side, place, heading) for side in (0, 1)]
    # Left leads.
    stride = gaussian_filter1d(((feet[0][0] - feet[1][0]) * facing[:, :, 2]).sum(1), 4)
    airborne = sum(np.clip(4.9 * (TIME - t) * (t + FLIGHT_S - TIME), 0, None) for t in JUMPS)
    tiptoe = at_jumps((-0.14, 0), (0, 1), (FLIGHT_S, 0.8), (FLIGHT_S + 0.1, 0))
    crouch = at_jumps((-0.8, 0), (-0.28, 1), (0, 0), (FLIGHT_S, 0), (0.68, 0.8), (1.25, 0))
    seated = at_seat(1, 0.65)
    breath = np.sin(1.7 * TIME)

    height = PELVIS_M - 0.17 * stride**2 - 0.012 * speed - 0.24 * crouch - 0.42 * seated
    sway = 0.03 * np.gradient(stride, TIME) / -3 + 0.003 * breath
    pelvis = place + rotate(facing, np.c_[sway, height, -0.13 * crouch - 0.38 * seated])
    rise = (airborne + 0.07 * tiptoe)[:, None] * [0, 1, 0]
    pelvis += rise
    lean = 3 * speed + 38 * crouch + at_seat(2, 42)

    local = np.tile(np.eye(3), (len(TIME), 52, 1, 1))
    local[:, J.PELVIS] = facing @ turn("YX", -10 * stride, 0.6 * lean - 8 * seated)
    for joint in (J.SPINE1, J.SPINE2, J.SPINE3):
        local[:, joint] = turn("YX", 6 * stride, 0.14 * lean + 3 * seated + 0.3 * breath)
    glance = 0.12 * np.gradient(np.roll(heading, -15), TIME) + curve(
        (24.6, 0), (25.4, 20), (26.6, 0)
    )
    local[:, J.NECK] = local[:, J.HEAD] = turn("YX", glance, -0.25 * lean)

    arms_up = at_jumps((-0.8, 0), (-0.3, -45), (0.1, 70), (0.7, 25), (1.25, 0)) + at_seat(14, 35)
    for side, sign in enumerate((1, -1)):
        ankle, foot_heading, pitch = feet[side]
        leg = [J.LEFT_HIP + side, J.LEFT_KNEE + side, J.LEFT_ANKLE + side]
        hip = pelvis + rotate(local[:, J.PELVIS], REST[leg[0]] - REST[J.PELVIS])
        knee_axis = turn("y", (heading + foot_heading) / 2 + 4 * sign)[:, :, 0]
        thigh, shin = reach(hip, ankle + rise, knee_axis, leg).swapaxes(0, 1)
        chain = [local[:, J.PELVIS], thigh, shin, turn("YX", foot_heading, pitch + 35 * tiptoe)]
        for joint, (parent, child) in zip(leg, pairwise(chain), strict=True):
            local[:, joint] = parent.swapaxes(1, 2) @ child

        forward = arms_up - 34 * sign * stride - 4
        bend = 16 + 8 * speed + 0.3 * np.maximum(forward, 0) + 32 * seated
        local[:, J.LEFT_COLLAR + side] = turn("z", -12 * sign)
        local[:, J.LEFT_SHOULDER + side] = turn("z", 12 * sign) @ turn(
            "XYZ", -forward, -15 * sign, -80 * sign
        )
        local[:, J.LEFT_ELBOW + side] = turn("y", -sign * bend)
        local[:, 22 + 15 * side : 34 + 15 * side] = turn("z", -18 * sign)[:, None]

    to_z_up = TO_Y_UP["z"].T
    local[:, 0] = to_z_up @ local[:, 0]
    poses = Rotation.from_matrix(local.reshape(-1, 3, 3)).as_rotvec().reshape(len(TIME), 156)
    np.savez_compressed(
        RESOURCES / "sample_take.npz",
        poses=poses.astype(np.float32),
        trans=(pelvis @ to_z_up.T - REST[J.PELVIS]).astype(np.float32),
        betas=np.zeros(16),
        gender="neutral",
        mocap_framerate=float(FPS),
        dmpls=np.zeros((len(TIME), 8), np.float32),
    )


if __name__ == "__main__":
    main()
