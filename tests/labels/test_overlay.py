import numpy as np
import pytest

from locate_core.errors import InputError
from locate_core.labels.overlay import export_overlay
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.video import open_video
from tests.video.clips import read_index, write_clip


def test_boxes_are_drawn_on_the_frames_that_they_belong_to(tmp_path):
    times = np.cumsum([3, *[0.02, 0.1] * 6])
    video = open_video(write_clip(tmp_path / "in.mp4", times_s=times, size=(256, 192), rotation=90))
    track = Track(actions=(Span("ходьба", 0, 9),)).with_box(2, (100, 110, 140, 130))
    track, shares = track.with_box(10, (180, 110, 220, 130)).with_absence(11), []
    export_overlay(
        tmp_path / "out.mp4",
        video,
        [track],
        [Span("a", 0, 0.1)],
        {"ходьба": "#00ff00"},
        shares.append,
    )
    copy = open_video(tmp_path / "out.mp4")
    assert copy.times == pytest.approx(video.times, abs=1e-4)
    assert len(shares) == 13
    for frame, picture in enumerate(copy):
        green = np.flatnonzero(picture[120, :, 1].astype(int) - picture[120, :, 0] > 100)
        edges = track.box_at(frame)[::2] if track.box_at(frame) else ()
        assert [*green[:1], *green[-1:]] == pytest.approx(list(edges), abs=2)
        assert read_index(picture) == frame
    with pytest.raises(InputError, match="would be overwritten"):
        export_overlay(video.path, video, [track])
