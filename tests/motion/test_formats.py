import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from locate_core.body.skeleton import FEET, MIRRORED, rest_joints
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError, MissingRateError
from locate_core.motion.formats import may_be_motion, read_motion
from locate_core.motion.formats.options import ReadOptions
from tests.motion.rigs import LIMBS, UP, known_motion
from tests.motion.takes import humanml3d_features, kinect, save, write_pku

JOINTS = known_motion()[1].astype(np.float32)


@pytest.fixture
def amass(sample):
    with np.load(sample) as take:
        return {key: take[key][:200] if key in ("poses", "trans") else take[key] for key in take}


def test_joints_are_read_exactly(tmp_path):
    motion = read_motion(save(tmp_path / "a.npz", joints=JOINTS, fps=29.97))
    assert np.array_equal(motion.joints, JOINTS) and (motion.fps, motion.doubts) == (29.97, ())


@pytest.mark.parametrize("up", UP)
@pytest.mark.parametrize("about_the_hips", [False, True])
def test_joints_in_any_axes_and_units_stand_up(tmp_path, up, about_the_hips):
    joints = JOINTS - JOINTS[:, :1] * about_the_hips
    tipped = joints @ Rotation.from_euler("xyz", UP[up], degrees=True).as_matrix().T * 1000
    assert np.allclose(
        read_motion(save(tmp_path / "a.npz", joints=tipped, fps=30)).joints, joints, atol=1e-4
    )


def test_someone_lying_on_the_floor_is_left_lying(tmp_path):
    lying = rest_joints()[None, :, [0, 2, 1]] * [1, 1, -1] + [0, 0.1, 0]
    motion = read_motion(save(tmp_path / "a.npz", joints=lying, fps=30))
    assert np.allclose(motion.joints, lying) and not motion.doubts


@pytest.mark.parametrize("bed_m", [0.35, 0.55, 0.9])
@pytest.mark.parametrize("feet_m", [0, 0.5, -0.9])
def test_someone_lying_on_a_bed_is_left_lying(tmp_path, bed_m, feet_m):
    relaxed = rest_joints() - rest_joints()[J.LEFT_ANKLE] * [0, 1, 0]
    relaxed[FEET[2:]] = relaxed[FEET[:2]] + [0, -0.11, 0.08]
    lying = relaxed[None, :, [0, 2, 1]] * [-1, 1, 1] + [0, bed_m + 0.1, feet_m]
    motion = read_motion(save(tmp_path / "a.npz", joints=lying, fps=30))
    assert np.allclose(motion.joints, lying, atol=1e-6) and not motion.doubts


def test_a_real_take_on_a_bed_is_left_lying(data, tmp_path):
    joints = np.load(data / "cmu" / "motion" / "subject_113.npz")["113_08"].astype(np.float32)
    lying = joints[joints[:, J.NECK, 1] < 0.3] + np.float32([0, 0.55, 0])
    motion = read_motion(save(tmp_path / "a.npz", joints=lying, fps=30))
    assert np.array_equal(motion.joints, lying) and not motion.doubts


def test_a_format_with_a_fixed_up_axis_is_never_turned(tmp_path):
    tipped = JOINTS[:, :, [0, 2, 1]] * np.float32([1, -1, 1])
    np.save(path := tmp_path / "a.npy", tipped)
    motion = read_motion(path, ReadOptions(fps=20))
    assert np.array_equal(motion.joints, tipped) and "the up axis is Z" in motion.doubts[0]
    assert np.allclose(read_motion(path, ReadOptions(up="z")).joints, JOINTS)


def test_smpl_s_24_joints_are_read(tmp_path):
    with_hands = np.concatenate([JOINTS, JOINTS[:, 20:]], 1)
    np.save(tmp_path / "a.npy", with_hands)
    for path in (tmp_path / "a.npy", save(tmp_path / "a.npz", joints=with_hands, fps=30)):
        assert may_be_motion(path) and np.array_equal(read_motion(path).joints, JOINTS)


@pytest.mark.parametrize("as_matrices", [False, True])
def test_poses_under_the_smplx_package_s_names(tmp_path, amass, as_matrices):
    poses = amass["poses"].reshape(200, -1, 3)[:, :22]
    if as_matrices:
        poses = Rotation.from_rotvec(poses.reshape(-1, 3)).as_matrix().reshape(200, 22, 3, 3)
    parts = {"global_orient": poses[:, :1], "body_pose": poses[:, 1:], "transl": amass["trans"]}
    path = save(tmp_path / "a.npz", fps=60, **parts)
    expected = read_motion(save(tmp_path / "b.npz", **amass)).joints
    assert may_be_motion(path) and np.allclose(read_motion(path).joints, expected, atol=1e-4)


