import numpy as np
import pytest

from locate_core.achpl.retracking import retrack
from locate_core.errors import InputError
from locate_core.labels.boxes import iou
from locate_core.labels.tracks import Track
from tests.achpl.tiny import actor_box


def test_it_follows_the_actor_up_to_a_persons_next_keyframe(walk):
    wrong = Track.from_boxes(dict.fromkeys(range(30), (100, 10, 130, 50)))
    track = wrong.with_box(5, actor_box(5)).with_box(20, (1, 2, 30, 40))
    boxes = dict(retrack(walk, track, 5))
    assert list(boxes) == list(range(5, 20))
    track = track.retracked(boxes)
    assert min(iou(np.array(track.box_at(n)), np.array(actor_box(n))) for n in boxes) > 0.7
    assert [track.box_at(n) for n in (4, 20, 25)] == [
        wrong.box_at(4),
        (1, 2, 30, 40),
        wrong.box_at(25),
    ]


def test_proposals_guide_it_without_undoing_the_correction(walk):
    margins = np.array([-4, -8, 4, 0])
    proposed = {n: [tuple(np.add(actor_box(n), [0, 0, 0, n]))] for n in range(30)}
    track = Track().with_box(0, tuple(actor_box(0) + margins))
    _, last = list(retrack(walk, track, 0, proposed))[15]
    assert last == pytest.approx(proposed[15][0] + margins, abs=4)


@pytest.mark.parametrize("box", [None, (5, 5, 7, 60), (500, 5, 600, 60)])
def test_there_must_be_something_to_follow(walk, box):
    with pytest.raises(InputError, match="box"):
        list(retrack(walk, Track().with_box(0, box), 0))
