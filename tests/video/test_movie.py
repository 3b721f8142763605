import random
import struct
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest

from locate_core.errors import InputError
from locate_core.video import first_picture, movie, open_video
from locate_core.video.writer import write_mp4
from tests.video.clips import read_index, spell, write_clip

UNEVEN_S = np.cumsum([0, *random.Random(0).choices([0.01, 0.033, 0.04, 0.2], k=79)])
CLIPS = {
    "long_gop.mp4": {"frames": 520},
    "short_gop.mov": {"gop": 12},
    "open_gop.mp4": {"gop": 10, "codec_options": {"x264-params": "open-gop=1"}},
    "refresh.mkv": {"gop": 12, "b_frames": 0, "codec_options": {"intra-refresh": "1"}},
    "fragments.mp4": {"gop": 12, "container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "hevc.mp4": {"codec": "libx265", "gop": 12, "codec_options": {"x265-params": "log-level=0"}},
    "uneven.mp4": {"times_s": UNEVEN_S, "gop": 25},
    "uneven.mkv": {"times_s": UNEVEN_S, "gop": 25},
    "late.mp4": {"times_s": 7.5 + np.arange(80) / 25, "gop": 25},
    "late.mkv": {"times_s": 7.5 + np.arange(80) / 25, "gop": 25},
    "vp9.webm": {"gop": 20},
    "vp8.webm": {"gop": 20, "codec": "libvpx"},
    "mpeg4.avi": {"gop": 12},
    "h264.avi": {"gop": 12, "codec": "libx264"},
    "plain_h264.avi": {"gop": 12, "codec": "libx264", "b_frames": 0},
    "mjpeg.avi": {"codec": "mjpeg", "b_frames": 0},
    "camcorder.mts": {"gop": 12},
    "broadcast.ts": {"gop": 12, "codec": "mpeg2video", "b_frames": 2},
    "tape.mpg": {"gop": 12, "codec": "mpeg2video", "b_frames": 2},
    "older_tape.mpeg": {"gop": 12, "codec": "mpeg1video", "b_frames": 2},
    "disc.vob": {"gop": 12, "codec": "mpeg2video", "b_frames": 0},
    "windows.wmv": {"gop": 12, "codec": "wmv2", "b_frames": 0},
    "flash.flv": {"gop": 12},
    "phone.3gp": {"gop": 12},
    "studio.mxf": {"gop": 12, "codec": "mpeg2video", "b_frames": 2},
    "free.ogv": {"gop": 12, "codec": "libvpx"},
    "left.mp4": {"rotation": 90},
    "right.mov": {"rotation": -90},
    "upside_down.mp4": {"rotation": 180},
    "selfie.mp4": {"rotation": 90, "mirrored": True},
    "one_frame.mp4": {"frames": 1},
}


@pytest.fixture(autouse=True)
def small_cache(monkeypatch):
    """Or else the whole of a clip would be cached, and nothing would ever seek."""
    monkeypatch.setattr(movie, "CACHE_BYTES", 200_000)


@pytest.mark.parametrize("name", CLIPS)
def test_frame_n_is_the_same_however_it_is_reached(tmp_path, name):
    recipe = {"frames": 80} | CLIPS[name]
    count, path = recipe["frames"], write_clip(tmp_path / name, **recipe)
    with open_video(path) as video:
        assert (video.frames, video.width, video.height, video.notes) == (count, 128, 96, [])
        starts = recipe.get("times_s", np.arange(count) / 25)
        assert video.times[:-1] == pytest.approx(starts - starts[0], abs=1e-3)
        assert [video.frame_at(time) for time in video.times[:-1]] == list(range(count))
        pictures = list(video)
        assert [read_index(picture) for picture in pictures] == list(range(count))
        jumps = random.Random(1).choices(range(count), k=25)
        for index in [*range(count)[:-70:-1], *jumps, *range(count)[::3]]:
            assert np.array_equal(video.frame(index), pictures[index]), index
        assert [read_index(p) for p in video.pictures(33, 37)] == list(range(count)[33:37])
        assert np.array_equal(first_picture(path), pictures[0])


def test_frames_that_an_edit_list_hides_do_not_count(tmp_path):
    video = open_video(write_clip(tmp_path / "trimmed.mp4", times_s=np.arange(-5, 40) / 25, gop=20))
    assert [read_index(video.frame(index)) for index in (39, 0, 17)] == [44, 5, 22]
    assert (video.frames, video.duration_s) == (40, pytest.approx(1.6))


@pytest.mark.parametrize("claimed", [10, 500])
def test_a_header_with_the_wrong_count_is_not_believed(tmp_path, claimed):
    path = write_clip(tmp_path / "liar.avi", 40, gop=12)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.index(b"avih") + 24, claimed)
    struct.pack_into("<I", content, content.index(b"strh") + 40, claimed)
    path.write_bytes(content)
    video = open_video(path)
    assert (video.frames, read_index(video.frame(39))) == (40, 39)