def test_poses_with_no_translation_stay_in_place(tmp_path, amass):
    expected = read_motion(save(tmp_path / "b.npz", **amass)).joints
    del amass["trans"]
    motion = read_motion(save(tmp_path / "a.npz", **amass))
    assert np.allclose(motion.joints - motion.joints[0, 0], expected - expected[:, :1], atol=1e-4)
    assert "stays in place" in motion.doubts[-1]


def test_mirrored_and_shuffled_joints_are_said(tmp_path):
    assert (
        "mirrored"
        in read_motion(save(tmp_path / "a.npz", joints=JOINTS[:, MIRRORED], fps=30)).doubts[0]
    )
    shuffled = JOINTS[:, np.random.default_rng(0).permutation(22)]
    assert (
        "wrong order" in read_motion(save(tmp_path / "a.npz", joints=shuffled, fps=30)).doubts[-1]
    )


def test_gaps_in_joints_are_bridged_and_long_ones_said(tmp_path):
    joints = JOINTS.copy()
    joints[0], joints[5, J.LEFT_WRIST], joints[10:22] = np.inf, np.nan, 0
    motion = read_motion(save(tmp_path / "a.npz", joints=joints, fps=10))
    assert motion.gaps == ((0, 1), (5, 6), (10, 22)) and "1.0 s to 2.2 s" in motion.doubts[-1]
    assert np.array_equal(motion.joints[0], JOINTS[1]) and np.array_equal(
        motion.joints[5, :20], JOINTS[5, :20]
    )
    assert np.allclose(motion.joints[5, 20], JOINTS[[4, 6], 20].mean(0))


