"""Turn a script's keys into poses, with the variation of a person who never does it twice alike."""

import re
from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Floats
from locate_core.training.synthetic import rig
from locate_core.training.synthetic.scripts import PLACES, POSES, pick

RANGE = re.compile(r"(-?[\d.]+)~(-?[\d.]+)")
LOOP = re.compile(r"([\d.]+) (times|loops)\((.*?)\)", re.DOTALL)
GRIP = np.array([-0.24, 0.03, 0, -0.24, -0.03, -0.03])  # from the chest's middle to each shoulder
ORBIT_KEYS = 8
KEY_JITTER = rig.per_channel(both=0.018, trunk=1.2, head=1.5, elbows=3)
AMPLIFIED = rig.per_channel(trunk=1, head=1, shrug=1, air=1)


@dataclass(frozen=True)
class Keyframes:
    durations_s: Floats  # [K]: of the move to each pose
    poses: Floats  # [K, channels]
    count: int = 0  # of repetitions, where a caption may count them


def draw_ranges(text: str, random: np.random.Generator) -> str:
    """The text with named poses written out, and a number drawn for each `low~high`."""

    def draw(match: re.Match[str]) -> str:
        low, high = sorted(map(float, match.groups()))
        return f"{random.uniform(low, high):.3f}"

    return RANGE.sub(draw, re.sub(r"<(\w+)>", lambda match: POSES[match[1]], text))


def posed(text: str, random: np.random.Generator) -> Floats:
    """[channels]: the pose that one key's settings describe."""
    neutral = np.zeros(rig.CHANNEL_COUNT)
    return _key(draw_ranges(text, random).split(), neutral, neutral)[0]


def read_keys(text: str, rest: Floats, random: np.random.Generator) -> Keyframes:
    """One performer's reading of a script, from the pose `rest`, without the way back to it."""
    durations: list[float] = []
    poses = [rest]

    def extend(keys: str) -> None:
        for key in filter(str.strip, keys.split("|")):
            seconds, *settings = key.split()
            steps = _key(settings, poses[-1], rest)
            poses.extend(steps)
            durations.extend([float(seconds) / len(steps)] * len(steps))

    opening, *loop = LOOP.split(draw_ranges(text, random))
    extend(opening)
    count = 0
    if loop:
        repeats, kind, cycle, closing = loop
        first = len(poses)
        for _ in range(round(float(repeats))):
            extend(cycle)
        # Cycles grow or shrink about their last pose, so that a contact there stays a contact.
        size = random.uniform(0.75, 1.2)
        poses[first:] = [poses[-1] + size * (pose - poses[-1]) for pose in poses[first:]]
        extend(closing)
        if kind == "times":
            count = round(float(repeats))

    moves = np.array(poses[1:]) - rest
    moves *= 1 + AMPLIFIED * random.uniform(-0.2, 0.2)
    moves[:, rig.HANDS] += _used(moves)[..., None] * random.normal(0, (0.025, 0.05, 0.04))
    moves[:, rig.ELBOWS] += _used(moves) * random.normal(0, 12)
    return Keyframes(np.array(durations), rest + moves, count)


def freehand(keys: Keyframes, random: np.random.Generator) -> Keyframes:
    """A shape drawn at any size, and half of the time from its other end."""
    poses, durations = keys.poses.copy(), keys.durations_s.copy()
    path = poses[:, rig.HANDS[0, :2]]
    centre = (path.min(axis=0) + path.max(axis=0)) / 2
    size = random.uniform(0.65, 1.35) * random.uniform(0.9, 1.1, 2)
    poses[:, rig.HANDS[0, :2]] = centre + size * (path - centre)
    if random.random() < 0.5:
        poses, durations[1:] = poses[::-1], durations[:0:-1]
    return Keyframes(durations, poses, keys.count)


def jitter(keys: Keyframes, rest: Floats, random: np.random.Generator) -> Keyframes:
    """One repetition: slightly different in the timing and the pose of each key."""
    noise = KEY_JITTER * random.normal(size=keys.poses.shape)
    noise[:, rig.HANDS] *= _used(keys.poses - rest)[..., None]
    durations = keys.durations_s * random.lognormal(0, 0.09, len(keys.poses))
    return Keyframes(durations, keys.poses + noise, keys.count)


def nameless_keys(random: np.random.Generator) -> str:
    """The keys of a movement that means nothing."""
    hand, trunk = "-.3~.7,-.6~.7,.2~.7", "trunk=-5~20,-12~12,-25~25"
    setting = pick(
        [
            f"hand={hand} elbow=-10~50",
            f"hand={hand} {trunk}",
            f"both={hand} elbows=-10~50",
            f"hand={hand} off={hand}",
            f"hand={hand} off={hand} {trunk} hips=-.08~.08,-.2~0,0",
            f"foot=-.1~.3,.05~.35,-.3~.4 off={hand}",
        ],
        random,
    )
    keys = "|".join([f".3~.6 {setting}"] * random.integers(1, 5))
    return pick([keys, keys, f".5 {setting} | 2~3 loops(.3 {setting} | .3 {setting})"], random)


def _used(moves: Floats) -> Floats:
    """[K, 2]: how far each hand has left its rest, from 0 to 1."""
    return np.minimum(3 * np.abs(moves[:, rig.HANDS]).max(axis=-1), 1)


def _key(settings: list[str], previous: Floats, rest: Floats) -> Floats:
    """[1, channels]: the previous pose with the settings applied; more rows for an orbit."""
    poses = previous[None].copy()
    for setting in settings:
        control, operator, value = re.split(r"([+@]?=)", setting)
        channels = rig.CONTROLS[control]
        if value == "rest":
            poses[:, channels] = rest[channels]
        elif operator == "+=":
            poses[:, channels] += _offset(control, value)
        elif operator == "@=":
            radius, tangent = (_offset(control, part) for part in value.split("/"))
            angles = np.linspace(0, 2 * np.pi, ORBIT_KEYS + 1)[1:, None]
            poses = np.broadcast_to(poses, (ORBIT_KEYS, rig.CHANNEL_COUNT)).copy()
            poses[:, channels] += (np.cos(angles) - 1) * radius + np.sin(angles) * tangent
        else:
            poses[:, channels] = _offset(control, PLACES.get(value, value))
            if control == "grip":
                poses[:, channels] += GRIP
            for hand, carried in zip(rig.HANDS, rig.CARRIED, strict=True):
                if hand[0] in channels:
                    poses[:, carried] = value in PLACES
    return poses


def _offset(control: str, value: str) -> Floats:
    """A value for each of the control's channels. Gripping hands go the same way, not mirrored."""
    numbers = [float(number) for number in value.split(",")]
    offset = np.array(numbers * (len(rig.CONTROLS[control]) // len(numbers)))
    if control == "grip":
        offset[3] *= -1
    return offset
