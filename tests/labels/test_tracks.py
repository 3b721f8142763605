import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.errors import InputError
from locate_core.labels.boxes import iou
from locate_core.labels.span import Span
from locate_core.labels.tracks import FOREVER, Keyframe, Track

FRAMES = 40
frames = st.integers(0, FRAMES - 5)
boxes = st.builds(
    lambda x, w: (x, x / 2, x + w, x + 2.0 * w), st.integers(0, 99), st.integers(5, 60)
)
tracks = st.dictionaries(
    frames, st.tuples(boxes | boxes | st.none(), st.booleans()), max_size=9
).map(lambda keys: Track()._with(Keyframe(frame, *key) for frame, key in keys.items()))


def square(x):
    return (x, 0.0, x + 10, 10.0)


def shown(track):
    return [box and tuple(np.round(box, 6)) for box in map(track.box_at, range(FRAMES))]


def test_boxes_move_between_keyframes_and_hold_after_them():
    track = Track().with_box(2, square(0)).with_box(6, square(8))
    assert [track.box_at(frame) for frame in (1, 3, 30)] == [None, square(2), square(8)]
    assert track.with_absence(4).runs(10) == [(2, 4), (6, 10)]
    assert list(track.with_absence(8).boxes(20)) == [2, 3, 4, 5, 6, 7]
    assert track.without_keyframe(2).runs() == [(6, FOREVER)]


@pytest.mark.parametrize("box", [(5, 0, 5, 9), (0, 9, 5, 1), (0, 0, np.nan, 9), (0, 0, np.inf, 9)])
def test_what_is_not_a_box_is_refused(box):
    with pytest.raises(InputError, match="is not a box"):
        Keyframe(0, box)


@given(tracks, frames, st.integers(1, 4))
def test_an_absence_changes_no_other_frame(track, start, length):
    expected = shown(track)
    expected[start : start + length] = [None] * length
    assert shown(track.with_absence(start, start + length)) == expected


@given(tracks, tracks, frames)
def test_swapping_trades_what_follows(first, second, frame):
    one, two = first.swapped(second, frame, frame / 25)
    assert shown(one) == shown(first)[:frame] + shown(second)[frame:]
    assert shown(two) == shown(second)[:frame] + shown(first)[frame:]


@given(tracks, frames)
def test_merging_undoes_a_split(track, frame):
    track = Track(track.keyframes, (Span("walk", 0.2, 1.0),), 0.7)
    head, tail = track.split(frame, frame / 25)
    assert all(span.end_s <= frame / 25 for span in head.actions)
    for whole in (head.merged(tail), tail.merged(head)):
        assert (shown(whole), whole.actions, whole.score) == (shown(track), track.actions, 0.7)


@given(tracks, tracks)
def test_a_merged_track_has_the_first_ones_keyframes_and_the_seconds_other_frames(first, second):
    merged = first.merged(second)
    assert all(key in merged.keyframes for key in first.keyframes if key.box)
    for one, two, both in zip(shown(first), shown(second), shown(merged), strict=True):
        assert both == two if one is None else both in (one, two)


def test_a_box_that_is_only_holding_gives_way_in_a_merge():
    merged = Track().with_box(0, square(0)).merged(Track().with_box(9, square(50)))
    assert (merged.box_at(8), merged.box_at(9)) == (square(0), square(50))


def test_thinning_leaves_few_keyframes_and_nearly_the_same_boxes():
    dense = {n: square(30 * np.sin(n / 60)) for n in [*range(200), *range(220, 300)]}
    track = Track.from_boxes(dense).with_box(77, dense[77]).thinned()
    assert len(track.keyframes) < 20
    assert track.keyframe_at(77).manual
    assert track.boxes(400).keys() == dense.keys()
    assert iou(np.array([*track.boxes(400).values()]), np.array([*dense.values()])).min() >= 0.85


@given(tracks, frames, st.lists(boxes, min_size=1, max_size=5))
def test_retracking_leaves_what_a_person_set(track, start, run):
    result = track.retracked(dict(enumerate(run, start)), min_iou=1)
    assert shown(result)[:start] == shown(track)[:start]
    assert all(result.box_at(key.frame) == key.box for key in track.keyframes if key.manual)
    assert all(key in result.keyframes for key in track.keyframes if key.manual and key.box)
    for frame, box in enumerate(run, start):
        last = next((key for key in track.keyframes[::-1] if key.frame <= frame), None)
        if last and last.manual and (last.absent or last.frame == frame):
            box = last.box
        assert result.box_at(frame) == (box and pytest.approx(box))
