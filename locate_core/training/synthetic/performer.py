"""Stage a performance: choose its actions, lay them out in time, and bring the poses to life."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from locate_core.arrays import Floats
from locate_core.training.synthetic import rig
from locate_core.training.synthetic.captions import captions
from locate_core.training.synthetic.keyframes import (
    freehand,
    jitter,
    nameless_keys,
    posed,
    read_keys,
)
from locate_core.training.synthetic.kinematics import solve
from locate_core.training.synthetic.scripts import POSTURES, SCRIPTS, Script, pick

FPS = 30
SHORTEST_S = 4.0
LAST_START_S = 7.5  # no action starts later, which keeps most performances under 12 s
OPENING_POSTURES = {
    "standing": 0.85,
    "seated": 0.12,
    "supine": 0.01,
    "prone": 0.01,
    "kneeling": 0.01,
}
NAMELESS_SHARE = 0.1
RIGHT_HANDED_SHARE = 0.65
REPEATED_SHARE = 0.18
SHUFFLES_PER_S = 0.12
HABIT = rig.per_channel(trunk=(3, 1, 2.5), head=(7, 2.5, 4), elbows=6, knees=3, shrug=3)
SWAY = rig.per_channel(
    both=(0.012, 0.005, 0.018),
    hips=(0.016, 0.002, 0.01),
    trunk=(1.3, 1, 2.5),
    head=(3, 1.5, 6),
    elbows=3,
)


@dataclass(frozen=True)
class Action:
    """A span from leaving rest to being back at rest. A nameless one has no captions."""

    name: str
    start_s: float
    end_s: float
    captions: tuple[str, ...]


@dataclass(frozen=True)
class Performance:
    joints: Floats  # [T, 22, 3] in metres at 30 fps, Y up, facing +Z
    actions: list[Action]


def performance(random: np.random.Generator) -> Performance:
    """Some seconds of idling, with one to three actions, each of which may be repeated."""
    posture = str(random.choice(list(OPENING_POSTURES), p=list(OPENING_POSTURES.values())))
    stage = Stage(posture, random)
    for _ in range(random.integers(1, 4)):
        if stage.now_s < LAST_START_S:
            stage.perform(_choose(stage.posture, random))
    return stage.finish()


class Stage:
    """A performance in the making: its keyframes so far, and how the performer now rests."""

    def __init__(self, posture: str, random: np.random.Generator) -> None:
        self.random = random
        self.posture = posture
        self.rest = posed(pick(POSTURES[posture], random), random)
        self.origin = np.zeros(rig.CHANNEL_COUNT)  # how far steps have taken the hips and feet
        self.times_s = [0.0]
        self.poses = [self.rest]
        self.actions: list[Action] = []
        self._wait(random.uniform(0.2, 1.8))

    @property
    def now_s(self) -> float:
        return self.times_s[-1]

    def perform(self, script: Script) -> None:
        """Add the action, perhaps two or three times over, and a pause."""
        random = self.random
        script = pick(script.variants(), random)
        side = "right" if random.random() < RIGHT_HANDED_SHARE else "left"
        sided = rig.mirror if side == "right" else np.copy
        style = pick(script.keys, random)
        rest = sided(self.rest)
        reading = read_keys(style, rest, random)
        if script.freehand:
            reading = freehand(reading, random)
        # Gravity leaves a jump little choice of tempo.
        stretch = random.lognormal(0, 0.1) if "air=" in style else random.lognormal(0.06, 0.24)
        seated = self.posture == "seated" and not script.end
        discrete = "(" not in style and not script.end
        repeats = random.integers(2, 4) if discrete and random.random() < REPEATED_SHARE else 1

        for _ in range(repeats):
            start_s = self.now_s
            keys = jitter(reading, rest, random)
            poses = sided(keys.poses)
            for duration_s, pose in zip(stretch * keys.durations_s, poses, strict=True):
                self._key(duration_s, pose)
            self._settle(script, poses[-1], stretch, sided)
            said = (
                captions(script, side, stretch, keys.count, seated, random) if script.name else ()
            )
            self.actions.append(Action(script.name, start_s, self.now_s, said))
            self._wait(random.uniform(0.02, 0.4))
            if self.now_s > LAST_START_S:
                break
        self._wait(0.01 + 1.6 * random.random() ** 1.5)

    def finish(self) -> Performance:
        self._wait(max(SHORTEST_S - self.now_s, 0.1))
        poses = _interpolate(np.array(self.times_s), np.array(self.poses), self.random)
        _shuffle(poses, self.random)
        joints = solve(_enliven(poses, self.random), self.random)
        return Performance(joints.astype(np.float32), self.actions)

    def _settle(
        self, script: Script, last: Floats, stretch: float, sided: Callable[[Floats], Floats]
    ) -> None:
        """Come to rest, taking longer from further away."""
        if script.end:
            self.posture = script.end
            self.rest = sided(posed(pick(POSTURES[script.end], self.random), self.random))
        if script.travels:
            step = np.zeros(rig.CHANNEL_COUNT)
            step[rig.HIPS] = last[rig.HIPS] * (1, 0, 1)
            step[rig.FEET] = step[rig.HIPS] * [[1, 1, 1], [-1, 1, 1]]
            self.origin = self.origin + step
            last = last - step
        away = np.abs(last - self.rest)
        distance = max(
            away[rig.HANDS].max(), 2.5 * away[rig.HIPS].max(), away[rig.TRUNK].max() / 50
        )
        seconds = (0.3 + 0.33 * distance) * np.sqrt(stretch) * self.random.uniform(0.85, 1.25)
        self._key(seconds, self.rest)

    def _wait(self, seconds: float) -> None:
        self._key(seconds, self.rest)

    def _key(self, seconds: float, pose: Floats) -> None:
        self.times_s.append(self.now_s + float(seconds))
        self.poses.append(pose + self.origin)


def _choose(posture: str, random: np.random.Generator) -> Script:
    if posture == "standing" and random.random() < NAMELESS_SHARE:
        return Script("", [nameless_keys(random)])
    scripts, chances = _repertoire(posture)
    return scripts[random.choice(len(scripts), p=chances)]


@cache
def _repertoire(posture: str) -> tuple[list[Script], Floats]:
    """What can be done from a posture, and the chance of each."""
    scripts = [s for s in SCRIPTS if s.start == posture or (s.seated and posture == "seated")]
    weights = np.array([script.weight for script in scripts])
    return scripts, weights / weights.sum()


def _interpolate(times_s: Floats, keys: Floats, random: np.random.Generator) -> Floats:
    """[T, channels]: curves that never overshoot a key, with hands that swing clear of the body."""
    radii = np.linalg.norm(keys[:, rig.HANDS], axis=-1)
    frames_s = np.arange(int(times_s[-1] * FPS) + 1) / FPS
    curves = PchipInterpolator(times_s, np.hstack([keys, radii]))(frames_s)
    poses, arc = curves[:, :-2], curves[:, -2:, None]

    hands = poses[:, rig.HANDS]
    chord = np.linalg.norm(hands, axis=-1, keepdims=True)
    hands += np.maximum(0.8 * arc - chord, 0) * (random.uniform(0.1, 0.6), 0, 1.2)
    swing = np.clip(random.uniform(0.15, 0.6) + 2 * poses[:, rig.STRAIGHT, None, None], 0, 1)
    chord = np.linalg.norm(hands, axis=-1, keepdims=True)
    poses[:, rig.HANDS] = hands * (1 + swing * (arc / chord - 1))
    return gaussian_filter1d(poses, random.uniform(0.8, 1.4), axis=0, mode="nearest")


def _enliven(poses: Floats, random: np.random.Generator) -> Floats:
    """Add the performer's habits, slow sway, and the way that trunk and head follow the arms."""
    left, right = (poses[:, hand] - poses[0, hand] for hand in rig.HANDS)
    follow = random.uniform(0, 1, 6)
    poses[:, rig.TRUNK[0]] += 3 * follow[0] * (left + right) @ (0, -0.5, 1)
    poses[:, rig.TRUNK[1]] -= 4 * follow[1] * (left - right)[:, 1]
    poses[:, rig.TRUNK[2]] += 14 * follow[2] * (left - right) @ (0.7, 0, -0.8)
    poses[:, rig.HIPS] += 0.03 * follow[4] * (left - right) @ np.diag([1, 0, 0.7])
    effort = np.linalg.norm(np.gradient(left + right, axis=0), axis=1) * FPS
    poses[:, rig.HIPS[1]] -= 0.025 * follow[5] ** 2 * np.tanh(gaussian_filter1d(effort, 6) / 3)
    poses[:, rig.HEAD[2]] -= follow[3] * poses[:, rig.TRUNK[2]]

    times_s = np.arange(len(poses))[:, None] / FPS
    waves = np.sin(2 * np.pi * (times_s * random.uniform(0.04, 0.5, 12) + random.random(12)))
    sway = waves @ random.normal(0, 0.4, (12, rig.CHANNEL_COUNT)) * random.uniform(0.2, 1.2)
    return poses + SWAY * sway + HABIT * random.normal(size=rig.CHANNEL_COUNT)


def _shuffle(poses: Floats, random: np.random.Generator) -> None:
    """Now and then, move a foot a little, as people do without meaning anything by it."""
    times_s = np.arange(len(poses)) / FPS
    for _ in range(random.poisson(SHUFFLES_PER_S * times_s[-1])):
        foot = rig.FEET[random.integers(2)]
        progress = np.clip(
            (times_s - random.uniform(0.2, times_s[-1])) / random.uniform(0.4, 0.7), 0, 1
        )
        shift = random.normal(0, (0.025, 0, 0.06))
        poses[:, foot] += np.sin(np.pi / 2 * progress)[:, None] ** 2 * shift
        poses[:, foot[1]] += random.uniform(0.01, 0.04) * np.sin(np.pi * progress) ** 2
