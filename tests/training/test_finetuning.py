"""Which network answers for each class of a fine-tuned model."""

import math
from dataclasses import astuple

import pytest
import torch

from locate_core.labels.span import Span
from locate_core.locate.card import Card
from locate_core.locate.proposer import Proposer
from locate_core.motion.formats import read_motion
from locate_core.training.data.dataset import Dataset, TrainingTake
from locate_core.training.finetuning import combined, starting_network
from locate_core.training.job import TrainingJob
from locate_core.training.recipe import recipe_for
from tests.synthetic import acted


def test_a_redefined_class_is_taken_over_and_the_rest_stay_exactly_as_they_were(sample):
    old, motion = Proposer.load(device="cpu"), read_motion(sample)
    [before] = old.propose([motion], 0.1)
    [shown] = old.propose([motion])
    walks = [span for span in shown if span.label == "walk"]
    waving, waves = acted(0, 24, actions=("wave",))
    takes = [
        TrainingTake("a", motion, walks, math.inf),
        TrainingTake("b", waving, [Span("kneel", s.start_s, s.end_s) for s in waves], math.inf),
    ]
    data = Dataset(["walk", "kneel"], takes, takes[:1])
    job = TrainingJob(data, recipe_for("default", (), old.card), torch.device("cpu"), old)
    network, _ = starting_network(job, old)
    part = old.card.parts[0].model_copy(update={"classes": data.classes, "model": network.config})
    model = combined(job, old, Proposer([network.eval()], Card(name="", parts=[part]), job.device))

    tuned, kept = (part.classes for part in model.card.parts)
    assert walks and "kneel" in tuned and "walk" in kept
    assert sorted(model.card.classes) == sorted(old.card.classes)
    [after] = model.propose([motion], 0.1)
    assert [astuple(s)[:4] for s in after if s.label != "kneel"] == [
        pytest.approx(astuple(s)[:4], abs=1e-4) for s in before if s.label != "kneel"
    ]
