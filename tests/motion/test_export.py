import av
import numpy as np
import pybvh
import pytest
from PIL import Image, ImageSequence

from locate_core.body.skeleton import MIRRORED
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.motion.export import ExportOptions, export_take
from locate_core.motion.export.clip import edited_motion
from locate_core.motion.formats import read_motion
from tests.motion.readers import bvh_joints, bvh_parts, glb_joints
from tests.motion.rigs import LIMBS, STYLES, known_motion, miss_m, write_bvh
from tests.motion.scenes import gltf, write_fbx, write_gltf
from tests.motion.takes import save

NAMES = [joint.name.lower() for joint in J]
EDITS = [ExportOptions(0.2, 1), ExportOptions(0.2, 1, fps=24, mirror=True, in_place=True)]


@pytest.fixture(scope="module")
def sources(tmp_path_factory, sample):
    folder, joints = tmp_path_factory.mktemp("sources"), known_motion()[1]
    noise = np.random.default_rng(0).normal(0, 0.01, joints.shape)
    export_take(sample, folder / "amass.npz", ExportOptions(3, 5))
    return {
        "amass": folder / "amass.npz",
        "rigid": save(folder / "rigid.npz", joints=joints, fps=30),
        "noisy": save(folder / "noisy.npz", joints=joints + noise, fps=30),
        "bvh": write_bvh(folder / "rig.bvh", "mixamo"),
    }


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(
    ("source", "suffix"),
    [(s, x) for s in ("amass", "rigid", "noisy") for x in (".bvh", ".glb")] + [("bvh", ".glb")],
)
def test_other_readers_and_ours_find_the_joints_within_a_millimetre(
    tmp_path, sources, source, suffix, edit
):
    truth = edited_motion(
        export_take(sources[source], out := tmp_path / f"out{suffix}", edit), edit, None
    )
    places = (bvh_joints if suffix == ".bvh" else glb_joints)(out)
    assert np.abs(np.stack([places[name] for name in NAMES], 1) - truth.joints).max() < 0.001
    back = read_motion(out)
    assert back.fps == truth.fps and np.abs(back.joints - truth.joints)[1:].max() < 0.001


@pytest.mark.parametrize("source", ["amass", "rigid"])
def test_a_rigid_skeleton_needs_only_rotations(tmp_path, sources, source):
    """pybvh takes nothing else."""
    truth = export_take(sources[source], out := tmp_path / "out.bvh")
    take = pybvh.read_bvh_file(out)
    order = [[node.name for node in take.nodes].index(name) for name in NAMES]
    assert np.abs(take.node_positions()[:, order] - truth.joints).max() < 0.001


@pytest.mark.parametrize("source", ["amass", "rigid"])
def test_edits_do_what_they_say(tmp_path, sources, source):
    def joints(**options):
        whole = export_take(
            sources[source], tmp_path / "out.npz", ExportOptions(joints=True, **options)
        )
        return np.load(tmp_path / "out.npz")["joints"], whole

    plain, whole = joints()
    assert np.allclose(plain, whole.joints, atol=1e-6)
    assert np.allclose(
        joints(start_s=0.5, end_s=1)[0], plain[round(whole.fps / 2) : round(whole.fps)], atol=1e-6
    )
    assert np.allclose(joints(fps=whole.fps / 2)[0], plain[::2], atol=1e-6)
    assert np.allclose(
        joints(fps=whole.fps * 2)[0][1:-1:2], (plain[1:] + plain[:-1]) / 2, atol=0.01
    )
    assert np.allclose(joints(mirror=True)[0], plain[:, MIRRORED] * [-1, 1, 1], atol=1e-4)
    held = joints(in_place=True)[0]
    assert np.allclose(held - held[:, :1] * [1, 0, 1], plain - plain[:, :1] * [1, 0, 1], atol=1e-4)
    assert np.abs(held[0, 0, [0, 2]]).max() < 1e-5


def test_a_cut_from_amass_keeps_its_poses(tmp_path, sample):
    fps = export_take(sample, tmp_path / "out.npz", ExportOptions(3, 5)).fps
    with np.load(tmp_path / "out.npz") as cut, np.load(sample) as whole:
        frames = slice(round(3 * fps), round(5 * fps))
        assert np.array_equal(cut["poses"], whole["poses"][frames]) and np.allclose(
            cut["trans"], whole["trans"][frames]
        )
        assert (cut["mocap_framerate"], cut["gender"], cut["betas"].shape) == (
            fps,
            "neutral",
            (16,),
        )


