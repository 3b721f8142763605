import random
from dataclasses import replace

import numpy as np
import pytest

from locate_core.body.skeleton import MIRRORED
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.motion.export import export_take
from locate_core.motion.formats import read_motion, read_rig
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.posing.turns import bone_turns
from locate_core.motion.rigs.humanoid import find_humanoid
from locate_core.motion.rigs.mapping import KEY_JOINTS, RigMapping, UnmappedRigError
from tests.motion import rigs
from tests.motion.rigs import STYLES, UP, known_motion, miss_m, write_bvh

FEET, TURNED = [J.LEFT_FOOT, J.RIGHT_FOOT], [J.HEAD, J.LEFT_WRIST, J.RIGHT_WRIST]


def guessed(path, **changes):
    rig = read_rig(path, ReadOptions())
    nodes = find_humanoid(rig).nodes
    return RigMapping(rig.id, tuple(rig.labels[nodes[joint]] for joint in KEY_JOINTS), **changes)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("nameless", [False, True])
def test_each_style_of_rig_gives_the_joints_back(tmp_path, style, nameless):
    motion = read_motion(write_bvh(tmp_path / "take.bvh", style, nameless=nameless))
    assert miss_m(motion, [*rigs.LIMBS, *FEET, J.PELVIS]) < 0.001
    assert miss_m(motion, [J.HEAD, J.NECK]) < 0.06
    assert miss_m(motion, list(J)) < 0.2
    assert (motion.fps, motion.doubts, motion.gaps, motion.people) == (30, (), (), 1)


@pytest.mark.parametrize("seed", range(54))
def test_any_units_axis_rest_pose_and_channel_layout(tmp_path, seed):
    pick = random.Random(seed).choice
    options = {
        "up": pick(list(UP)),
        "unit_m": pick([1, 0.01, 0.001, 0.0254, 0.1, 0.3048]),
        "rest_pose": pick(["t", "a", "along x"]),
        "orders": pick([("ZYX",), ("XYZ", "YZX", "ZXY", "XZY", "YXZ")]),
        **{flag: pick([False, True]) for flag in ("six", "nameless", "toes", "props")},
    }
    motion = read_motion(write_bvh(tmp_path / "take.bvh", list(STYLES)[seed % 9], **options))
    assert miss_m(motion) < 0.001, options
    assert miss_m(motion, FEET) < (0.001 if options["toes"] else 0.06), options
    assert miss_m(motion, [J.HEAD]) < 0.06, options
    assert not motion.doubts, options


@pytest.mark.parametrize("rest_pose", ["t", "a"])
def test_head_and_hands_keep_their_turn(tmp_path, rest_pose):
    motion = read_motion(write_bvh(tmp_path / "take.bvh", rest_pose=rest_pose, up="z"))
    assert np.abs(bone_turns(motion)[:, TURNED] - known_motion()[0][:, TURNED])[1:].max() < 0.06


def test_a_rest_pose_that_is_no_pose_still_turns_head_and_hands(tmp_path):
    motion = read_motion(write_bvh(tmp_path / "take.bvh", rest_pose="along x"))
    turns, truth = bone_turns(motion)[1:, TURNED], known_motion()[0][1:, TURNED]
    misses = truth.swapaxes(2, 3) @ turns
    assert np.ptp(misses, axis=0).max() < 1e-3 and np.abs(misses - np.eye(3)).max() < 0.5


def test_an_odd_unit_is_scaled_to_an_adult_and_said(tmp_path):
    motion = read_motion(write_bvh(tmp_path / "take.bvh", unit_m=0.00037))
    assert 1.4 < motion.joints[1, J.HEAD, 1] < 1.8
    assert "scaled to an adult" in motion.doubts[0]


def test_a_mirrored_file_is_said_and_a_mapping_puts_it_right(tmp_path):
    path = write_bvh(tmp_path / "take.bvh", mirror=True)
    assert "mirrored" in read_motion(path).doubts[0]
    mapping = guessed(path, mirrored=True)
    swapped = tuple(mapping.nodes[KEY_JOINTS.index(MIRRORED[joint])] for joint in KEY_JOINTS)
    motion = read_motion(path, ReadOptions(mappings=(replace(mapping, nodes=swapped),)))
    assert miss_m(motion) < 0.001 and not motion.doubts
    assert np.abs(bone_turns(motion)[:, TURNED] - known_motion()[0][:, TURNED])[1:].max() < 0.06


def test_a_wrong_axis_or_unit_from_the_user_is_obeyed_but_said(tmp_path):
    path = write_bvh(tmp_path / "take.bvh")
    assert "the up axis is Y" in read_motion(path, ReadOptions(up="-y")).doubts[0]
    giant = read_motion(path, ReadOptions(mappings=(guessed(path, metres_per_unit=1),)))
    assert giant.joints[1, J.HEAD, 1] > 100 and "legs 86" in giant.doubts[0]


