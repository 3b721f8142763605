from itertools import islice

import numpy as np
import pytest
import torch

from locate_core.achpl.attention import select
from locate_core.achpl.config import PRESETS
from locate_core.achpl.flow import Flow
from locate_core.achpl.linking import Linker
from locate_core.achpl.perception import steps
from locate_core.achpl.predictor import event_error, geometry_error
from locate_core.errors import InputError
from locate_core.labels.boxes import iou
from locate_core.video.video import VideoInfo
from tests.achpl.tiny import actor_box, scene, tiny_model


def fit(track, drift=0):
    return np.mean(
        [iou(np.array(track.box_at(n)), np.array(actor_box(n, drift))) for n in range(30)]
    )


def weights_of(model):
    return {name: values.clone() for name, values in model.learner.predictor.state_dict().items()}


@pytest.mark.parametrize("drift", [0, 2])
def test_the_top_tube_is_the_actor_even_when_the_camera_follows_them(tmp_path, drift):
    tubes = tiny_model().run(scene(tmp_path / "scene.mp4", drift=drift)).finish()
    assert fit(tubes[0], drift) > 0.8
    assert tubes[0].runs() == [(0, 30)]
    assert len(tubes[0].thinned().keyframes) <= 5


def test_a_bystander_gets_a_tube_only_in_a_group(walk):
    linker, still = Linker(walk), Flow(*np.zeros((2, 0, 2)))
    boxes = np.array([[0.1, 0.1, 0.4, 0.9], [0.6, 0.1, 0.9, 0.9]])
    for frame in range(30):
        linker.step(frame, still, boxes, np.ones(2), np.array([2, 0.2]), np.ones(2, bool))
    presets = PRESETS["default"], PRESETS["default"].for_group()
    assert [len(linker.tubes(preset.min_share)) for preset in presets] == [1, 2]


def test_the_paper_preset_steps_on_every_frame(walk):
    model = tiny_model("paper", cells=25)
    assert fit(model.run(walk).finish()[0]) > 0.8
    assert model.learner.steps == 29


def test_every_frame_is_reported_once_and_agrees_with_its_tube(walk):
    run = tiny_model().run(walk)
    sightings = list(run)
    number, tube = next(iter(run.tubes().items()))
    assert [sighting.frame for sighting in sightings] == list(range(30))
    for sighting in sightings[1:]:
        assert sighting.actors[number] == pytest.approx(tube.box_at(sighting.frame))
        assert (len(sighting.actors), len(sighting.others)) == (1, 1)
    heat = sightings[-1].heat
    column = (heat.max(0).argmax() + 0.5) / heat.shape[1] * walk.width
    assert actor_box(24)[0] - 8 < column < actor_box(29)[2] + 8
    assert 0 <= heat.min() < heat.max() <= 1


def test_a_cancelled_run_keeps_its_tubes_and_a_range_stays_in_it(walk):
    run = tiny_model().run(walk)
    assert not run.tubes()
    list(islice(run, 9))
    assert next(iter(run.tubes().values())).runs() == [(0, 9)]
    assert tiny_model().run(walk, 10, 20).finish()[0].runs() == [(10, 20)]


def test_a_video_of_one_frame_gives_its_people(tmp_path):
    assert len(tiny_model().run(scene(tmp_path / "one.mp4", 1)).finish()) == 2


def test_learning_reaches_every_part_and_lowers_the_error(walk):
    model = tiny_model()
    before = weights_of(model)
    model.run(walk, learn=False).finish()
    assert all(torch.equal(values, before[name]) for name, values in weights_of(model).items())
    shares = []
    model.adapt([walk] * 8, shares.append)
    assert shares == sorted(shares) and shares[-1] == 1
    unmoved = [
        name for name, values in weights_of(model).items() if torch.equal(values, before[name])
    ]
    assert not [name for name in unmoved if "weight" in name]
    run = model.run(walk, learn=False)
    run.finish()
    assert run.error < 0.95 * run.idle_error


def test_adapting_stops_when_asked(walk):
    model = tiny_model()
    model.adapt([walk] * 3, stop=lambda: model.learner.steps >= 2)
    assert model.learner.steps == 2


def test_the_rate_drops_when_the_loss_jumps():
    learner = tiny_model().learner
    learner.update(next(learner.predictor.parameters()).sum() * 0 + 1)
    assert [learner.rate(1.4), learner.rate(1.6)] == pytest.approx([3e-3, 3e-4])


def test_state_is_saved_and_reused(walk, tmp_path):
    model, other, path = tiny_model(), tiny_model(), tmp_path / "state.safetensors"
    model.adapt([walk])
    model.learner.save(path)
    other.learner.load(path)
    assert other.learner.steps == model.learner.steps > 0
    assert other.run(walk, learn=False).finish() == model.run(walk, learn=False).finish()
    with pytest.raises(InputError, match="preset 'default', not 'paper'"):
        tiny_model("paper").learner.load(path)
    with pytest.raises(InputError, match="do not fit"):
        tiny_model(hidden=4).learner.load(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"state\.safetensors: .*damaged"):
        other.learner.load(path)


def test_the_losses_are_the_papers():
    before, now, guess = torch.tensor([[[0.0, 0], [1, 1]], [[3, 4], [1, 1]], [[3, 2], [9, 9]]])
    assert event_error(before, now, guess).tolist() == [10, 0]
    start, end = torch.tensor([[0, 0, 4.0, 4], [0.5, 4, 9.5, 8]])
    assert geometry_error(start, end, torch.zeros(4)).item() == pytest.approx(5 + 1)


def test_the_top_cells_select_boxes_by_their_centres_or_by_cover():
    error = np.zeros((16, 16), np.float32)
    error[:, 0], error[8, 8] = np.linspace(0.1, 0.2, 16), 1
    boxes = np.array([[0.4, 0.4, 0.66, 0.66], [0.45, 0.45, 1, 1], [0.7, 0, 1, 0.3]])
    assert select(error, boxes, np.ones(3), PRESETS["paper"]).tolist() == [True, False, False]
    assert select(error, boxes, np.ones(3), PRESETS["default"]).tolist() == [True, True, False]


def test_steps_go_by_time_whatever_the_rate():
    assert steps(np.arange(62) / 60, range(61), 1 / 6) == list(range(0, 61, 10))
    assert steps(np.arange(5) * 10.0, range(4), 1 / 6) == [0, 1, 2, 3]


def test_a_tube_bridges_a_short_gap_but_not_a_long_one():
    linker, still = Linker(VideoInfo("", 100, 100, np.arange(61) / 10)), Flow(*np.zeros((2, 0, 2)))
    for frame in range(0, 60, 2):
        count = int(frame not in range(10, 16) and frame not in range(30, 50))
        ones = np.ones(count)
        linker.step(frame, still, np.array([[0.1, 0.1, 0.4, 0.9]])[:count], ones, ones, ones > 0)
    assert [tube.runs() for tube in linker.tubes().values()] == [[(0, 30)], [(49, 59)]]
