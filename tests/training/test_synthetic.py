import re

import numpy as np
import pytest

from locate_core.body.skeleton import PARENTS, Joint
from locate_core.training.synthetic import NAMES, performance
from locate_core.training.synthetic.performer import FPS, Stage
from locate_core.training.synthetic.scripts import SCRIPTS


def perform(script, seed=0):
    stage = Stage(script.start, np.random.default_rng(seed))
    stage.perform(script)
    return stage.finish()


def named(name):
    return next(script for script in SCRIPTS if script.name == name)


@pytest.fixture(scope="module")
def takes():
    """Every variant of every script, and some performances as training gets them."""
    variants = [variant for script in SCRIPTS for variant in script.variants()]
    scripted = [perform(variant, seed) for seed, variant in enumerate(variants)]
    return scripted + [performance(np.random.default_rng(seed)) for seed in range(60)]


def test_a_seed_decides_the_performance():
    first, again, other = (performance(np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert first.joints.dtype == np.float32
    assert np.array_equal(first.joints, again.joints)
    assert first.actions == again.actions != other.actions


def test_bones_keep_their_length(takes):
    for take in takes:
        lengths = np.linalg.norm(take.joints - take.joints[:, PARENTS], axis=-1)[:, 1:]
        assert np.ptp(lengths, axis=0).max() < 0.005, take.actions


def test_the_body_starts_on_the_floor_and_never_sinks_into_it(takes):
    for take in takes:
        assert take.joints[..., 1].min() >= 0, take.actions
        assert take.joints[0, :, 1].min() < 0.06, take.actions


def test_spans_are_in_order_and_inside_the_take(takes):
    for take in takes:
        times = [time for action in take.actions for time in (action.start_s, action.end_s)]
        assert (np.diff([0, *times, len(take.joints) / FPS]) > 0).all()


def test_named_actions_have_finished_captions(takes):
    actions = [action for take in takes for action in take.actions]
    assert {action.name for action in actions} == {"", *NAMES}
    for action in actions:
        assert len(action.captions) >= 3 if action.name else not action.captions
        assert not re.search(r"[{}$]", " ".join([action.name, *action.captions]))


def test_a_caption_names_the_hand_that_moves():
    sides = set()
    for seed in range(12):
        take = perform(named("wave"), seed)
        left, right = np.ptp(take.joints[:, [Joint.LEFT_WRIST, Joint.RIGHT_WRIST], 1], axis=0)
        said = set(re.findall("left|right", " ".join(take.actions[0].captions)))
        assert said <= {"left" if left > right else "right"}
        sides |= said
    assert sides == {"left", "right"}


def test_a_step_to_the_left_ends_at_positive_x():
    for seed in range(6):
        take = perform(named("step").variant("to the {side}"), seed)
        leftward = take.joints[-1, Joint.PELVIS, 0] > 0
        assert leftward == ("left" in " ".join(take.actions[0].captions))


def test_clockwise_is_as_the_performer_sees_it():
    for seed in range(12):
        take = perform(named("draw a circle"), seed)
        (action, *_) = take.actions
        wrists = take.joints[:, [Joint.LEFT_WRIST, Joint.RIGHT_WRIST]]
        path = wrists[:, np.ptp(wrists[..., 1], axis=0).argmax()]
        rightward, upward = -path[:, 0], path[:, 1]
        swept_area = np.sum(rightward * np.roll(upward, -1) - upward * np.roll(rightward, -1))
        assert (swept_area > 0) == ("counterclockwise circle" in action.captions)