def test_a_mapping_is_for_its_rig_alone_whatever_the_namespace(tmp_path):
    first, other = write_bvh(tmp_path / "a.bvh", "mixamo"), write_bvh(tmp_path / "b.bvh", "daz")
    second = tmp_path / "c.bvh"
    second.write_text(first.read_text().replace("JOINT ", "JOINT mixamorig7:"))
    options = ReadOptions(mappings=(guessed(first), guessed(first, metres_per_unit=0.011)))
    assert read_motion(second).rig == read_motion(first).rig != read_motion(other).rig
    assert np.allclose(
        read_motion(second, options).joints, 1.1 * read_motion(first).joints, atol=1e-4
    )
    assert miss_m(read_motion(other, options)) < 0.001


def test_mappings_survive_a_file_and_bad_ones_are_named(tmp_path):
    mapping = guessed(write_bvh(tmp_path / "take.bvh"), up="z", metres_per_unit=0.01, mirrored=True)
    mapping.save(path := tmp_path / "rig.json")
    assert RigMapping.load(path) == mapping
    good = path.read_text()
    for text in [
        "",
        "[]",
        "[" * 10**5,
        good.replace("head", "hat"),
        good.replace('"z"', "[1]"),
        good.replace("0.01", "0"),
    ]:
        path.write_text(text)
        with pytest.raises(InputError, match=r"rig\.json: .*rig mapping"):
            RigMapping.load(path)


def chains(path, *limbs):
    """A root with a spine along Z. Each limb is (the spine node it hangs from, start, step)."""

    def chain(name, offsets, inner=lambda n: ""):
        opened = [
            f"JOINT {name}{n} {{ OFFSET {x} {y} {z} CHANNELS 1 Xrotation {inner(n)} "
            for n, (x, y, z) in enumerate(offsets)
        ]
        return "".join(opened) + "} " * len(offsets)

    def hanging(node):
        return "".join(
            chain(f"c{i}_", [start, step, step, (0, 0, 5)])
            for i, (at, start, step) in enumerate(limbs)
            if at == node
        )

    tree = chain("s", [(0, 0, 0), (0, 0, 22), (0, 0, 22), (0, 6, 14)], hanging).replace(
        "JOINT", "ROOT", 1
    )
    path.write_text(
        f"HIERARCHY {tree}\nMOTION\nFrames: 2\nFrame Time: 0.1\n"
        + ("1 " * tree.count("CHANNELS") + "\n") * 2
    )
    return path


def test_animals_and_hands_are_refused(tmp_path):
    legs = [
        (at, (x * width, 0, 0), (0, -size, 0))
        for at, width, size in [(0, 8, 35), (2, 14, 27)]
        for x in (1, -1)
    ]
    with pytest.raises(UnmappedRigError, match="four-legged"):
        read_motion(chains(tmp_path / "dog.bvh", *legs))
    with pytest.raises(UnmappedRigError, match="Only people"):
        read_motion(
            chains(tmp_path / "hand.bvh", *[(0, (2 * n, 0, 9), (0, 0, 3)) for n in range(5)])
        )
    path = tmp_path / "bird.bvh"
    path.write_text(rigs.bvh_text().replace("Elbow", "Wing"))
    with pytest.raises(UnmappedRigError, match="animal"):
        read_motion(path)


def test_two_skeletons_in_a_file_are_two_people(tmp_path):
    (tree, rows), (second, more) = (rigs.bvh_text(s).split("MOTION\n") for s in ("xsens", "mixamo"))
    rows, more = rows.splitlines(), more.splitlines()
    joined = rows[:2] + [f"{a} {b}" for a, b in zip(rows[2:], more[2:], strict=True)]
    (path := tmp_path / "two.bvh").write_text(
        tree + second.removeprefix("HIERARCHY") + "MOTION\n" + "\n".join(joined)
    )
    motion = read_motion(path, ReadOptions(person=1))
    assert motion.people == 2 and miss_m(motion) < 0.001 and miss_m(motion.others[0]) < 0.001
    assert motion.rig == read_motion(write_bvh(tmp_path / "one.bvh", "mixamo")).rig
    export_take(path, tmp_path / "cut.bvh", read=ReadOptions(person=1))
    alone = read_motion(tmp_path / "cut.bvh")
    assert (alone.people, alone.rig) == (1, motion.rig) and miss_m(alone) < 0.001


@pytest.mark.parametrize(
    ("name", "frames", "fps"),
    [
        ("aitviewer_sample_xsens_names.bvh", 400, 40),
        ("cmu_02_01.bvh", 344, 120),
        ("cmu_02_01_ascii61.fbx", 69, 24),
        ("cmu_91_48_binary.fbx", 111, 30),
        ("pirouette_daz_rig.bvh", 592, 120),
        ("xsens_boxing_120Hz.bvh", 600, 120),
    ],
)
def test_real_rigs_stand_upright_with_left_on_the_left(data, name, frames, fps):
    path = data / "motion-formats" / name
    motion, nodes = read_motion(path), dict(zip(KEY_JOINTS, guessed(path).nodes, strict=True))
    assert (motion.frames, motion.fps, motion.doubts) == (frames, fps, ())
    assert 1.25 < motion.joints[0, J.HEAD, 1] - motion.floor_m < 1.7
    assert nodes[J.LEFT_WRIST] in ("LeftWrist", "LeftHand", "lHand")
    assert nodes[J.RIGHT_KNEE] in ("RightKnee", "RightLeg", "rShin")