def test_amass_is_posed_as_scipy_poses_it(sample):
    motion = read_motion(sample)
    assert np.abs(motion.joints[:: motion.frames // 40] - JOINTS).max() < 1e-4
    assert (motion.smpl.family, motion.doubts) == ("smplh", ())


def test_a_gap_in_amass_is_bridged_the_short_way_round(tmp_path, amass):
    amass["poses"][:, :3] = Rotation.from_euler(
        "xz", [[90, 170 + n / 5] for n in range(200)], degrees=True
    ).as_rotvec()
    whole = read_motion(save(tmp_path / "a.npz", **amass))
    amass["poses"][49:52], amass["trans"][50] = np.nan, np.nan
    motion = read_motion(save(tmp_path / "a.npz", **amass))
    assert motion.gaps == ((49, 52),) and np.abs(motion.joints - whole.joints).max() < 0.02


def test_smplx_with_a_pickle_beside_it(tmp_path, amass):
    poses = np.insert(amass["poses"], [66] * 9, 0.1, axis=1)
    extra = {"gender": b"Female", "markers": np.array([{}], object), "mocap_frame_rate": 120.00005}
    motion = read_motion(
        save(tmp_path / "a_stageii.npz", poses=poses, trans=amass["trans"], **extra)
    )
    assert (motion.fps, motion.smpl.family, motion.smpl.gender) == (120, "smplx", "female")
    assert np.array_equal(motion.smpl.rotvecs.reshape(200, -1), amass["poses"]) and np.allclose(
        motion.smpl.face, 0.1
    )


def test_a_missing_rate_is_asked_for(tmp_path):
    path = save(tmp_path / "a.npz", joints=JOINTS)
    with pytest.raises(MissingRateError):
        read_motion(path)
    assert read_motion(path, ReadOptions(fps=24)).fps == 24


def test_smpl_files(tmp_path, amass):
    truth = read_motion(save(tmp_path / "a.npz", **amass))
    rotvecs = amass["poses"].reshape(200, 52, 3)
    rotvecs[:, 0] = (
        Rotation.from_euler("x", -90, degrees=True) * Rotation.from_rotvec(rotvecs[:, 0])
    ).as_rotvec()
    path = save(
        tmp_path / "a.smpl",
        smplVersion=2,
        gender=1,
        frameRate=25.0,
        shapeParameters=np.ones(10),
        bodyPose=rotvecs[:, :22],
        rightHandPose=rotvecs[:, 37:],
        bodyTranslation=truth.joints[:, 0] - rest_joints()[0],
    )
    motion = read_motion(path)
    assert np.abs(motion.joints - truth.joints).max() < 1e-4 and np.array_equal(
        motion.smpl.rotvecs[:, 37:], rotvecs[:, 37:]
    )
    assert (motion.fps, motion.smpl.family, motion.smpl.gender, motion.smpl.betas.sum()) == (
        25,
        "smplx",
        "male",
        10,
    )


def test_humanml3d_in_both_forms(tmp_path):
    features, joints = humanml3d_features()
    for values in (joints, joints[None], features, np.asfortranarray(features).astype(">f8")):
        np.save(path := tmp_path / "a.npy", values)
        motion = read_motion(path)
        assert (
            may_be_motion(path) and motion.fps == 20 and np.abs(motion.joints - joints).max() < 1e-4
        )
    np.save(path, (features - features.mean(0)) / (features.std(0) + 1e-3))
    with pytest.raises(InputError, match="normalised"):
        read_motion(path)


def test_pku_keeps_two_people_apart_though_their_slots_swap(tmp_path):
    slots = np.stack([kinect(JOINTS), kinect(JOINTS + np.array([9, 0, 0]))], 1)
    slots[:5, 1] = slots[20:23, 0] = 0
    slots[10:30] = slots[10:30, ::-1]
    path = write_pku(tmp_path / "a.txt", slots)
    first, second = (read_motion(path, ReadOptions(up="y", person=n)) for n in (0, 1))
    assert (first.people, first.gaps, second.gaps) == (2, ((20, 23),), ((0, 5),))
    assert np.allclose(first.joints[23:, LIMBS], JOINTS[23:, LIMBS], atol=1e-4)
    assert np.allclose(second.joints[5:, LIMBS], JOINTS[5:, LIMBS] + [9, 0, 0], atol=1e-4)
    assert np.array_equal(first.partner.joints, second.joints)
    assert np.array_equal(second.partner.joints, first.joints) and first.partner.partner is None
    assert np.array_equal(first.cut(0.1, 0.5).partner.joints, second.joints[3:15])
    with pytest.raises(InputError, match="no person 2: it holds 2 people"):
        read_motion(path, ReadOptions(person=2))


def test_pku_levels_the_sensor_and_takes_no_ghost_for_a_person(tmp_path):
    slots = np.zeros((40, 2, 25, 3))
    slots[:, 1] = kinect(JOINTS) @ Rotation.from_euler("x", 20, degrees=True).as_matrix()
    slots[8:10, 0] = slots[0, 1] + 9
    motion = read_motion(write_pku(tmp_path / "a.txt", slots))
    assert (motion.people, motion.gaps) == (1, ())
    trunk = motion.joints[0, J.NECK] - motion.joints[0, [J.LEFT_ANKLE, J.RIGHT_ANKLE]].mean(0)
    assert trunk[1] / np.linalg.norm(trunk) > 0.99


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.AMC", "Acclaim.*to BVH"), ("a.asf", "Acclaim.*to BVH")],
)
def test_markers_and_acclaim_are_explained_even_in_a_folder(tmp_path, name, cause):
    (path := tmp_path / name).write_text("x")
    assert may_be_motion(path)
    with pytest.raises(InputError, match=cause):
        read_motion(path)


def test_what_is_no_take_is_passed_over_but_a_broken_take_is_not(tmp_path):
    save(tmp_path / "shape.npz", betas=np.zeros(16))
    save(tmp_path / "avatar.smpl", smplVersion=2)
    np.save(tmp_path / "Mean.npy", np.zeros(263))
    (tmp_path / "notes.txt").write_text("1,2,3,4")
    broken = [tmp_path / f"broken{suffix}" for suffix in (".npy", ".npz", ".smpl", ".bvh")]
    for path in broken:
        path.write_text("x")
    assert set(filter(may_be_motion, tmp_path.iterdir())) == set(broken)


def test_options_pass_between_processes():
    options = ReadOptions(30, "z", 1)
    assert {options} == {pickle.loads(pickle.dumps(options))}


def test_real_files(data):
    folder = data / "motion-formats"
    for name, frames in [
        ("pkummd_0160-L_skeleton.txt", 2566),
        ("smplcodec_pose_avatar.smpl", 1),
        ("smplx_addon_apose_to_handsFront.npz", 34),
    ]:
        motion = read_motion(folder / name, ReadOptions(fps=30))
        assert (motion.frames, motion.doubts) == (frames, ())
        assert motion.joints[0, J.HEAD, 1] - motion.floor_m > 1.2
