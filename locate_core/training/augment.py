"""Making one take look like many: other performers, rigs and sensors."""

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import MIRRORED
from locate_core.features.body import BONES, LOOSE_BONES
from locate_core.motion.resample import interpolate
from locate_core.training.recipe import AugmentConfig

_NOISY_SHARE = 0.4
_MIRROR = np.array([-1, 1, 1], np.float32)


def random_speed(config: AugmentConfig, random: np.random.Generator) -> float:
    return float((1 + config.speed) ** random.uniform(-1, 1))


def perform(
    joints: Floats, positions: Floats, config: AugmentConfig, random: np.random.Generator
) -> Floats:
    """`joints` at the frame `positions`, perhaps mirrored, perhaps through a noisy sensor."""
    joints = interpolate(joints, positions)
    if random.random() < config.mirror:
        joints = joints[:, MIRRORED] * _MIRROR
    if config.noise_m and random.random() < _NOISY_SHARE:
        joints += random.uniform(0, config.noise_m) * random.standard_normal(
            joints.shape, np.float32
        )
    return joints


def random_bend(config: AugmentConfig, random: np.random.Generator) -> Floats:
    bend = config.bend * random.standard_normal((len(BONES), 3), np.float32)
    bend[LOOSE_BONES] *= 2.5
    return bend
