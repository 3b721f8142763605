from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from locate_core.errors import InputError, MissingRateError
from locate_core.motion.formats import read_motion, table
from locate_core.motion.formats.bvh import euler_angles
from locate_core.motion.formats.options import ReadOptions
from tests.motion.rigs import bvh_text, miss_m

TEXT = bvh_text("xsens")
HEADER, _, ROWS = TEXT.partition("0.033333\n")


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (path := tmp_path / "take.BVH").write_bytes(text.encode())
        return read_motion(path, ReadOptions(**options))

    return read


def with_rows(change):
    rows = [row.split() for row in ROWS.splitlines()]
    change(rows)
    return HEADER + "0.033333\n" + "\n".join(map(" ".join, rows))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "Take 12, second try\n\n" + text.replace("\n", " \n\n   "),
        lambda text: text.replace(".", ",").replace(" ", "\t"),
        lambda text: text.lower().replace("\n{", "{"),
        lambda text: text.replace("Frames: 40", "Frames: 39"),
    ],
)
def test_files_as_tools_really_save_them(read, saved):
    assert np.array_equal(read(saved(TEXT)).joints, read(TEXT).joints)


def test_rows_are_the_same_across_blocks(read, monkeypatch):
    whole = read(TEXT).joints
    monkeypatch.setattr(table, "_BLOCK_CHARACTERS", 1000)
    monkeypatch.setattr("locate_core.motion.formats.bvh._MAX_HEADER", len(HEADER) + 500)
    assert np.array_equal(read(TEXT).joints, whole)


@pytest.mark.parametrize(
    ("frame_time", "fps"),
    [
        (".0083333", 120),
        ("0.00833", 120),
        ("0.033", 30),
        ("0.017", 60),
        ("0.033367", 29.97),
        ("0.008", 125),
        ("0.0332226", 30.1),
    ],
)
def test_short_frame_times(read, frame_time, fps):
    assert read(HEADER + frame_time + "\n" + ROWS).fps == fps


def test_no_rate_is_asked_for(read):
    with pytest.raises(MissingRateError):
        read(HEADER + "0\n" + ROWS)
    assert read(HEADER + "0\n" + ROWS, fps=50).fps == 50


@pytest.mark.parametrize("lost", ["nan", "-1.#IND00", "-nan(ind)", "inf", "0"])
def test_lost_frames_are_bridged_and_recorded(read, lost):
    def lose(rows):
        rows[7] = rows[8] = rows[-1] = [lost] * len(rows[0])

    motion = read(with_rows(lose))
    assert motion.gaps == ((7, 9), (39, 40)) and miss_m(motion, frames=slice(9, 39)) < 0.001
    assert np.allclose(motion.joints[7, 0], motion.joints[[6, 6, 9], 0].mean(0), atol=1e-5)
    assert np.allclose(motion.joints[-1], motion.joints[-2], atol=1e-5)


def test_position_channels_left_at_zero_do_not_collapse_the_body(read):
    text = bvh_text("kinect")
    header, _, rows = text.partition("0.033333\n")
    header = "JOINT Head\n{".join(
        [
            part.replace("CHANNELS 3", "CHANNELS 6 Xposition Yposition Zposition", n)
            for n, part in enumerate(header.split("JOINT Head\n{"))
        ]
    )
    rows = [" ".join([*row.split()[:18], "0 0 0", *row.split()[18:]]) for row in rows.splitlines()]
    assert np.allclose(read(header + "0.033333\n" + "\n".join(rows)).joints, read(text).joints)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT[:-100], "cut short: frame 39 has"),
        (TEXT[: TEXT.rindex("\n", 0, -1)], "cut short: it has 39 of its 40 frames"),
        (TEXT[:500], "no MOTION"),
        (TEXT.replace("}", "", 1), "hierarchy is incomplete"),
        (TEXT.replace("Zrotation", "Wrotation", 1), "'Hips' has channels other than"),
        (with_rows(lambda rows: rows[3].__setitem__(2, "x")), "frame 3: .*'x'"),
        (with_rows(lambda rows: [row.__setitem__(2, "nan") for row in rows]), "no usable value"),
    ],
    ids=range(7),
)
def test_damage_is_named(read, text, cause):
    with pytest.raises(InputError, match=rf"take\.BVH: .*{cause}"):
        read(text)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_euler_angles_are_exact_in_gimbal_lock_and_smooth_through_it(order):
    name = "".join("XYZ"[axis] for axis in order)
    sweep = np.linspace([10, 0, -20], [50, 720, 30], 81)  # the middle angle meets 90 exactly
    for angles in (sweep, np.random.default_rng(0).uniform(-180, 180, (50, 3))):
        turns = Rotation.from_euler(name, angles, degrees=True).as_matrix()
        found = euler_angles(turns, order)
        assert np.allclose(Rotation.from_euler(name, found, degrees=True).as_matrix(), turns)
    sweep[:, 1] += 1
    assert np.allclose(
        euler_angles(Rotation.from_euler(name, sweep, degrees=True).as_matrix(), order), sweep
    )