def test_real_avis_give_the_frames_that_plain_decoding_does(data):
    paths = sorted((data / "video" / "native").rglob("*.avi"))
    assert paths
    for path in paths:
        with av.open(str(path)) as container:
            plain = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
        video = open_video(path)
        assert (video.frames, video.notes) == (len(plain), [])
        assert all(np.array_equal(video.frame(n), plain[n]) for n in range(len(plain))[::-3])


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi", "cut.webm"])
@pytest.mark.parametrize("share", [0.6, 0.71, 0.83])
def test_a_cut_file_gives_the_frames_that_it_has(tmp_path, name, share):
    front = {"movflags": "faststart"} if name == "cut.mp4" else {}
    path = write_clip(tmp_path / name, 200, gop=30, container_options=front)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    video = open_video(path)
    assert 40 < video.frames < 200
    assert "cut short" in video.notes[0]
    assert read_index(video.frame(video.frames - 1)) == video.frames - 1
    assert [read_index(picture) for picture in video] == list(range(video.frames))


def test_damage_in_the_middle_moves_no_later_frame(tmp_path):
    path = write_clip(tmp_path / "damaged.mp4", 90, gop=30)
    with av.open(str(path)) as container:
        packet = list(container.demux())[41]
    content = bytearray(path.read_bytes())
    content[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    path.write_bytes(content)
    video = open_video(path)
    assert [read_index(picture) for picture in video][60:] == list(range(60, 90))
    assert video.frame(44).shape == (96, 128, 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"not a video at all", "is not an MP4"),
        (b"ffconcat version 1.0\nfile other.mp4\n", "is not an MP4"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp4\n#EXT-X-ENDLIST\n", "is not an"),
    ],
)
def test_what_is_not_a_video_is_refused_and_leads_to_no_other_file(tmp_path, content, cause):
    write_clip(tmp_path / "other.mp4", 5)
    for name in ("bad.mp4", "bad.m3u8"):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}: {cause}"):
            open_video(tmp_path / name)


def test_limits_are_stated(tmp_path, monkeypatch):
    path = write_clip(tmp_path / "big.mp4", 300)
    monkeypatch.setattr("locate_core.video.video.MAX_FRAMES", 100)
    with pytest.raises(InputError, match="limit of 100 frames"):
        open_video(path)
    monkeypatch.setattr("locate_core.video.video.MAX_PIXELS", 100)
    with pytest.raises(InputError, match="128×96; the limit"):
        open_video(path)


def test_a_stale_request_is_given_up_and_the_cache_stays_bounded(tmp_path):
    video = open_video(write_clip(tmp_path / "clip.mp4", 240))
    assert video.frame_unless(200, lambda: True) is None
    wanted = random.Random(2).choices(range(240), k=20)
    with ThreadPoolExecutor(3) as pool:
        assert [read_index(picture) for picture in pool.map(video.frame, wanted)] == wanted
    assert len(video._cache) <= 10
    video.close()
    assert read_index(video.frame(7)) == 7
    with pytest.raises(IndexError):
        video.frame(240)


def test_written_frames_keep_their_times(tmp_path):
    times = np.append(UNEVEN_S, UNEVEN_S[-1] + 0.5)
    write_mp4(tmp_path / "out.mp4", (spell(index, 129, 97) for index in range(80)), times)
    video = open_video(tmp_path / "out.mp4")
    assert (video.width, video.height, video.notes) == (130, 98, [])
    assert video.times == pytest.approx(times, abs=1e-4)
    assert [read_index(picture) for picture in video] == list(range(80))


def test_a_cancelled_export_leaves_the_older_file(tmp_path):
    def pictures():
        yield spell(0)
        raise KeyboardInterrupt

    (tmp_path / "out.mp4").write_text("older")
    with pytest.raises(KeyboardInterrupt):
        write_mp4(tmp_path / "out.mp4", pictures(), np.arange(3) / 25)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
