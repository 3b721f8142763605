from pathlib import Path

import numpy as np
import pytest

from locate_core.body.skeleton import Joint as J
from locate_core.motion.export import ExportOptions, export_take
from locate_core.motion.formats import bvh, read_motion, read_rig, table
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.rigs.humanoid import find_humanoid
from tests.motion.rigs import write_bvh
from tests.motion.scenes import gltf, write_gltf

RIGS = Path(__file__).with_name("odd_rigs")


@pytest.mark.parametrize("name", ["cartoon_proportions", "kinect_stretchy_bones"])
def test_an_odd_body_is_a_person(name):
    rig = read_rig(RIGS / f"{name}.bvh", ReadOptions())
    nodes = find_humanoid(rig).nodes
    found = [rig.names[nodes[joint]] for joint in (J.HEAD, J.LEFT_KNEE, J.RIGHT_WRIST)]
    assert found == ["Head", "LeftLeg", "RightHand"]
    assert read_motion(RIGS / f"{name}.bvh").frames == 24


def test_keyframe_lists_after_the_frames_are_not_frames(tmp_path):
    path = write_bvh(tmp_path / "a.bvh")
    expected = read_motion(path).joints
    path.write_text(path.read_text() + "\n3 0 11 23\n2 0 23\n0\n")
    assert np.array_equal(read_motion(path).joints, expected)


def test_a_vrm_animation_is_a_glb(tmp_path):
    path = write_gltf(tmp_path / "a.glb", *gltf())
    expected = read_motion(path).joints
    assert np.array_equal(read_motion(path.rename(tmp_path / "a.vrma")).joints, expected)


def test_a_cut_parses_the_file_once_and_its_own_frames_again(tmp_path, monkeypatch):
    source = write_bvh(tmp_path / "a.bvh")
    whole, parsed, parse = bvh.load(source, ReadOptions(), float).values, [], table._parse
    monkeypatch.setattr(bvh, "_MAX_HEADER", source.read_text().index("Frame Time") + 2000)
    monkeypatch.setattr(table, "_BLOCK_CHARACTERS", 2000)
    monkeypatch.setattr(
        table, "_parse", lambda rows, *rest: parsed.extend(rows) or parse(rows, *rest)
    )
    export_take(source, tmp_path / "b.bvh", ExportOptions(0.5, 1))
    assert len(parsed) == len(whole) + 15
    assert np.array_equal(bvh.load(tmp_path / "b.bvh", ReadOptions(), float).values, whole[15:30])
