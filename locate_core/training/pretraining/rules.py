"""Concepts that can be measured on the motion itself, and so need nobody's labels.

Lengths are metres on the features' standard body, whose hips stand 0.9 m high.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from locate_core.arrays import Bools, Floats
from locate_core.features.body import STEP_S, body_features, parts_of
from locate_core.geometry import length
from locate_core.labels.span import UNNAMED, Span

_SHORTEST_STEPS = 2
_LONGEST_MOVEMENT_S = 6


def measure(joints: Floats) -> dict[str, Bools]:
    """Whether each concept holds, at each step of a take at the model's rate."""
    parts = parts_of(body_features(joints))
    heights, gaps, upright = parts["heights"], parts["gaps"], parts["bones"][:, 1]
    across, _, ahead = _smooth(parts["velocities"][:, :3], 7).T
    rise, spin = _smooth(parts["velocities"][:, 1], 5), _smooth(parts["spin"][:, 0], 7)
    speeds, travel = _smooth(parts["speeds"], 7), np.hypot(across, ahead)
    effort, feet = speeds.mean(1), speeds[:, 4:6].max(1)
    left_arm, right_arm = _smooth(length(parts["wrist_velocities"].reshape(-1, 2, 3)), 5).T
    hips, head, hands, ankles = heights[:, 0], heights[:, 1], heights[:, 6:], heights[:, 4:6]
    lifted = _smooth(ankles[:, 0] - ankles[:, 1], 5)
    thighs = parts["bones"].reshape(len(hips), -1, 3)[:, 4:6]
    later, earlier = _shifted(travel, 4), _shifted(travel, -4)

    placed, tall = travel < 0.3, (hips > 0.78) & (upright > 0.9)
    sideways = (abs(across) > 0.25) & (abs(across) > abs(ahead))
    arms = np.maximum(left_arm, right_arm)
    soaring = parts["velocities"][:, 1] > 0.9 + 0.15 * travel
    jump = _widen(soaring & (_shifted(ankles.min(1) - _smooth(ankles.min(1), 15), 1) > 0.06), 9, 1)
    kicking = (ankles.max(1) - ankles.min(1) > 0.4) & (parts["speeds"][:, 4:6].max(1) > 2.5)
    running = (_smooth(travel, 5) > 1.9) & ~jump
    striding = _widen((travel > 0.28) & (feet > 0.4) & (hips > 0.6), 3) & ~running & ~jump
    lasting = _widen(_smooth(striding, 11) > 0.95, 11) & striding
    return {
        "walk": lasting,
        "step": striding & ~lasting,
        "run": running,
        "jump": jump,
        "kick": _widen(kicking & (travel < 1.2) & (upright > 0.5), 7) & ~jump,
        "stand": tall & (feet < 0.15) & (effort < 0.2),
        "turn": _widen(abs(spin) > 0.9, 3),
        "sit": _widen((thighs[..., 1].min(1) > -0.5) & (hips < 0.66) & (upright > 0.7), 5) & placed,
        "bend": _widen((upright < 0.7) & (upright > -0.5) & (hips > 0.55), 5),
        "kneel": (heights[:, 2:4].min(1) < 0.13) & (hips > 0.3) & (upright > 0.6),
        "forward": ahead > 0.35,
        "backward": ahead < -0.25,
        "sideways": sideways,
        "straight": (ahead > 0.4) & (abs(_smooth(spin, 15)) < 0.2),
        "turn left": spin > 0.6,
        "turn right": spin < -0.6,
        "spin": abs(spin) > 3.5,
        "up": rise > 0.18,
        "down": rise < -0.18,
        "low": hips < 0.55,
        "fast": effort > 1.4,
        "sprint": travel > 3.8,
        "start": (later - earlier > 0.5) & (earlier < 0.4),
        "stop": (earlier - later > 0.5) & (later < 0.4),
        "still": effort < 0.1,
        "stand up": (rise > 0.15) & (_shifted(hips, -5) < 0.58) & (feet < 0.6),
        "lie": (head < 0.4) & (hips < 0.3),
        "upside down": ankles.max(1) - head > 0.3,
        "one leg": (abs(lifted) > 0.18) & (speeds[:, 4:6].min(1) < 0.2),
        "t pose": (gaps[:, 0] > 1.25) & (effort < 0.25) & tall,
        "arms up": (hands.max(1) - head > 0.05) & (upright > 0.6),
        "hands together": gaps[:, 0] < 0.2,
        "arm movement": (arms > 0.9) & placed,
        "leg movement": (feet > 0.7) & placed,
        "left arm": left_arm - right_arm > 0.3,
        "right arm": right_arm - left_arm > 0.3,
        "left leg": lifted > 0.15,
        "right leg": lifted < -0.15,
        UNNAMED: _widen(_smooth(parts["speeds"].max(1), 3) > 0.35, 3),
    }


def measured_spans(joints: Floats) -> Iterator[Span]:
    """Each run of a concept. A movement counts as distinct only if rest comes before and after."""
    for name, holds in measure(joints).items():
        edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
        for first, stop in edges.tolist():
            bounded = (
                first > 0 and stop < len(holds) and stop - first < _LONGEST_MOVEMENT_S / STEP_S
            )
            if stop - first >= _SHORTEST_STEPS and (
                name != UNNAMED or (bounded and stop - first > 6)
            ):
                yield Span(name, first * STEP_S, stop * STEP_S)


def _smooth(values: Floats | Bools, steps: int) -> Floats:
    return uniform_filter1d(values.astype(np.float32), steps, axis=0, mode="nearest")


def _widen(holds: Bools, steps: int, lag: int = 0) -> Bools:
    return maximum_filter1d(holds, steps, origin=lag)


def _shifted(values: Floats, steps: int) -> Floats:
    return values[(np.arange(len(values)) + steps).clip(0, len(values) - 1)]
