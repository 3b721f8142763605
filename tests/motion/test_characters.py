import json
import pickle
from itertools import pairwise
from pathlib import Path

import numpy as np
import pygltflib
import pytest

from benchmarks.animation_measures import extra_slides_m, limb_degrees, seam_ratios
from locate_core.body.skeleton import BONE_NAMES, FEET, HIPS
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.motion.animation.character import load_character
from locate_core.motion.animation.contacts import foot_contacts
from locate_core.motion.animation.retargeting import character_figure
from locate_core.motion.export import Cut, ExportOptions, export_cuts, export_take, make_clips
from locate_core.motion.export.events import Event
from locate_core.motion.formats import animation_names, read_motion, read_rig
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.posing.turns import bone_turns
from tests.motion.readers import glb_joints
from tests.motion.rigs import known_motion, write_bvh
from tests.motion.scenes import gltf, write_fbx, write_gltf
from tests.motion.takes import save

WALK = {"start_s": 1.5, "end_s": 4.5, "fps": 30}


def degrees(turns, others):
    traces = np.einsum("...ij,...ij->...", turns, others)
    return np.degrees(np.arccos(np.clip((traces - 1) / 2, -1, 1)))


def clip_of(source, suffix=".fbx", **options):
    cut = Cut(source, ExportOptions(**options))
    return make_clips([cut], [read_motion(source)], suffix)[0]


@pytest.fixture(scope="module")
def meshed(tmp_path_factory, sample):
    """The built-in body as a user's own GLB and FBX."""
    folder = tmp_path_factory.mktemp("meshed")
    for name in ("hero.glb", "hero.fbx"):
        export_take(sample, folder / name, ExportOptions(end_s=0.1))
    return folder


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
@pytest.mark.parametrize("kind", ["bvh", "fbx", "gltf"])
def test_every_rotation_of_a_rig_comes_back_on_that_rig(tmp_path, kind, suffix):
    path = tmp_path / f"in.{kind}"
    if kind == "gltf":
        write_gltf(path, *gltf())
    else:
        (write_bvh if kind == "bvh" else write_fbx)(path, "unreal", up="z")
    source = export_take(path, out := tmp_path / f"out{suffix}", ExportOptions(character=path))
    back, frames = read_motion(out), np.arange(source.frames)
    names = source.skeleton.rig.full_names
    order = [back.skeleton.rig.names.index(name) for name in names]
    (deltas, places), (new_deltas, new_places) = (
        source.skeleton.pose(frames),
        back.skeleton.pose(frames, order),
    )
    assert degrees(deltas, new_deltas).max() < 0.2 and np.abs(places - new_places).max() < 1e-3


@pytest.mark.parametrize(
    ("style", "rest_pose", "up"),
    [
        ("mixamo", "t", "y"),
        ("unreal", "a", "z"),
        ("daz", "a", "y"),
        ("biped", "t", "z"),
        ("cmu", "t", "y"),
    ],
)
def test_a_character_gets_the_limbs_and_keeps_its_skeleton(tmp_path, sample, style, rest_pose, up):
    hero = write_bvh(tmp_path / "hero.bvh", style, rest_pose=rest_pose, up=up)
    source = export_take(sample, out := tmp_path / "out.bvh", ExportOptions(**WALK, character=hero))
    result, rig = read_motion(out), read_rig(hero, ReadOptions())
    assert limb_degrees(result.joints, ExportOptions(**WALK).cut(source).joints) < 2
    assert result.skeleton.rig.names == rig.names
    assert np.array_equal(result.upright, read_motion(hero).upright)
    assert np.allclose(result.skeleton.rig.rest_offsets[2:], rig.rest_offsets[2:], atol=1e-3)


