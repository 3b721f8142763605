import numpy as np
import pytest
import torch

from locate_core.body.skeleton import Joint as J
from locate_core.features.body import body_features
from locate_core.features.snippets import SNIPPET_SIZE, snippets
from locate_core.features.windows import windows
from locate_core.geometry import rotation_matrices
from locate_core.locate.config import DecodingConfig
from locate_core.locate.decoder import Guesses
from locate_core.locate.decoding import decode
from locate_core.locate.encoder import Memory
from locate_core.locate.model import LocATe, Output
from locate_core.motion.formats import read_motion
from locate_core.training.recipe import recipe_for


@pytest.fixture(scope="module")
def joints(sample):
    return read_motion(sample).joints_at(30)


def moved(joints):
    return (1.2 * joints @ rotation_matrices(np.array([0, 2.0, 0])).T + [3, 0.7, -2]).astype(
        np.float32
    )


def test_the_papers_input_is_100_snippets_about_the_pelvis_with_hips_along_one_axis(joints):
    poses = snippets(joints).reshape(100, 8, 22, 3)
    assert np.abs(poses[:, :, J.PELVIS]).max() == 0
    assert np.abs((poses[:, :, J.LEFT_HIP] - poses[:, :, J.RIGHT_HIP])[..., 1:]).max() < 1e-5
    np.testing.assert_allclose(snippets(moved(joints)), 1.2 * snippets(joints), atol=1e-4)
    assert snippets(joints[:3]).shape == (100, SNIPPET_SIZE)


def test_steps_ignore_size_heading_place_and_floor(joints):
    np.testing.assert_allclose(body_features(moved(joints)), body_features(joints), atol=2e-3)


def test_the_paper_preset_has_the_printed_shape():
    recipe = recipe_for("paper")
    network = LocATe(recipe.model, 20)
    assert (len(network.encoder.layers), len(network.decoder.layers)) == (4, 4)
    assert network.encoder.layers[0].attention.shape[:2] == (4, 1)
    assert network(torch.randn(1, 100, SNIPPET_SIZE)).memory.entries.shape == (1, 100, 256)
    assert (recipe.loss.beta, recipe.loss.gamma) == (0.99, 2)


@pytest.mark.parametrize("two_stage", [True, False])
@pytest.mark.parametrize("refine", [True, False])
def test_refinement_and_the_first_stage_switch_off(two_stage, refine):
    changes = ["model.width=16", f"model.two_stage={two_stage}", f"model.refine={refine}"]
    network = LocATe(recipe_for("paper", changes).model, 3).eval()
    network.decoder.heads.regress[-1].bias.data[0] = 0.1  # each layer shifts the spans it is given
    output = network(torch.randn(1, 100, SNIPPET_SIZE))
    assert (output.first_stage is not None) == two_stage
    assert torch.equal(output.layers[0].spans, output.layers[-1].spans) != refine


@pytest.mark.parametrize(("nms", "kept"), [(True, 2), (False, 3)])
def test_nms_is_optional(nms, kept):
    guesses = Guesses(
        torch.tensor([[[2.0], [1], [0]]]), torch.tensor([[[1.0, 9], [1.5, 9], [12, 15]]])
    )
    output = Output([guesses], None, None, Memory(None, None, [16]))
    scores, _ = decode(
        output, torch.tensor([[0.0, 16]]), DecodingConfig(nms=nms), torch.tensor([0.01])
    )
    assert (scores > 0.01).sum() == kept


@pytest.mark.parametrize("copies", [1, 3, 11])
def test_windows_are_bounded_and_each_moment_has_one_owner(joints, copies):
    long = np.concatenate([joints[:: (-1) ** copy] for copy in range(copies)])
    cut = windows(long[:, None])
    borders = [time for window in cut for time in window.owns_s]
    assert borders[1:-1:2] == borders[2::2]
    assert (borders[0], borders[-1]) == (0, len(long) / 30)
    assert max(len(window.features) for window in cut) <= 544
