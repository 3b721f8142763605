import numpy as np
import pytest

from locate_core.errors import InputError
from locate_core.project import link_edits
from locate_core.video.mixer import Mixer
from locate_core.video.sound import RATE, Sound, read_sound
from locate_core.workflows.synchronise import find_offset
from tests.project.studio import project_of
from tests.video import claps
from tests.video.claps import FPS

CLAPS = claps.clap_frames(12)


def onsets(samples):
    loud = np.flatnonzero(np.abs(samples) > 8000)
    return loud[np.diff(loud, prepend=-RATE) > RATE // 20]


@pytest.mark.parametrize(("name", "start_s"), [("a.mp4", 0), ("a.mkv", 0), ("a.ts", 7)])
def test_a_click_is_where_its_flash_is(tmp_path, name, start_s):
    sound = read_sound(claps.write_video(tmp_path / name, CLAPS, 100, start_s=start_s))
    assert onsets(sound.samples) / RATE == pytest.approx(CLAPS[CLAPS < 100] / FPS, abs=0.003)


def test_files_with_no_sound(tmp_path):
    assert read_sound(claps.write_video(tmp_path / "a.mp4", CLAPS, 5, sound=False)) is None
    (tmp_path / "b.wav").write_text("not sound")
    with pytest.raises(InputError, match=r"b\.wav: is not a known kind"):
        read_sound(tmp_path / "b.wav")


def test_sound_keeps_with_the_playhead_on_a_device_that_runs_fast():
    """Left alone, it would be 0.12 s out after this minute."""
    samples = np.zeros(62 * RATE, np.int16)
    for second in range(1, 62):
        samples[second * RATE : second * RATE + 50] = 30_000
    mixer, count, rate = Mixer(Sound(samples, np.zeros(1)), 0), 640, RATE * 1.002
    late_s = np.random.default_rng(0).uniform(-0.01, 0.01, 3000)
    heard = np.concatenate(
        [mixer.fill(count, n * count / rate + late_s[n], 1) for n in range(3000)]
    )
    assert onsets(heard) / rate == pytest.approx(np.arange(1, 60), abs=0.008)


def test_offsets_are_found_from_sound_and_from_motion(tmp_path):
    take = claps.write_take(tmp_path / "duo.npz", CLAPS, 300)
    video = claps.write_video(tmp_path / "duo_cam2.mp4", CLAPS, 250, 30)
    sound = claps.write_sound(tmp_path / "duo.wav", CLAPS, 250, 10)
    other = claps.write_sound(tmp_path / "solo.wav", np.arange(5, 250, 20), 250)
    with project_of(tmp_path / "p.locate", take, video) as project:
        assert link_edits.offers(project, project.clip(1)) == [sound, video]
        for path in (sound, other):
            link_edits.add(project, 2, path)
        clip, (fitting, strange) = project.clip(2), project.links(2)
        assert find_offset(clip, fitting) == (pytest.approx(-0.8, abs=0.005), "sound")
        with pytest.raises(InputError, match=r"No one offset fits solo\.wav"):
            find_offset(clip, strange)
        edit = link_edits.add(project, 1, video)
        assert find_offset(project.clip(1), *project.links(1)) == (
            pytest.approx(1.2, abs=0.02),
            "motion",
        )
        assert [clip.key for clip in project.clips()] == ["duo"]
        project.database.replay(edit.inverse())
        assert len(project.links(2)) == 2