def test_planted_feet_stay_planted_on_other_proportions(sample):
    hero = Path(__file__).with_name("odd_rigs") / "cartoon_proportions.bvh"
    source = ExportOptions(**WALK).cut(motion := read_motion(sample)).joints
    result = clip_of(sample, **WALK, character=hero).animation.joints()
    slides = extra_slides_m(source, result, foot_contacts(source, 30, motion.floor_m))
    assert len(slides) > 3 and max(slides) < 0.01
    assert 0 < result[:, FEET, 1].min() < 0.1


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".bvh", ".npz"])
def test_head_wrists_and_fingers_reach_every_export(tmp_path, sample, suffix):
    with np.load(sample) as take:
        arrays = {key: take[key] for key in take}
    arrays |= {key: arrays[key][:30] for key in ("poses", "trans")}
    poses = arrays["poses"].reshape(30, 52, 3)
    bent = [J.HEAD, J.LEFT_WRIST, *map(BONE_NAMES.index, ("left_index2", "right_thumb1"))]
    poses[:, bent] = np.linspace(0, 0.6, 30)[:, None, None]
    hero = write_bvh(tmp_path / "hero.bvh", "mixamo", rest_pose="a")
    source = export_take(
        save(tmp_path / "a.npz", **arrays), tmp_path / "b.bvh", ExportOptions(character=hero)
    )
    export_take(tmp_path / "b.bvh", out := tmp_path / f"c{suffix}")
    assert degrees(bone_turns(read_motion(out)), bone_turns(source))[1:, bent].max() < 3


def test_the_wrists_of_a_rig_with_no_rest_pose_turn(tmp_path, data):
    export_take(data / "motion-formats" / "bandai_byebye.bvh", out := tmp_path / "a.glb")
    turns = bone_turns(read_motion(out))
    local = (
        turns[:, [J.LEFT_ELBOW, J.RIGHT_ELBOW]].swapaxes(2, 3)
        @ turns[:, [J.LEFT_WRIST, J.RIGHT_WRIST]]
    )
    assert degrees(local[:, None], local).max((0, 1)).min() > 60


@pytest.mark.parametrize("name", ["hero.glb", "hero.fbx"])
def test_a_take_plays_on_the_characters_own_mesh(meshed, sample, name):
    motion, character = read_motion(sample), load_character(meshed / name)
    pose = character_figure(character, motion).pose(200)
    assert len(pose.vertices) == 13348
    gaps = np.linalg.norm(pose.vertices - motion.joints[200, :, None], axis=2).min(1)
    assert gaps.max() < 0.13 and gaps[[J.LEFT_WRIST, J.RIGHT_ANKLE]].max() < 0.05


def test_a_gltf_character_keeps_its_materials_and_gains_a_root(tmp_path, meshed, sample):
    options = ExportOptions(**WALK, character=meshed / "hero.glb", root_motion=True, origin=True)
    export_take(sample, out := tmp_path / "walk.glb", options)
    file, own = (pygltflib.GLTF2().load_binary(path) for path in (out, meshed / "hero.glb"))
    assert file.materials == own.materials and [a.name for a in file.animations] == ["walk"]
    assert file.nodes[file.skins[0].joints[-1]].name == "root"
    skeleton = read_motion(out).skeleton
    root, pelvis = skeleton.pose(np.arange(90), [0, 1])[1].swapaxes(0, 1)
    assert np.abs(root[0]).max() < 1e-4 and not root[:, 1].any() and root[-1, 2] > 1
    assert np.abs(root - pelvis)[:, [0, 2]].max() < 0.2


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_several_clips_go_in_one_file_and_come_back_by_name(tmp_path, sample, suffix):
    other = write_bvh(tmp_path / "wave.bvh")
    cuts = [
        Cut(sample, ExportOptions(**WALK), name="Wälk"),
        Cut(other),
        Cut(other, ExportOptions(0, 0.5)),
    ]
    export_cuts(cuts, out := tmp_path / f"set{suffix}")
    assert animation_names(out) == ["Wälk", "wave", "wave #3"]
    wave = read_motion(out, ReadOptions(animation="wave"))
    assert limb_degrees(wave.joints[1:], known_motion()[1][1:]) < 2 and not wave.doubts
    assert "--animation" in read_motion(out).doubts[0]
    with pytest.raises(InputError, match="no animation 'wav'; the nearest are wave"):
        read_motion(out, ReadOptions(animation="wav"))


def test_origin_starts_there_and_faces_forward(tmp_path, sample):
    export_take(sample, out := tmp_path / "a.glb", ExportOptions(**WALK, origin=True))
    places = glb_joints(out)
    left = places["left_hip"][0] - places["right_hip"][0]
    assert np.abs(places["pelvis"][0, [0, 2]]).max() < 1e-4 and left[0] > 0.95 * np.linalg.norm(
        left
    )


def test_in_place_keeps_the_sway_of_someone_who_stands(tmp_path):
    joints = np.repeat(known_motion()[1][:1], 90, axis=0)
    swaying = np.setdiff1d(range(22), FEET)
    joints[:, swaying, 0] += 0.08 * np.sin(np.arange(90) / 10)[:, None]
    held = clip_of(
        save(tmp_path / "a.npz", joints=joints, fps=30), in_place=True
    ).animation.joints()
    assert np.ptp(held[:, FEET], axis=0).max() < 1e-4 and np.ptp(held[:, HIPS, 0]) > 0.15


