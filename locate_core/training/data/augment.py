"""Making one take look like many: other performers, rigs and sensors."""

import re
from functools import cache

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import MIRRORED
from locate_core.features.body import BONES, LOOSE_BONES
from locate_core.features.extractors import People
from locate_core.motion.resample import interpolate
from locate_core.training.recipe import AugmentConfig

_NOISY_SHARE = 0.4
_WANDER_FRAMES = 6
_MIRROR = np.array([-1, 1, 1], np.float32)
_SIDED = re.compile(r"(?<![a-z])(left|right|(?:(?:counter|anti)[- ]?)?clock ?wise)", re.IGNORECASE)


def random_speed(config: AugmentConfig, random: np.random.Generator) -> float:
    return float((1 + config.speed) ** random.uniform(-1, 1))


def perform(
    people: People,
    positions: Floats,
    mirrored: bool,
    config: AugmentConfig,
    random: np.random.Generator,
) -> People:
    """`people` at the frame `positions`, perhaps through a noisy sensor."""
    people = interpolate(people, positions)
    if mirrored:
        people = people[:, :, MIRRORED] * _MIRROR
    if config.noise_m and random.random() < _NOISY_SHARE:
        people += random.uniform(0, config.noise_m) * random.standard_normal(
            people.shape, np.float32
        )
    if config.wander_m and random.random() < _NOISY_SHARE:
        knots = random.standard_normal((len(people) // _WANDER_FRAMES + 2, *people.shape[1:]), "f4")
        wander = interpolate(knots * abs(knots), np.arange(len(people)) / _WANDER_FRAMES)
        people += random.uniform(0, config.wander_m) * wander
    return people


def random_bend(config: AugmentConfig, random: np.random.Generator) -> Floats:
    bend = config.bend * random.standard_normal((len(BONES), 3), np.float32)
    bend[LOOSE_BONES] *= 2.5
    return bend


@cache
def mirrored_text(text: str) -> str:
    """What is true of the motion in a mirror: left for right, and clockwise for its opposite."""

    def opposite(match: re.Match[str]) -> str:
        word = match[0].lower()
        turning = "counterclockwise" if word.startswith("clock") else "clockwise"
        return {"left": "right", "right": "left"}.get(word, turning)

    return _SIDED.sub(opposite, text)