@pytest.mark.parametrize("source", ["rigid", "bvh"])
def test_other_takes_become_amass_poses_near_their_joints(tmp_path, sources, source):
    export_take(sources[source], tmp_path / "out.npz")
    motion = read_motion(tmp_path / "out.npz")
    assert motion.smpl.upright[1, 2] == 1 and miss_m(motion) < 0.07


@pytest.mark.parametrize("style", ["cmu", "unreal", "biped"])
def test_a_cut_from_a_bvh_keeps_its_rig_and_values(tmp_path, style):
    source = write_bvh(
        tmp_path / "in.bvh", style, unit_m=0.001, orders=("XYZ", "ZXY"), six=style == "biped"
    )
    export_take(source, tmp_path / "out.bvh", ExportOptions(0.2, 1, fps=15))
    (words, rows, _) = bvh_parts(source)
    (new_words, new_rows, fps) = bvh_parts(tmp_path / "out.bvh")
    assert [word.replace("-0.000000", "0.000000") for word in words] == new_words
    assert np.array_equal(new_rows, rows[6:30:2]) and round(fps, 4) == 15


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("nameless", [False, True])
def test_a_bvh_is_mirrored_and_pinned_on_its_own_rig(tmp_path, style, nameless):
    source = write_bvh(tmp_path / "in.bvh", style, up="z" if nameless else "y", nameless=nameless)
    options = ExportOptions(0.2, 1, fps=60, mirror=True, in_place=True)
    truth = edited_motion(export_take(source, out := tmp_path / "out.bvh", options), options, None)
    motion = read_motion(out)
    assert np.abs(motion.joints - truth.joints)[2::2, LIMBS].max() < 0.001 and not motion.doubts
    assert list(bvh_joints(out)) == list(bvh_joints(source))


@pytest.mark.parametrize("suffix", [".fbx", ".gltf"])
def test_fbx_and_gltf_keep_their_rig_in_a_bvh(tmp_path, suffix):
    path = tmp_path / f"in{suffix}"
    source = write_fbx(path, "mixamo", up="z") if suffix == ".fbx" else write_gltf(path, *gltf())
    export_take(source, out := tmp_path / "out.bvh", ExportOptions(start_s=0.2, mirror=True))
    take = pybvh.read_bvh_file(out)
    names = [node.name for node in take.nodes]
    truth = known_motion()[1][6:, J.RIGHT_WRIST] * [-1, 1, 1]
    assert (
        "LeftHandPinky3" in names
        and np.abs(take.node_positions()[:, names.index("LeftHand")] - truth).max() < 0.001
    )


def test_previews_last_as_long_as_the_stretch_and_move(tmp_path, sample):
    options = ExportOptions(3, 4, fps=30, size=(120, 90))
    for name in ("a.mp4", "a.gif"):
        export_take(sample, tmp_path / name, options)
    with av.open(tmp_path / "a.mp4") as film:
        pictures = [frame.to_ndarray(format="rgb24").astype(int) for frame in film.decode(video=0)]
        assert (len(pictures), pictures[0].shape, film.duration) == (30, (90, 120, 3), 1_000_000)
    assert np.abs(pictures[0] - pictures[10]).max() > 100
    with Image.open(tmp_path / "a.gif") as gif:
        assert np.abs(np.array(gif.convert("RGB")) - pictures[0]).mean() < 5
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 1000


@pytest.mark.parametrize("suffix", [".bvh", ".fbx", ".glb", ".npz", ".mp4", ".gif"])
def test_one_frame_can_be_exported(tmp_path, sources, suffix):
    export_take(
        sources["rigid"], out := tmp_path / f"a{suffix}", ExportOptions(1, 1.03, size=(32, 32))
    )
    assert out.stat().st_size if suffix in (".mp4", ".gif") else read_motion(out).frames == 1


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.dae", {}, "ends in .fbx"),
        ("a.bvh", {"joints": True}, "written as .npz"),
        ("a.bvh", {"start_s": 40}, "not a stretch"),
        ("a.bvh", {"start_s": float("nan")}, "not a stretch"),
        ("a.glb", {"fps": 0}, "frame rate must be"),
        ("a.gif", {"fps": 100}, "50 frames a second at most"),
        ("a.mp4", {"size": (9000, 90)}, "sides must be"),
    ],
)
def test_a_refused_export_leaves_the_old_file(tmp_path, sample, name, options, cause):
    (out := tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=cause):
        export_take(sample, out, ExportOptions(**options), overwrite=True)
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "old"