def test_in_place_takes_the_travel_out_of_a_walk(sample):
    pelvis = clip_of(sample, **WALK, in_place=True).animation.joints()[:, 0, [0, 2]]
    assert 0.01 < np.abs(pelvis).max() < 0.25


@pytest.mark.parametrize("rig", [None, "unreal"])
def test_a_loop_has_no_seam_and_its_feet_do_not_slide(tmp_path, sample, rig):
    hero = rig and write_bvh(tmp_path / "hero.bvh", rig)
    clip = clip_of(sample, **WALK, character=hero, loop=True)
    cycle, first = clip.animation.joints(), round((clip.start_s - WALK["start_s"]) * 30)
    assert np.ptp(cycle[-1] - cycle[0], axis=0).max() < 1e-4 and max(seam_ratios(cycle)) < 1
    source = clip_of(sample, **WALK, character=hero).animation.joints()[first:][: len(cycle)]
    assert max(extra_slides_m(source, cycle, clip.contacts)) < 0.01
    held = clip_of(sample, **WALK, character=hero, loop=True, in_place=True)
    assert np.allclose(*held.animation.joints()[[0, -1]], atol=1e-4)
    assert held.played.frames == held.animation.frames - 1


def test_a_looped_amass_take_stays_poses(tmp_path, sample):
    export_take(sample, out := tmp_path / "a.npz", ExportOptions(**WALK, loop=True, origin=True))
    expected = clip_of(sample, **WALK, loop=True, origin=True).played.joints()
    assert np.abs(read_motion(out).joints - expected).max() < 1e-3


def test_a_motion_that_never_returns_has_no_cycle(tmp_path):
    poses = known_motion()[1]
    low = poses[:, 0, 1].argmin()
    sinking = np.linspace(poses[0] - poses[0, 0], poses[low] - poses[low, 0], 60) + poses[0, 0]
    source = save(tmp_path / "sit.npz", joints=np.r_[[sinking[0]] * 20, sinking], fps=30)
    with pytest.raises(InputError, match=r"sit\.npz: has no cycle"):
        export_take(source, tmp_path / "a.fbx", ExportOptions(loop=True))


def test_a_character_that_is_not_humanoid_is_said_to_be_so(tmp_path, sample):
    nodes = [{"name": f"tail{n}", "translation": [0, 1, 0], "children": [n + 1]} for n in range(6)]
    (snake := tmp_path / "snake.gltf").write_text(json.dumps({"nodes": [*nodes, {}]}))
    with pytest.raises(InputError, match=r"snake\.gltf: is not a humanoid character"):
        export_take(sample, tmp_path / "a.fbx", ExportOptions(character=snake))


def test_events_are_on_the_clips_own_clock(tmp_path, sample):
    labels = [Event("walk", 1, 2.5), Event("sit", 9, 10)]
    export_cuts(
        [Cut(sample, ExportOptions(**WALK, events=True), labels=labels)], tmp_path / "a.fbx"
    )
    (clip,) = json.loads((tmp_path / "a.events.json").read_text())["clips"]
    assert [e for e in clip["events"] if e["type"] == "label"] == [
        {"type": "label", "name": "walk", "start": 0, "end": 1}
    ]
    feet = [event["name"] for event in clip["events"] if event["type"] == "contact"]
    assert len(feet) > 3 and all(a != b for a, b in pairwise(feet[1:]))


def test_a_take_with_its_rig_can_pass_between_processes(tmp_path):
    motion = read_motion(write_gltf(tmp_path / "a.gltf", *gltf("kinect")))
    assert np.array_equal(bone_turns(pickle.loads(pickle.dumps(motion))), bone_turns(motion))


@pytest.mark.parametrize("end_s", [1.03, 1.07])
@pytest.mark.parametrize("travel", ["in_place", "root_motion"])
def test_a_frame_or_two_can_be_placed_on_a_character(tmp_path, meshed, sample, end_s, travel):
    options = ExportOptions(
        1, end_s, 30, origin=True, character=meshed / "hero.glb", **{travel: True}
    )
    export_take(sample, out := tmp_path / "a.bvh", options)
    assert np.abs(read_motion(out).joints[0, 0, [0, 2]]).max() < 1e-4
