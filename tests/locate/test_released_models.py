"""The fixtures were written by release 0.1.0: a model tuned into two networks, and its proposals."""

import json
from pathlib import Path

import pytest

from locate_core.locate.proposer import Proposer
from tests.synthetic import acted

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.mark.parametrize("min_score", [None, 0.02])
def test_a_released_model_of_two_networks_proposes_what_it_did(min_score):
    model = Proposer.load(FIXTURES / "tuned.safetensors", "cpu")
    wanted = json.loads((FIXTURES / "tuned.json").read_text())[str(min_score)]
    [spans] = model.propose([acted(50)[0]], min_score)
    assert len(model.networks) == 2 and {span.label for span in spans} == {"wave", "hop"}
    assert [[s.label, s.start_s, s.end_s, s.score] for s in spans] == [
        pytest.approx(row, abs=1e-3) for row in wanted
    ]
