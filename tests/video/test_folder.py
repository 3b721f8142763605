import numpy as np
import pytest
from PIL import Image

from locate_core.errors import InputError, MissingRateError
from locate_core.video import first_picture, is_video, open_video
from locate_core.video.paths import find_videos
from tests.video.clips import read_index, spell, write_images


@pytest.mark.parametrize("name", ["frame{}.png", "cam2_{:05}.JPG", "{}_left.webp"])
def test_images_play_in_the_order_of_their_numbers(tmp_path, name):
    write_images(tmp_path, 12, name)
    Image.new("RGB", (8, 8)).save(tmp_path / "poster1.png")
    video = open_video(tmp_path, fps=10)
    assert (video.frames, video.duration_s, video.width, video.notes) == (12, 1.2, 128, [])
    assert [read_index(picture) for picture in video] == list(range(12))
    assert (read_index(video.frame(10)), read_index(first_picture(tmp_path))) == (10, 0)


def test_a_rate_is_never_guessed(tmp_path):
    with pytest.raises(MissingRateError):
        open_video(write_images(tmp_path))
    with pytest.raises(InputError, match="frame rate must be"):
        open_video(tmp_path, fps=0)


def test_faults_name_the_image(tmp_path):
    write_images(tmp_path)
    (tmp_path / "frame9.png").unlink()
    (tmp_path / "frame2.png").write_text("no")
    Image.new("RGB", (8, 8)).save(tmp_path / "frame3.png")
    video = open_video(tmp_path, 25)
    assert "1 gap" in video.notes[0]
    with pytest.raises(InputError, match=r"frame2\.png: is not an image"):
        video.frame(1)
    with pytest.raises(InputError, match=r"frame3\.png: is not 128×96"):
        video.frame(2)


def test_turned_and_deep_images_are_shown_as_a_viewer_would(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # orientation: turn it clockwise
    Image.fromarray(np.rot90(spell(5))).save(tmp_path / "1.png", exif=exif)
    Image.fromarray(np.full((96, 128), 0x8000, np.uint16)).save(tmp_path / "2.png")
    turned, deep = open_video(tmp_path, 25)
    assert (read_index(turned), deep.min(), deep.max()) == (5, 128, 128)


def test_videos_are_found_among_other_files(tmp_path):
    images = write_images(tmp_path / "shots" / "one")
    for name in ("a.MP4", ".hidden.mp4", "take.bvh", "still1.png"):
        (tmp_path / name).touch()
    assert find_videos([tmp_path, images]) == [tmp_path / "a.MP4", images]
    assert not is_video(tmp_path)
