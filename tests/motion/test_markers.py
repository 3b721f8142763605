import c3d
import numpy as np
import pytest

from benchmarks.animation_measures import limb_degrees
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.motion.formats import read_motion, read_rig
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.rigs.mapping import KEY_JOINTS, RigMapping, UnmappedRigError
from tests.motion.rigs import known_motion, miss_m

# Where a marker is stuck: on the bone of a left joint, so many centimetres from it in a T-pose.
PLUG_IN_GAIT = {
    "ASI": (J.PELVIS, 14, 8, 5),
    "PSI": (J.PELVIS, 5, 8, -12),
    "KNE": (J.LEFT_KNEE, 6, 0, 0),
    "ANK": (J.LEFT_ANKLE, 4, 0, 0),
    "TOE": (J.LEFT_FOOT, 0, 1, 0),
    "SHO": (J.LEFT_COLLAR, 16, 3, 0),
    "ELB": (J.LEFT_ELBOW, 0, 3, 0),
    "WRA": (J.LEFT_WRIST, 0, 0, 3),
    "WRB": (J.LEFT_WRIST, 0, 0, -3),
}
KEYPOINTS = {
    name: (J[f"LEFT_{name.upper()}"], 0, 0, 0)
    for name in ("Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist")
}


def markers(places, prefix=""):
    turns, joints = known_motion()
    found = {}
    for name, (joint, *offset) in places.items():
        for side, letter in enumerate("LR"):
            own = joint and joint + side
            step = np.multiply(offset, [1 - 2 * side, 1, 1]) / 100
            found[prefix + letter + name] = joints[:, own] + turns[:, own] @ step
    return found


def write_trc(path, found):
    rows = np.concatenate(list(found.values()), axis=1) * 1000
    lines = [
        "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tNumMarkers\tUnits",
        f"30\t{len(found)}\tmm\nFrame#\tTime\t" + "\t\t\t".join(found) + "\n\t\tX1\tY1\tZ1\n",
        *(
            "\t".join(map(str, [n + 1, n / 30, *row])).replace("nan", "")
            for n, row in enumerate(rows)
        ),
    ]
    path.write_text("\n".join(lines))
    return path


@pytest.mark.filterwarnings("ignore:No analog")
def test_plug_in_gait_in_a_c3d_gives_the_limbs_of_two_people(tmp_path):
    found = markers(PLUG_IN_GAIT, "Anna:") | markers(PLUG_IN_GAIT, "Ben:")
    points = np.stack(list(found.values()), 1)[..., [0, 2, 1]] * [1000, -1000, 1000]
    writer = c3d.Writer(point_rate=30)
    writer.set_point_labels(list(found))
    for frame in np.pad(points, ((0, 0), (0, 0), (0, 2))).astype(np.float32):
        writer.add_frames([(frame, np.zeros((0, 0)))])
    with (path := tmp_path / "a.c3d").open("wb") as file:
        writer.write(file)
    motion = read_motion(path)
    assert (motion.people, motion.fps, motion.doubts) == (2, 30, ())
    assert limb_degrees(motion.joints, known_motion()[1]) < 5
    for size in (100, 1500, path.stat().st_size - 2000):
        (cut := tmp_path / "cut.c3d").write_bytes(path.read_bytes()[:size])
        with pytest.raises(InputError, match=r"damaged|cut short"):
            read_motion(cut)


def test_keypoints_in_a_trc_are_the_joints_and_gaps_are_bridged(tmp_path):
    found = markers(KEYPOINTS)
    found["LKnee"][5:7] = np.nan
    motion = read_motion(write_trc(tmp_path / "a.trc", found))
    assert miss_m(motion, frames=slice(7, None)) < 1e-4 and motion.gaps == ((5, 7),)


def test_other_marker_sets_are_mapped_by_hand(tmp_path):
    path = write_trc(tmp_path / "a.trc", {f"M{j:d}": known_motion()[1][:, j] for j in KEY_JOINTS})
    with pytest.raises(UnmappedRigError, match="no set that is known"):
        read_motion(path)
    mapping = RigMapping(read_rig(path, ReadOptions()).id, tuple(f"M{j:d}" for j in KEY_JOINTS))
    assert miss_m(read_motion(path, ReadOptions(mappings=(mapping,)))) < 1e-4
